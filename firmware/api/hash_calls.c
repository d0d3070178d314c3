/* Runs the calls that a construction describes. Each blocks until its result is there. */

#include "hash_library.h"

const uint8_t hash_empty = 0;

/* Returns false if the string has no address or no size, or a size that the algorithm refuses. */
static bool take_string(struct hash_request *request, uint32_t *arguments, enum argument argument,
                        const void *data, size_t size) {
    const struct hash_sizes *sizes = &request->algorithm->takes->sizes[argument];
    request->strings[argument] = (struct hash_string){data, size};
    *arguments |= (uint32_t)(data != NULL) << argument;
    return (data && data != HASH_EMPTY) == (size != 0) &&
           (!data ||
            (size >= sizes->least && (size <= sizes->most || sizes->most == HASH_ANY_SIZE)));
}

/* Fills in the request and its `arguments`, and returns whether the algorithm takes them. */
static bool take_options(struct hash_request *request, uint32_t *arguments,
                         const struct hash_options *options) {
    const struct hash_takes *takes = request->algorithm->takes;
    size_t salt_bytes = options->salt && !options->salt_bytes && takes->salted
                            ? takes->sizes[ARGUMENT_SALT].most
                            : options->salt_bytes;
    request->tree = options->tree.height << 16 | options->tree.fanout << 8 | options->tree.leaf;
    return options->salt != HASH_EMPTY && (!request->tree || takes->has_tree) &&
           take_string(request, arguments, ARGUMENT_SALT, options->salt, salt_bytes) &&
           take_string(request, arguments, ARGUMENT_KEY, options->key, options->key_bytes) &&
           take_string(request, arguments, ARGUMENT_PERSON, options->person,
                       options->person_bytes) &&
           take_string(request, arguments, ARGUMENT_CUSTOMIZATION, options->customization,
                       options->customization_bytes);
}

static void begin_request(struct hash_request *request, const struct hash_context *context) {
    hash_wipe(request, sizeof *request);
    request->algorithm = context->algorithm;
    request->output_bits = 8 * context->output_bytes;
}

static void begin_call(struct hash_context *context, const struct hash_request *request,
                       const struct hash_call *call) {
    const struct hash_algorithm *algorithm = context->algorithm;
    context->sent = 0;
    context->tweak = call->tweak;
    if (context->construction && context->construction->chained) {
        context->chain_bytes = algorithm->block_bytes;
    } else {
        context->serial = 0;
        context->chain_bytes = algorithm->takes->salted ? sizeof context->salt : 0;
        hash_copy_bytes(context->chain, context->salt, context->chain_bytes);
    }

    struct hash_frame frame;
    hash_wipe(&frame, sizeof frame);
    frame.chain = context->chain, frame.prefix = context->pending;
    if (call->write)
        call->write(request, &frame);
    context->held = frame.prefix_bytes;
    if (frame.chain_bytes)
        context->chain_bytes = frame.chain_bytes;
    context->padding = frame.ending.padding ? frame.ending.padding : &algorithm->padding;
    context->trailer_bytes = frame.ending.trailer_bytes;
    hash_copy_bytes(context->trailer, frame.ending.trailer, frame.ending.trailer_bytes);
}

static void end_call(struct hash_context *context, const void *data, size_t size, void *result,
                     size_t bytes) {
    hash_run(context, context->held, data, size,
             (context->sent ? 0 : HASH_FIRST) | HASH_PAD | HASH_LAST, result, bytes);
}

static const struct hash_call plain_call;

static void keep_key(struct hash_context *context, struct hash_string *key) {
    context->key_bytes = key->size;
    if (key->size > context->algorithm->block_bytes) {
        context->key_bytes = context->algorithm->digest_bytes;
        begin_call(context, NULL, &plain_call);
        end_call(context, key->data, key->size, context->key, context->key_bytes);
    } else {
        hash_copy_bytes(context->key, key->data, key->size);
    }
    *key = (struct hash_string){context->key, context->key_bytes};
}

static void run_construction(struct hash_context *context, struct hash_request *request) {
    const struct hash_construction *construction = context->construction;
    if (construction->chained)
        hash_wipe(context->chain, context->algorithm->block_bytes);
    if (construction->shortens_key)
        keep_key(context, &request->strings[ARGUMENT_KEY]);
    for (uint32_t i = 0; i < construction->early_count; i++) {
        const struct hash_call *call = &construction->early[i];
        const struct hash_string *input = &request->strings[call->argument];
        if (!call->write && !input->size)
            continue;
        begin_call(context, request, call);
        end_call(context, input->data, call->write ? 0 : input->size, context->chain,
                 context->algorithm->digest_bytes);
    }
    begin_call(context, request, &construction->message);
}

HASH_COLD enum hash_status hash_begin_calls(struct hash_context *context,
                                            const struct hash_options *options) {
    const struct hash_algorithm *algorithm = context->algorithm;
    struct hash_request request;
    uint32_t arguments = 0;
    begin_request(&request, context);
    if ((options && !take_options(&request, &arguments, options)) ||
        context->output_bytes > UINT32_MAX / 8 ||
        !hash_is_allowed(algorithm, arguments, request.output_bits))
        return HASH_BAD_OPTION;

    context->secret = arguments >> ARGUMENT_KEY & 1;
    if (arguments || !algorithm->plain) /* A batch may yet write a string, or be in the DMA. */
        hash_await();
    if (algorithm->takes->salted) {
        const struct hash_string *salt = &request.strings[ARGUMENT_SALT];
        hash_wipe(context->salt, sizeof context->salt);
        hash_copy_bytes(context->salt, salt->data, salt->size);
    }
    if (request.tree)
        return hash_open_tree(context, &request);
    if (hash_is_blake3(context))
        hash_blake3_begin(context, &request);
    else if ((context->construction =
                  hash_construction_for(algorithm, arguments, request.output_bits)))
        run_construction(context, &request);
    else if (algorithm->takes->salted)
        begin_call(context, &request, &plain_call);
    return context->failure;
}

void hash_begin_output(struct hash_context *context, uint32_t number) {
    struct hash_request request;
    begin_request(&request, context);
    request.number = number;
    if (context->construction->shortens_key)
        request.strings[ARGUMENT_KEY] = (struct hash_string){context->key, context->key_bytes};
    if (number) /* The lane holds the result before. */
        context->serial = 0;
    begin_call(context, &request, &context->construction->output);
}

HASH_COLD void hash_end_calls(struct hash_context *context, const void *data, size_t size,
                              uint8_t *output, size_t bytes) {
    size_t step = context->algorithm->digest_bytes, block = context->algorithm->block_bytes;
    bool chained = context->construction->chained;
    end_call(context, data, size, chained ? (uint8_t *)context->chain : context->pending + block,
             step);
    for (size_t at = 0, number = 0; at < bytes; at += step, number++) {
        hash_begin_output(context, number);
        context->held += chained ? 0 : step; /* The result lies straight behind the prefix. */
        end_call(context, NULL, 0, output + at, hash_least(step, bytes - at));
    }
}
