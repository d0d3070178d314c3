/* The engine's shared space holds, in this order:
 *
 *   RECORD_GROUPS areas  for the digests of a frame, until they have been sent
 *   2 areas              for the first results of a group, if there is a second pass
 *   2 * MAX_RUNS tails   for the padding of each run of a group
 *   1 tail               for the padding of the second pass
 *
 * First results and tails alternate between groups, as at most two are unfinished at a time. */

#include "modes/records.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "scheduler/padding.h"

#define FIRST_RESULTS (RECORD_GROUPS * RECORD_DIGEST_BYTES)
#define TAILS (FIRST_RESULTS + 2 * RECORD_DIGEST_BYTES)

struct records {
    struct dma_format formats[2];
    struct batch_format checked[2];
    enum records_second kind;
    uint32_t prefix_bytes;
    struct padded second; /* The message of the second pass. */

    struct padded
        tails[2 * MAX_RUNS]; /* What each tail holds; often the next group needs the same. */

    /* Of the group that is being queued. */
    uint32_t runs_left, count, next_tail, next_result, first_results, digests;

    uint8_t queued, sent; /* Counts of groups, which wrap. */
    uint32_t digest_bytes[RECORD_GROUPS], sent_bytes;
};

static struct records by_engine[DMA_HAS_BATCHES ? ENGINE_COUNT : 1];

static struct records *records_of(const struct message *message) {
    struct records *records = &by_engine[ENGINE_COUNT > 1 ? message->parameters->engine->index : 0];
    __asm__("" : "+r"(records)); /* Or GCC computes the address again for every field. */
    return records;
}

static struct dma_format format_of(const struct message *message, struct records_pass pass) {
    const struct parameters *parameters = message->parameters;
    uint32_t words = (parameters->output_bits + 31) / 32;
    return (struct dma_format){
        .count = 8 * pass.prefix_bytes,
        .tweak = pass.tweak,
        .chain = pass.chain,
        .head = pass.head,
        .result_stride = 4 * words,
        .lane = message->lane->number,
        .lanes = message->lane_count,
        .keep = (uint16_t)words,
        .ring = NO_RING,
        .mode = parameters->algorithm->mode,
        .first = !pass.resumes,
        .load = pass.load,
    };
}

static HOT void check_format(const struct message *message, uint32_t pass) {
    const struct parameters *parameters = message->parameters;
    struct records *records = records_of(message);
    records->checked[pass] =
        batch_set_format(parameters->engine, parameters->algorithm, &records->formats[pass]);
}

static stage take_frames;

static enum progress await_heads(struct message *message) {
    return is_idle(message) ? continue_with(message, take_frames) : PROGRESS_WAITING;
}

COLD enum progress records_start(struct message *message, struct records_pass first,
                                 enum records_second kind, struct records_pass second) {
    const struct hash_engine *engine = message->parameters->engine;
    const struct hash_algorithm *algorithm = message->parameters->algorithm;
    struct records *records = records_of(message);
    struct dma_format *formats = records->formats;
    records->kind = kind;
    records->prefix_bytes = first.prefix_bytes;
    records->queued = records->sent = records->sent_bytes = 0;
    for (uint32_t i = 0; i < 2 * MAX_RUNS; i++)
        records->tails[i].bytes = UINT32_MAX;
    formats[0] = format_of(message, first);
    formats[0].checked = true;
    if (kind != RECORDS_ONE_PASS) {
        formats[0].keep = 0;
        formats[0].result_stride = hash_round_up(algorithm->digest_bytes, engine->port_bytes);
        formats[1] = format_of(message, second);
        formats[1].chain_stride = kind == RECORDS_AS_CHAIN ? formats[0].result_stride : 0;
        /* The second pass has one length, so its padding is written once. */
        uint32_t bytes = kind == RECORDS_AS_CHAIN ? SKEIN_COUNTER_BYTES : algorithm->digest_bytes;
        uint32_t tail = engine->shared_space + TAILS + 2 * MAX_RUNS * engine->tail_bytes;
        records->second = padding_write(algorithm, tail, second.prefix_bytes, bytes);
        check_format(message, 1);
    }
    check_format(message, 0);
    return continue_with(message, await_heads);
}

