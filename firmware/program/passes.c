#include "program/passes.h"

#include "program/staging.h"
#include "scheduler/stages.h"

_Static_assert(TAILS <= RECORD_GROUPS + 2 && MAX_GROUPS <= 2 * MAX_RUNS,
               "the shared space is sized for modes/records.c");

struct passes passes;

/* What an unfinished batch uses. Its padding stays, as a later batch often needs the same. */
static struct slot {
    struct hash_span messages, digests;
    struct padded padded;
    uint32_t generation;
} slots[MAX_GROUPS];

static uint32_t tail_address(uint32_t index) {
    return area_address(passes.engine, TAILS) + index * passes.engine->tail_bytes;
}

/* Gives the format the engine's longest run of free lanes. They lose the states that they hold. */
static COLD bool take_lanes(const struct hash_engine *engine, struct dma_format *format) {
    if (!hash_find_lane(engine))
        return false;
    format->lanes = 0;
    for (uint32_t i = engine->first_lane, run = 0; i < engine->first_lane + engine->lanes; i++) {
        run = hash_lane_table[i].use == HASH_FREE ? run + 1 : 0;
        if (run)
            hash_lane_table[i].serial = 0;
        if (run > format->lanes)
            format->lane = (uint8_t)(i + 1 - run), format->lanes = (uint8_t)run;
    }
    return true;
}

COLD void hash_forget_batch(void) {
    if (!DMA_HAS_BATCHES)
        return;
    passes.name = NULL;
    passes.algorithm = NULL;
    passes.prefix = NULL;
    if (!passes.has_copies)
        return;
    hash_await();
    buffer_clear(area_address(passes.engine, FIRST_HEAD), STAGED_DIGESTS * AREA_BYTES);
    for (uint32_t i = 0; passes.secret && i < passes.engine->lanes; i++)
        hash_scrub_lane(passes.engine->first_lane + i);
    passes.has_copies = passes.secret = false;
}

bool hash_is_prefix(const struct hash_context *context) {
    return DMA_HAS_BATCHES && context == passes.prefix;
}

/* The format of jobs like the context's next. The head is copied to `address`: what the lane must
 * load, or else one held block, which the context then counts as sent. */
static struct dma_format format_of(struct hash_context *context, uint32_t address) {
    uint32_t block = context->algorithm->block_bytes;
    struct dma_format format = {
        .tweak = context->tweak,
        .chain = address,
        .ring = NO_RING,
        .mode = context->algorithm->mode,
        .first = hash_is_blake3(context) ? !context->chain_bytes : !context->sent,
    };
    if (context->chain_bytes) {
        format.load = true;
        format.head = staging_load_bytes(context);
        hash_copy_bytes((void *)buffer_bytes(address), context->chain, context->chain_bytes);
    } else if (HAS_INITIAL_BLOCKS && context->engine->initial_bytes) {
        format.chain = ZEROS;
        format.head = context->engine->initial_bytes;
    } else if (context->held == block && !hash_marks_last_block(context->algorithm)) {
        hash_copy_bytes((void *)buffer_bytes(address), context->pending, format.head = block);
        hash_wipe(context->pending, block);
        hash_consume(context, &(struct hash_input){0}, block);
    }
    format.count = 8 * context->sent;
    return format;
}

/* A core spends a cycle on each word of a result, kept or not. A sponge's result is the start of
 * its state, so a mode of the same rate with a shorter result gives the same first bytes sooner. */
static const struct hash_algorithm *quickest(struct hash_choice choice, size_t kept) {
    const struct hash_algorithm *best = choice.algorithm, *all = choice.engine->algorithms;
    if (!best->sponge || best->digest_bytes != best->block_bytes)
        return best;
    for (const struct hash_algorithm *other = all; other < all + choice.engine->algorithm_count;
         other++)
        if (other->block_bytes == best->block_bytes && other->digest_bytes >= kept &&
            other->digest_bytes < best->digest_bytes)
            best = other;
    return best;
}

/* The first results are the second pass's heads if the calls are chained, and else its messages.
 * Returns false if its prefix cannot be its head. */
