/* A Skein tree has all the lanes of its engine, and the firmware's scheduler runs it. Every call
 * blocks until the tree has no job left in the DMA. */

#include "modes/modes.h"
#include "modes/tree/tree.h"
#include "program/staging.h"
#include "scheduler/stages.h"

static uint8_t *output_at;
static size_t output_room; /* Output beyond this is dropped. */

static struct message *message_of(const struct hash_engine *engine) {
    return &messages[engine->tree_index];
}

static bool take_output(struct message *message, uint32_t address, uint32_t bytes, bool final) {
    size_t size = hash_least(bytes, output_room);
    hash_copy_bytes(output_at, (const void *)buffer_bytes(address), size);
    output_at += size, output_room -= size;
    if (dma_has_fault())
        message->refusal = REFUSAL_CORRUPTED;
    if (final && message->lane != &no_lane) {
        message->final_bytes = 0; /* So that the output is wiped too. */
        wipe_workspaces(message);
    }
    return true;
}

/* Lets the jobs end, and frees the lanes if the tree has. Returns whether all went well. */
static bool finish_jobs(const struct hash_engine *engine) {
    const struct message *message = message_of(engine);
    while (messages_poll()) {
    }
    for (uint32_t i = 0; i < engine->lanes && !message->in_use; i++)
        hash_lane_table[engine->first_lane + i] = (struct hash_lane){0, HASH_FREE};
    bool failed = message->refusal && message->refusal != REFUSAL_CANCELLED;
    if (failed) /* The scheduler may have reset all the engines. */
        events_fail(NULL);
    return !failed;
}

/* While the DMA reads one staging area, the CPU fills the other. The last piece is padded where it
 * lies, so that one is always a copy. */
static void send(struct hash_context *context, size_t held, const uint8_t *data, size_t size,
                 bool ends) {
    struct message *message = message_of(context->engine);
    struct piece pieces[2] = {0};
    for (uint32_t turn = 0; (held || size || ends) && message->open; turn ^= 1) {
        while (pieces[turn].users && messages_poll()) {
        }
        size_t bytes = staging_next_piece(context, held, data, size, !ends);
        bool last = ends && bytes == held + size;
        bool in_place = !held && !last && dma_reaches(data, bytes, context->engine->port_bytes);
        if (!in_place)
            staging_fill(staging.areas[turn], context, held, data, bytes - held);
        hash_wipe(context->pending, held);
        pieces[turn] = (struct piece){.address = dma_address(in_place ? data : staging.areas[turn]),
                                      .bits = 8 * bytes,
                                      .ring = NO_RING,
                                      .ends = last};
        if (message->open)
            message_append(message, &pieces[turn]);
        data += bytes - held, size -= bytes - held, held = 0;
        ends &= !last;
    }
    if (!finish_jobs(context->engine))
        context->failure = HASH_ENGINE_FAILED;
    hash_wipe(staging.areas, sizeof staging.areas);
}

enum hash_status hash_open_tree(struct hash_context *context, const struct hash_request *request) {
    static struct parameters by_tree[TREE_COUNT ? TREE_COUNT : 1];
    const struct hash_engine *engine = context->engine;
    struct parameters parameters = {
        .engine = engine,
        .algorithm = context->algorithm,
        .output_bits = request->output_bits,
        .tree = {.leaf = (uint8_t)request->tree,
                 .fanout = (uint8_t)(request->tree >> 8),
                 .height = (uint8_t)(request->tree >> 16)},
    };
    for (uint32_t i = 0; i < ARGUMENT_COUNT; i++)
        parameters.arguments |= (request->strings[i].size != 0) << i;
    if (!HASH_HAS_TREES || parameters_complete(&parameters))
        return HASH_BAD_OPTION;

    hash_forget_batch(); /* Batches use the engine's shared space too. */
    hash_drop_tree(engine->first_lane);
    by_tree[engine->tree_index] = parameters;
    tree_set_input_on_chip(true);
    if (message_open(message_of(engine), &by_tree[engine->tree_index], take_output))
        return HASH_ENGINE_FAILED;
    context->is_tree = context->needs_lane = true;
    context->secret = false; /* The scheduler wipes the key. */
    context->serial = hash_new_serial();
    for (uint32_t i = 0; i < engine->lanes; i++)
        hash_lane_table[engine->first_lane + i] = (struct hash_lane){context->serial, HASH_IN_TREE};
    for (uint32_t i = 0; i < ARGUMENT_COUNT; i++)
        if (request->strings[i].size)
            send(context, 0, request->strings[i].data, request->strings[i].size, true);
    return context->failure;
}

void hash_send_to_tree(struct hash_context *context, size_t held, const uint8_t *data, size_t size,
                       uint8_t *output, size_t bytes) {
    if (!context->failure && !hash_has_lane(context))
        context->failure = HASH_NOT_OPEN;
    if (context->failure)
        return;
    hash_lane_table[context->lane].serial = context->serial = hash_new_serial();
    output_at = output, output_room = bytes;
    send(context, held, data, size, output);
}

void hash_drop_tree(uint32_t lane) {
    if (!HASH_HAS_TREES || hash_lane_table[lane].use != HASH_IN_TREE)
        return;
    const struct hash_engine *engine = lanes[lane].owner->parameters->engine;
    output_room = 0;
    message_abandon(message_of(engine), REFUSAL_CANCELLED);
    finish_jobs(engine);
}