bool records_are_ready(const struct message *message) {
    return message->stage == take_frames;
}

uint32_t records_group_limit(const struct message *message) {
    const struct records *records = records_of(message);
    return records->kind ? RECORD_DIGEST_BYTES / records->formats[0].result_stride
                         : DMA_MAX_MESSAGES;
}

bool records_begin_group(struct message *message, uint32_t runs, uint8_t ring, uint32_t digests) {
    const struct hash_engine *engine = message->parameters->engine;
    struct records *records = records_of(message);
    if (message->lane->groups >= 2 || !lanes_have_room_for_group(runs + !!records->kind))
        return false;
    uint32_t side = records->queued % 2;
    records->digest_bytes[records->queued++ % RECORD_GROUPS] = 0;
    records->runs_left = runs;
    records->count = 0;
    records->next_tail = side * MAX_RUNS;
    records->next_result = digests;
    if (records->kind) {
        records->digests = digests;
        records->first_results = records->next_result =
            engine->shared_space + FIRST_RESULTS + side * RECORD_DIGEST_BYTES;
    }
    if (records->formats[0].ring == ring) {
        batch_set_format_again(&records->checked[0]);
    } else {
        records->formats[0].ring = ring;
        check_format(message, 0);
    }
    return true;
}

static HOT void queue_second_pass(const struct message *message, struct job job) {
    struct records *records = records_of(message);
    bool as_chain = records->kind == RECORDS_AS_CHAIN;
    if (as_chain) {
        records->formats[1].chain = records->first_results;
        check_format(message, 1);
    } else {
        batch_set_format_again(&records->checked[1]);
    }
    const struct dma_batch batch = {
        .address = as_chain ? ZEROS : records->first_results,
        .stride = as_chain ? 0 : records->formats[0].result_stride,
        .tail = records->second.tail,
        .size = records->second.size,
        .bits = 8 * records->second.bytes,
        .result = records->digests,
        .messages = records->count,
        .wait = true,
        .report = true,
    };
    submit_batch(message, &records->checked[1], &batch, job);
}

void records_add_run(struct message *message, uint32_t address, uint32_t stride, uint32_t bytes,
                     uint32_t count, struct job job) {
    const struct parameters *parameters = message->parameters;
    struct records *records = records_of(message);
    const struct hash_engine *engine = parameters->engine;
    uint32_t slot = records->next_tail++;
    struct padded *padded = &records->tails[slot];
    if (padded->bytes != bytes)
        *padded = padding_write(parameters->algorithm,
                                engine->shared_space + TAILS + slot * engine->tail_bytes,
                                records->prefix_bytes, bytes);
    bool last = !--records->runs_left;
    const struct dma_batch batch = {
        .address = address,
        .stride = stride,
        .tail = padded->tail,
        .size = padded->size,
        .bits = 8 * bytes,
        .result = records->next_result,
        .messages = count,
        .report = last && !records->kind,
    };
    submit_batch(message, &records->checked[0], &batch, job);
    records->next_result += count * records->formats[0].result_stride;
    records->count += count;
    if (last && records->kind)
        queue_second_pass(message, job);
}

static uint32_t digests_of(const struct message *message, uint32_t group) {
    return message->parameters->engine->shared_space + group % RECORD_GROUPS * RECORD_DIGEST_BYTES;
}

/* Reads the frame's table; docs/protocol.md has the layout. Returns the number of runs, or 0 if the
 * table does not describe exactly this frame, or if the digests would not fit. */