static bool prepare_second(const struct hash_context *start) {
    const struct hash_algorithm *algorithm = start->algorithm;
    struct hash_context *output = &hash_scratch[1];
    uint32_t head = area_address(passes.engine, SECOND_HEAD), bytes = algorithm->digest_bytes;
    uint32_t results = passes.first_results;
    hash_duplicate(output, start);
    output->secret = false;
    hash_begin_output(output, 0);
    if (!start->construction->chained && hash_can_copy(output))
        hash_flush(output, NULL, 0);
    passes.second = format_of(output, head);
    passes.second_address = results;
    passes.first.result_stride = hash_round_up(bytes, passes.engine->port_bytes);
    passes.most_messages = AREA_BYTES / passes.first.result_stride;
    if (start->construction->chained) {
        passes.second.chain = results;
        passes.second.chain_stride = passes.first.result_stride;
        passes.second_address = head;
        hash_copy_bytes((void *)buffer_bytes(head), output->pending, bytes = output->held);
    }
    passes.second_message =
        padding_write_by(output->padding, algorithm, tail_address(MAX_GROUPS), output->sent, bytes);
    bool possible = !output->failure && (start->construction->chained || !output->held);
    hash_close(output);
    return possible;
}

RARE bool passes_prepare(const struct hash_batch *batch, const struct hash_layout *layout) {
    struct hash_context *start = hash_scratch;
    const struct hash_algorithm *algorithm = start->algorithm;
    uint32_t kept = hash_round_up(layout->digest_bytes, 4), step = algorithm->digest_bytes;
    bool has_second = start->construction && start->construction->output.write;
    bool has_copies = start->chain_bytes || start->held || has_second;
    hash_forget_batch();
    if (start->is_tree || hash_trailer_bytes(start) ||
        kept > (algorithm->sponge ? 4 * DMA_MAX_KEEP : step) ||
        (hash_is_blake3(start) && start->sent >= BLAKE3_CHUNK_BYTES))
        return false;
    if (has_copies)
        hash_await();

    passes.engine = start->engine;
    passes.port_bytes = start->engine->port_bytes;
    passes.first_results = area_address(passes.engine, FIRST_RESULTS);
    passes.has_copies = has_copies;
    passes.secret = batch->prefix ? batch->prefix->secret : start->secret;
    passes.generation++;
    passes.lanes_serial = hash_latest_serial - 1; /* So `passes_queue` takes lanes. */
    passes.first = format_of(start, area_address(passes.engine, FIRST_HEAD));
    passes.padding = start->padding;
    passes.lead_bytes = start->held;
    passes.most_bytes = LONGEST_PIECE;
    passes.most_messages = DMA_MAX_MESSAGES;
    passes.second_message.size = 0;
    if (hash_is_blake3(start)) {
        passes.first.tweak = start->blake3.flags | BLAKE3_CHUNK_END | BLAKE3_ROOT;
        passes.most_bytes = BLAKE3_CHUNK_BYTES - (uint32_t)start->sent;
    }
    if (has_second && !prepare_second(start))
        return false;
    (has_second ? &passes.second : &passes.first)->keep = (uint16_t)(kept / 4);
    if (kept > step)
        passes.first.squeeze = (kept - 1) / step * algorithm->block_bytes;
    else if (!passes.first.load) /* A state is for one mode only. */
        passes.first.mode = quickest(layout->choice, kept)->mode;

    passes.name = hash_is_constant(batch->algorithm) ? batch->algorithm : NULL;
    passes.algorithm = algorithm;
    passes.prefix = batch->prefix;
    passes.version = batch->prefix ? batch->prefix->version : 0;
    passes.digest_bytes = layout->digest_bytes;
    passes.asked_bytes = batch->digest_bytes;
    passes.resets = events.resets;
    return passes.first.squeeze < 1u << 16;
}

static bool overlap(struct hash_span a, struct hash_span b) {
    return a.start < b.end && b.start < a.end;
}

static bool depends_on_unfinished(const struct hash_layout *layout) {
    for (uint32_t number = events.started; number != events.finished;) {
        const struct slot *earlier = &slots[--number % MAX_GROUPS];
        if (overlap(earlier->digests, layout->messages) ||
            overlap(earlier->digests, layout->digests) ||
            overlap(earlier->messages, layout->digests))
            return true;
    }
    return false;
}

