/* Calls `batch_submit` for the first engine, four lanes of CubeHash, with a DMA that only counts.
 * No buffer is linked, so nothing can be written to one. */

#include <assert.h>
#include <stddef.h>

#include "drivers/system.h"
#include "scheduler/stages.h"
#include "scheduler/watchdog.h"

#define MESSAGES 4096
#define RESULTS 8192
#define TAIL 1024

static uint32_t pushed;

uint32_t dma_batch_room(void) {
    return 1;
}

void dma_set_format(const struct dma_format *format) {
    (void)format;
}

void dma_push_batch(const struct dma_batch *batch) {
    pushed += batch != NULL;
}

void dma_push(uint32_t lane, const struct dma_descriptor *descriptor) {
    (void)lane, (void)descriptor;
    assert(false);
}

bool dma_next_event(struct dma_event *event) {
    (void)event;
    return false;
}

bool dma_has_fault(void) {
    return false;
}

void dma_reset(void) {
}

/* Time runs so fast that the watchdog checks at every poll. */
uint32_t system_ticks(void) {
    static uint32_t ticks;
    return ticks += 1u << 24;
}

uint32_t dma_blocks(uint32_t port) {
    (void)port;
    return 0;
}

static const struct hash_algorithm *algorithm;
static struct dma_format format;
static struct dma_batch batch;

/* Sixteen messages of 64 bytes, with digests of 32 bytes elsewhere. */
static void start_afresh(void) {
    lanes_reset();
    pushed = 0;
    format =
        (struct dma_format){.lanes = 4, .result_stride = 32, .ring = 31, .mode = algorithm->mode};
    batch = (struct dma_batch){.address = MESSAGES,
                               .stride = 64,
                               .tail = TAIL,
                               .size = 96,
                               .bits = 512,
                               .result = RESULTS,
                               .messages = 16,
                               .report = true};
}

static bool gives(enum batch_error expected) {
    const struct batch_format checked = batch_set_format(engines, algorithm, &format);
    enum batch_error error = batch_submit(&checked, &batch, (struct job){0});
    bool queued = expected == BATCH_OK;
    return error == expected && pushed == queued && lanes_busy() == queued;
}

#define EXPECT(error, ...) (start_afresh(), (void)(__VA_ARGS__), assert(gives(error)))

/* As for records: a ring, the results, and then the padding. */
static void in_order(void) {
    format.ring = 12;
    batch.tail = RESULTS + 16 * 32 - 64;
}

/* Results of 32 bytes, with a block of 32 between them. */
static void squeeze(uint32_t bytes, uint16_t keep) {
    format.squeeze = bytes;
    format.keep = keep;
    format.result_stride = 4u * keep;
}