static uint32_t read_runs(const struct message *message, const struct piece *frame,
                          uint32_t runs[MAX_RUNS]) {
    uint32_t port = message->parameters->engine->port_bytes;
    uint32_t count = frame->bits >= 32 ? buffer_word(frame->address) : 0;
    if (!count || count > MAX_RUNS || 32 * (count + 1) > frame->bits)
        return 0;
    uint32_t bytes = hash_round_up(4 + 4 * count, port), records = 0;
    for (uint32_t i = 0; i < count; i++) {
        runs[i] = buffer_word(piece_address(frame, 4 + 4 * i));
        uint32_t equal = runs[i] >> 16;
        if (!equal || equal > RECORD_DIGEST_BYTES ||
            !fits_a_record(message->parameters->algorithm, runs[i] & 0xffff))
            return 0;
        /* Skein marks its last block, so that cannot be one that is in the state already. */
        if (!(runs[i] & 0xffff) && parameters_resume(message->parameters) &&
            records_of(message)->kind == RECORDS_AS_CHAIN)
            return 0;
        records += equal;
        bytes += equal * hash_round_up(runs[i] & 0xffff, port);
    }
    bool fits = records * records_of(message)->formats[0].result_stride <= RECORD_DIGEST_BYTES;
    return fits && !(frame->bits % 8) && bytes == frame->bits / 8 ? count : 0;
}

/* Returns PROGRESS_FINISHED once the frame is queued. */
static enum progress queue_frame(struct message *message, struct piece *frame) {
    struct records *records = records_of(message);
    uint32_t runs[MAX_RUNS], count = read_runs(message, frame, runs), group = records->queued;
    if (!count)
        return message_fail(message, REFUSAL_BAD_LENGTH);
    if (!records_begin_group(message, count, frame->ring, digests_of(message, group)))
        return PROGRESS_AGAIN;

    uint32_t port = message->parameters->engine->port_bytes;
    uint32_t offset = hash_round_up(4 + 4 * count, port), total = 0;
    const struct job job = {frame, next_multiplier(message, frame->bits)};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bytes = runs[i] & 0xffff, equal = runs[i] >> 16,
                 stride = hash_round_up(bytes, port);
        records_add_run(message, piece_address(frame, offset), stride, bytes, equal, job);
        offset += equal * stride;
        total += equal * bytes;
    }
    message->bytes_read += total;
    records->digest_bytes[group % RECORD_GROUPS] =
        records->count * records->formats[!!records->kind].result_stride;
    drop_piece(message);
    return PROGRESS_FINISHED;
}

/* Sends the oldest group's digests. Returns false if there is no room for all of them yet. */
static bool send_digests(struct message *message, struct records *records) {
    uint32_t address = digests_of(message, records->sent);
    uint32_t end = records->digest_bytes[records->sent % RECORD_GROUPS];
    for (uint32_t at = records->sent_bytes; at < end; at += REPLY_BYTES) {
        uint32_t bytes = end - at < REPLY_BYTES ? end - at : REPLY_BYTES;
        if (!message->deliver(message, address + at, bytes, false)) {
            records->sent_bytes = at;
            return false;
        }
    }
    records->sent_bytes = 0;
    records->sent++;
    return true;
}

/* Queues before it sends, so that the engine works while the CPU copies digests. */
static HOT enum progress take_frames(struct message *message) {
    struct records *records = records_of(message);
    for (;;) {
        struct piece *frame = message->oldest;
        uint8_t unsent = records->queued - records->sent, unfinished = message->lane->groups;
        enum progress progress = PROGRESS_WAITING;
        if (frame && !frame->ends && unfinished < 2 && unsent < RECORD_GROUPS)
            progress = queue_frame(message, frame);
        if (progress == PROGRESS_FINISHED)
            continue;
        if (message->refusal)
            return progress;
        if (unsent > unfinished) {
            if (!send_digests(message, records))
                return PROGRESS_AGAIN;
        } else if (frame && frame->ends && !unsent) {
            drop_piece(message);
            return end_with_output(message, 0, 0);
        } else {
            return progress;
        }
    }
}