static COLD void write_padding(uint32_t index, uint32_t size) {
    slots[index].generation = passes.generation;
    slots[index].padded = padding_write_by(passes.padding, passes.algorithm, tail_address(index),
                                           passes.first.count / 8, size);
}

/* Waits until another batch may be unfinished. The DMA's queue then has room for two. */
static inline void await_room(void) {
    if (events.started - events.finished == MAX_GROUPS && !events_take())
        events_await_batches(events.finished + 1);
}

/* What must be done before some batches. Returns false if the engine, or an earlier one, failed. */
static COLD bool make_ready(void) {
    if (events.unreported || passes.resets != events.resets ||
        !take_lanes(passes.engine, &passes.first))
        return events.unreported = false;
    passes.second.lane = passes.first.lane, passes.second.lanes = passes.first.lanes;
    passes.first_word = dma_format_word(&passes.first);
    passes.second_word = dma_format_word(&passes.second);
    passes.lanes_serial = hash_latest_serial;
    return true;
}

enum hash_status passes_queue(const struct hash_layout *layout, size_t size, size_t count) {
    await_room();
    /* A failure gives a new serial too. */
    if (HASH_UNLIKELY(passes.lanes_serial != hash_latest_serial) && !make_ready())
        return HASH_ENGINE_FAILED;

    uint32_t index = events.started % MAX_GROUPS;
    struct slot *slot = &slots[index];
    if (HASH_UNLIKELY(slot->generation != passes.generation || slot->padded.bytes != size))
        write_padding(index, size);
    bool has_second = passes.second_message.size;
    uint32_t digests = dma_address((const void *)layout->digests.start);
    (has_second ? &passes.second : &passes.first)->result_stride = layout->digest_stride;
    dma_set_format_with(&passes.first, passes.first_word);
    dma_push_batch(&(struct dma_batch){
        .address = dma_address((const void *)layout->messages.start),
        .stride = layout->stride,
        .tail = slot->padded.tail,
        .size = slot->padded.size,
        .bits = 8 * size,
        .result = has_second ? passes.first_results : digests,
        .messages = count,
        .wait = has_second || depends_on_unfinished(layout),
        .report = !has_second,
    });
    if (has_second) {
        dma_set_format_with(&passes.second, passes.second_word);
        dma_push_batch(&(struct dma_batch){
            .address = passes.second_address,
            .stride = passes.second.chain_stride ? 0 : passes.first.result_stride,
            .tail = passes.second_message.tail,
            .size = passes.second_message.size,
            .bits = 8 * passes.second_message.bytes,
            .result = digests,
            .messages = count,
            .wait = true,
            .report = true,
        });
    }
    slot->messages = layout->messages;
    slot->digests = layout->digests;
    events.engines[index] = passes.engine;
    events.started++;
    return HASH_OK;
}

/* The resets as the first of the unfinished `hash_send_many` found them. */
static uint32_t resets_before_many;

bool hash_send_many(struct hash_context *context, const void *data, size_t size, size_t count,
                    void *results, bool advance) {
    if (!dma_reaches(data, size * count, context->engine->port_bytes))
        return false;
    if (advance)
        resets_before_many = events.resets;
    await_room();
    struct dma_format format = format_of(context, dma_address(staging.chain));
    format.result_stride = context->algorithm->digest_bytes;
    format.advance = advance;
    if (!take_lanes(context->engine, &format))
        context->failure = HASH_ENGINE_FAILED;
    if (context->failure)
        return true;
    dma_set_format(&format);
    dma_push_batch(&(struct dma_batch){.address = dma_address(data),
                                       .stride = size,
                                       .size = size,
                                       .bits = 8 * size,
                                       .result = dma_address(results),
                                       .messages = count,
                                       .wait = true,
                                       .report = true});
    events.engines[events.started++ % MAX_GROUPS] = context->engine;
    return true;
}

void hash_receive_many(struct hash_context *context, void *to, const void *results, size_t size) {
    hash_await();
    hash_copy_bytes(to, results, size);
    hash_wipe(staging.chain, context->chain_bytes);
    if (dma_has_fault())
        events_fail(NULL);
    if (events.resets != resets_before_many)
        context->failure = HASH_ENGINE_FAILED, events.unreported = false;
}