int main(void) {
    for (algorithm = engines->algorithms; algorithm->digest_bytes != 32;)
        algorithm++;

    /* An idle engine gets a batch just before a check. It has hung only at the next one. */
    assert(!watchdog_poll());
    EXPECT(BATCH_OK, 0);
    assert(!watchdog_poll());
    assert(watchdog_poll());

    EXPECT(BATCH_OK, batch.stride = 0);                  /* One message, 16 times. */
    EXPECT(BATCH_OK, batch.result = MESSAGES + 16 * 64); /* A Merkle tree's next level, */
    EXPECT(BATCH_OK, batch.result = MESSAGES, format.result_stride = 64); /* and that in place. */
    EXPECT(BATCH_OK, batch.result = MESSAGES + 32, format.result_stride = 64);
    EXPECT(BATCH_OK, batch.result = MESSAGES, batch.stride = 32, batch.bits = 256); /* Chains. */
    EXPECT(BATCH_OK, batch.result = BUFFER_BYTES - 16 * 32);
    EXPECT(BATCH_OK, batch.messages = 0); /* It only reports. */
    EXPECT(BATCH_OK, batch.result = MESSAGES + 64, batch.stride = 96, format.result_stride = 192);
    EXPECT(BATCH_OK, format.keep = 4, format.result_stride = 16);
    EXPECT(BATCH_OK, format.result_stride = 0, batch.messages = 1);
    EXPECT(BATCH_OK, batch.result = MESSAGES - 32, batch.stride = format.result_stride = 96);

    EXPECT(BATCH_OVERLAP, format.result_stride = 0);
    EXPECT(BATCH_OVERLAP, format.result_stride = 28);
    EXPECT(BATCH_OVERLAP, batch.result = MESSAGES); /* A fast lane could overwrite message 0. */
    EXPECT(BATCH_OVERLAP, batch.result = MESSAGES + 16 * 64 - 4);
    EXPECT(BATCH_OVERLAP, batch.result = MESSAGES + 36, format.result_stride = 64);
    EXPECT(BATCH_OVERLAP, batch.result = MESSAGES + 64, format.result_stride = 64);
    EXPECT(BATCH_OVERLAP, batch.result = MESSAGES, batch.stride = 0);
    EXPECT(BATCH_OVERLAP, batch.result = TAIL + 92);
    EXPECT(BATCH_OVERLAP, format.chain = RESULTS, format.head = 32);
    EXPECT(BATCH_OVERLAP, format.ring = 12, batch.address = RESULTS - 64, batch.result = MESSAGES);

    EXPECT(BATCH_OUTSIDE_BUFFER, batch.result = BUFFER_BYTES - 16 * 32 + 4);
    EXPECT(BATCH_OUTSIDE_BUFFER, batch.address = BUFFER_BYTES - 15 * 64);
    EXPECT(BATCH_OUTSIDE_BUFFER, batch.tail = BUFFER_BYTES - 64);
    EXPECT(BATCH_OUTSIDE_BUFFER, format.chain = BUFFER_BYTES, format.head = 32);
    EXPECT(BATCH_OUTSIDE_BUFFER, batch.stride = -64u);
    EXPECT(BATCH_OUTSIDE_BUFFER, format.result_stride = 1u << 31, batch.messages = 3);

    EXPECT(BATCH_OK, in_order());
    EXPECT(BATCH_OVERLAP, in_order(), batch.result += 4);
    EXPECT(BATCH_OVERLAP, in_order(), batch.result -= 4, batch.address = RESULTS - 64);
    EXPECT(BATCH_OVERLAP, in_order(), format.result_stride = 28);
    EXPECT(BATCH_OVERLAP, in_order(), format.chain = RESULTS - 32, format.head = 64);
    EXPECT(BATCH_OVERLAP, in_order(), format.head = 32, format.chain_stride = 1024);
    EXPECT(BATCH_OUTSIDE_BUFFER, in_order(), batch.tail = BUFFER_BYTES - 64);

    EXPECT(BATCH_UNALIGNED, batch.stride = 66);
    EXPECT(BATCH_UNALIGNED, batch.address += 2);
    EXPECT(BATCH_UNALIGNED, batch.tail += 2);
    EXPECT(BATCH_UNALIGNED, batch.result += 2);
    EXPECT(BATCH_UNALIGNED, format.result_stride = 34);
    EXPECT(BATCH_UNALIGNED, format.head = 32, format.chain_stride = 2);

    EXPECT(BATCH_BAD_SIZE, batch.size = batch.bits = 0);
    EXPECT(BATCH_BAD_SIZE, format.head = 48);
    EXPECT(BATCH_BAD_SIZE, batch.messages = DMA_MAX_MESSAGES + 1);
    EXPECT(BATCH_BAD_SIZE, batch.size = 80);
    EXPECT(BATCH_BAD_SIZE, batch.size = 32);
    EXPECT(BATCH_BAD_SIZE, batch.bits = 511);
    EXPECT(BATCH_BAD_SIZE, format.keep = 9);
    EXPECT(BATCH_BAD_SIZE, format.mode++);

    EXPECT(BATCH_BAD_LANES, format.lanes = 0);
    EXPECT(BATCH_BAD_LANES, format.lane = 1);

    /* A mode's batch that is refused is a fault, and its lane is not idle until the reset. */
    start_afresh();
    const struct batch_format checked = batch_set_format(engines, algorithm, &format);
    batch.report = false;
    batch.result += 2;
    submit_batch(&(struct message){.lane = lanes}, &checked, &batch, (struct job){0});
    assert(!pushed && lanes_have_fault() && lanes_busy() && !lane_is_idle(lanes));
    lanes_abort();
    assert(!lanes_have_fault() && !lanes_busy() && lane_is_idle(lanes));

    EXPECT(BATCH_BAD_SIZE, squeeze(32, 9));
    struct hash_algorithm sponge = *algorithm;
    sponge.sponge = true;
    algorithm = &sponge;
    EXPECT(BATCH_OK, squeeze(32, 9));
    EXPECT(BATCH_OK, squeeze(64, 24));
    EXPECT(BATCH_OK, squeeze(65504, DMA_MAX_KEEP), batch.messages = 1);
    EXPECT(BATCH_BAD_SIZE, squeeze(65504, DMA_MAX_KEEP + 1), batch.messages = 1);
    EXPECT(BATCH_BAD_SIZE, squeeze(32, 0));
    EXPECT(BATCH_BAD_SIZE, squeeze(32, 8));
    EXPECT(BATCH_BAD_SIZE, squeeze(32, 17));
    EXPECT(BATCH_BAD_SIZE, squeeze(36, 9));
    EXPECT(BATCH_OVERLAP, squeeze(32, 9), format.result_stride = 32);
    EXPECT(BATCH_OUTSIDE_BUFFER, squeeze(32, 9), batch.result = BUFFER_BYTES - 16 * 36 + 4);
    sponge.digest_bytes = 4;
    EXPECT(BATCH_BAD_SIZE, squeeze(65536, 2049), batch.messages = 1);
}
