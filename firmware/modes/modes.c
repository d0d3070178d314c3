#include "modes/modes.h"

#include "modes/state.h"

/* EACH_MODE names only the constructions of this SoC's engines, so no other mode is linked. */
#define DECLARE(construction, check) mode_check check;
#define ROW(construction, check) [construction] = check,
EACH_MODE(DECLARE)
static mode_check *const modes[] = {EACH_MODE(ROW)};

enum refusal parameters_complete(struct parameters *parameters) {
    const struct tree_shape *tree = &parameters->tree;
    if (!parameters->output_bits)
        parameters->output_bits = 8u * parameters->algorithm->digest_bytes;
    if (parameters->output_bits > MAX_OUTPUT_BITS)
        return REFUSAL_BAD_OPTION;
    if (parameters->arguments & ~parameters->algorithm->arguments)
        return REFUSAL_BAD_OPTION;
    bool is_tree = tree->leaf != 0; /* Without one, no other field of `tree_shape` may be set. */
    if (is_tree && !parameters->algorithm->has_tree)
        return REFUSAL_BAD_OPTION;
    if (!is_tree && (tree->fanout || tree->height || tree->from || tree->to || tree->offset ||
                     tree->in_hardware))
        return REFUSAL_BAD_OPTION;
    if (parameters->records && (!DMA_HAS_BATCHES || is_tree ||
                                parameters->output_bits > 8u * parameters->algorithm->digest_bytes))
        return REFUSAL_BAD_OPTION;
    parameters->all_lanes = is_tree || parameters->records;
    enum refusal refusal = modes[parameters->algorithm->construction](parameters);
    bool has_state = parameters->saves || parameters->resumed_bits;
    return !refusal && has_state ? state_check(parameters) : refusal;
}
