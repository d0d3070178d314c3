#include "scheduler/parameters.h"

#include "catalogue.h"

enum refusal recipe_complete(struct recipe *recipe) {
    const struct tree_shape *tree = &recipe->tree;
    if (!recipe->output_bits)
        recipe->output_bits = 8u * recipe->algorithm->digest_bytes;
    if (recipe->output_bits > MAX_OUTPUT_BITS)
        return REFUSAL_BAD_OPTION;
    if (recipe_has(recipe, ARGUMENT_SALT) && !recipe->engine->salt_bytes)
        return REFUSAL_BAD_OPTION;
    if (!tree->leaf && (tree->fanout || tree->height || tree->from || tree->to || tree->offset ||
                        tree->in_hardware))
        return REFUSAL_BAD_OPTION;
    return recipe->algorithm->construction(recipe);
}
