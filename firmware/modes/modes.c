#include "modes/modes.h"

#include <stddef.h>

#include "modes/state.h"

/* By construction: PADDED is plain iterated hashing, UBI is Skein, and SPONGE can squeeze further
 * output. Each check also sets the first stage. Modes that no engine of this SoC needs are left
 * out, so that they are not linked. */
static const struct {
    mode_check *plain, *keyed;
} modes[] = {
    [CONSTRUCTION_PADDED] = {HAS_PADDED ? padded_check : NULL, HAS_PADDED ? hmac_check : NULL},
    [CONSTRUCTION_UBI] = {HAS_UBI ? skein_check : NULL, HAS_UBI ? skein_check : NULL},
    [CONSTRUCTION_SPONGE] = {HAS_SPONGE ? sponge_check : NULL, NULL},
};

enum refusal parameters_complete(struct parameters *parameters) {
    const struct tree_shape *tree = &parameters->tree;
    if (!parameters->output_bits)
        parameters->output_bits = 8u * parameters->algorithm->digest_bytes;
    if (parameters->output_bits > MAX_OUTPUT_BITS)
        return REFUSAL_BAD_OPTION;
    if (parameters_have(parameters, ARGUMENT_SALT) && !parameters->engine->salt_bytes)
        return REFUSAL_BAD_OPTION;
    bool is_tree = tree->leaf != 0; /* Without one, no other field of `tree_shape` may be set. */
    if (!is_tree && (tree->fanout || tree->height || tree->from || tree->to || tree->offset ||
                     tree->in_hardware))
        return REFUSAL_BAD_OPTION;
    if (parameters->records && (!DMA_HAS_BATCHES || is_tree ||
                                parameters->output_bits > 8u * parameters->algorithm->digest_bytes))
        return REFUSAL_BAD_OPTION;
    parameters->all_lanes = is_tree || parameters->records;
    uint32_t row = parameters->algorithm->construction;
    mode_check *check =
        parameters_have(parameters, ARGUMENT_KEY) ? modes[row].keyed : modes[row].plain;
    enum refusal refusal = check ? check(parameters) : REFUSAL_BAD_OPTION;
    bool has_state = parameters->saves || parameters->resumed_bits;
    return !refusal && has_state ? state_check(parameters) : refusal;
}
