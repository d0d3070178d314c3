/* Jobs, and which context's state each lane holds. */

#include "hash_library.h"

struct hash_lane hash_lane_table[HASH_LANE_COUNT];
uint32_t hash_latest_serial;

HASH_COLD struct hash_lane *hash_find_lane(const struct hash_engine *engine) {
    struct hash_lane *lane = &hash_lane_table[engine->first_lane], *oldest = NULL;
    for (struct hash_lane *end = lane + engine->lanes; lane < end; lane++) {
        if (lane->use == HASH_FREE)
            return lane;
        if (lane->use != HASH_BROKEN && (!oldest || (int32_t)(lane->serial - oldest->serial) < 0))
            oldest = lane;
    }
    if (oldest && oldest->use == HASH_IN_TREE) {
        hash_drop_tree(oldest - hash_lane_table);
        return hash_find_lane(engine);
    }
    if (oldest)
        *oldest = (struct hash_lane){0, HASH_FREE};
    return oldest;
}

/* For a context whose lane another message has taken. Returns false if it cannot go on. */
static HASH_COLD bool change_lane(struct hash_context *context) {
    const struct hash_lane *lane = context->needs_lane ? NULL : hash_find_lane(context->engine);
    if (lane)
        context->lane = (uint32_t)(lane - hash_lane_table);
    else
        context->failure = hash_has_failed(context->engine) ? HASH_ENGINE_FAILED : HASH_NOT_OPEN;
    return lane;
}

HASH_HOT void hash_run(struct hash_context *context, size_t held, const uint8_t *data, size_t size,
                       uint32_t flags, void *output, size_t bytes) {
    if (HASH_UNLIKELY(context->failure))
        return;
    if (HASH_LIKELY(!hash_has_lane(context))) {
        if (HASH_UNLIKELY(context->needs_lane || hash_lane_table[context->lane].use != HASH_FREE) &&
            !change_lane(context))
            return;
        flags |= context->chain_bytes ? HASH_LOAD : 0;
    }
    struct hash_lane *lane = &hash_lane_table[context->lane];
    /* A new serial, so that no copy of the context takes the lane's state for its own. */
    lane->serial = context->serial = hash_new_serial();
    context->needs_lane = flags & HASH_STAY;
    lane->use = flags & HASH_STAY ? HASH_TAKEN : HASH_FREE;
    context->failure = hash_send(context, held, data, size, flags, output, bytes);
}

void hash_consume(struct hash_context *context, struct hash_input *input, size_t bytes) {
    size_t held = hash_least(context->held, bytes);
    if ((context->held -= held) && held) {
        size_t words = hash_round_up(context->held, 4);
        hash_copy_bytes(context->pending, context->pending + held, context->held);
        hash_wipe(context->pending + words, held);
    }
    input->data += bytes - held;
    input->size -= bytes - held;
    context->sent += bytes;
}

static HASH_COLD enum hash_status run_on_another_lane(const struct hash_choice *choice,
                                                      const uint8_t *data, size_t size,
                                                      uint8_t *digest, bool is_held) {
    struct hash_lane *lane = hash_find_lane(choice->engine);
    if (!lane) {
        hash_wipe((void *)data, is_held ? size : 0);
        return HASH_ENGINE_FAILED;
    }
    lane->serial = 0;
    return hash_send_whole(choice, data, size, digest, (uint32_t)(lane - hash_lane_table), is_held);
}

HASH_HOT enum hash_status hash_run_whole(const struct hash_choice *choice, const uint8_t *data,
                                         size_t size, uint8_t *digest, bool is_held) {
    uint32_t first = HASH_ENGINE_COUNT > 1 ? choice->engine->first_lane : 0;
    if (HASH_UNLIKELY(hash_lane_table[first].use != HASH_FREE))
        return run_on_another_lane(choice, data, size, digest, is_held);
    hash_lane_table[first].serial = 0;
    return hash_send_whole(choice, data, size, digest, first, is_held);
}

/* The algorithm with the longest block, and of those the longest result. */
static const struct hash_algorithm *widest_algorithm(const struct hash_engine *engine) {
    const struct hash_algorithm *widest = engine->algorithms;
    for (const struct hash_algorithm *a = widest; a < engine->algorithms + engine->algorithm_count;
         a++)
        if (a->block_bytes != widest->block_bytes ? a->block_bytes > widest->block_bytes
                                                  : a->digest_bytes > widest->digest_bytes)
            widest = a;
    return widest;
}

HASH_COLD void hash_scrub_lane(uint32_t lane) {
    for (uint32_t i = 0; i < HASH_ENGINE_COUNT; i++) {
        const struct hash_engine *engine = hash_engine_at(i);
        if (lane - engine->first_lane < engine->lanes && hash_lane_table[lane].use == HASH_FREE) {
            hash_lane_table[lane].serial = 0;
            hash_overwrite(engine, widest_algorithm(engine), lane);
        }
    }
}

/* Copies pass through these registers. In the others, the caller gets its own values back. */
static void clear_temporary_registers(void) {
#ifdef __riscv
    __asm__ volatile(".irp r, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7\n"
                     "li \\r, 0\n"
                     ".endr" ::
                         : "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a0", "a1", "a2", "a3", "a4",
                           "a5", "a6", "a7", "memory");
#endif
}

void hash_scrub(void) {
    hash_await();
    hash_wipe_jobs();
    hash_forget_batch();
    for (uint32_t lane = 0; lane < HASH_LANE_COUNT; lane++)
        hash_scrub_lane(lane);
    clear_temporary_registers();
}
