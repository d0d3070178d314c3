#include "modes/modes.h"

#include "modes/blake3/blake3.h"
#include "modes/calls.h"
#include "modes/state.h"
#include "modes/tree/tree.h"

static bool tree_is_allowed(const struct parameters *parameters) {
    const struct tree_shape *tree = &parameters->tree;
    if (tree->leaf)
        return TREE_COUNT && parameters->algorithm->takes->has_tree && tree_is_possible(parameters);
    return !(tree->fanout || tree->height || tree->from || tree->to || tree->offset ||
             tree->in_hardware);
}

static bool records_are_allowed(const struct parameters *parameters) {
    const struct hash_takes *takes = parameters->algorithm->takes;
    return HAS_RECORDS && takes->records && !(parameters->arguments & ~takes->in_records) &&
           !parameters->tree.leaf &&
           parameters->output_bits <= 8u * parameters->algorithm->digest_bytes;
}

enum refusal parameters_complete(struct parameters *parameters) {
    const struct hash_algorithm *algorithm = parameters->algorithm;
    if (!parameters->output_bits)
        parameters->output_bits = 8u * algorithm->digest_bytes;
    if (!hash_is_allowed(algorithm, parameters->arguments, parameters->output_bits) ||
        !tree_is_allowed(parameters) || (parameters->records && !records_are_allowed(parameters)))
        return REFUSAL_BAD_OPTION;
    parameters->all_lanes = parameters->tree.leaf || parameters->records;
    parameters->construction =
        hash_construction_for(algorithm, parameters->arguments, parameters->output_bits);
    parameters->start = calls_first_stage(parameters);
    if (HAS_BLAKE3 && algorithm->takes->chunk_bytes)
        blake3_complete(parameters);
    return parameters->saves || parameters->resumed_bits ? state_check(parameters) : REFUSAL_NONE;
}
