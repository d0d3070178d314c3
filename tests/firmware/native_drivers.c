/* The drivers, for running the firmware on the host under sanitizers; see native.py.
 *
 * Standard input is a datagram socket that carries whole frames. The engines work at once. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <zlib.h>

#include "drivers/buffer.h"
#include "drivers/deframer.h"
#include "drivers/dma.h"
#include "drivers/framer.h"
#include "drivers/system.h"
#include "drivers/terminal.h"
#include "stand_in_batches.h"

#define EVENTS (2 * DMA_QUEUE_DEPTH)
#define CRC_RESIDUE 0x2144df1c

volatile uint32_t buffer_memory[BUFFER_BYTES / 4];

/* Time starts just short of where the low word wraps. */
static uint64_t cycles = UINT32_MAX - 100000;

uint64_t system_cycles(void) {
    return cycles += 10;
}

uint32_t system_ticks(void) {
    return (uint32_t)system_cycles();
}

uint32_t system_temperature(void) {
    const char *reading = getenv("THERMOMETER");
    return reading ? strtoul(reading, NULL, 0) : 0;
}

bool terminal_next_key(char *key) {
    (void)key;
    return false;
}

void terminal_print(char character) {
    (void)character;
}

void terminal_wake(void) {
}

static struct {
    uint32_t connection, head, tail;
    uint16_t expected, acked;
    bool hold;
    struct deframer_counters counters;
} deframer;

void system_show(bool idle, bool passed) {
    char byte;
    (void)passed;
    if (idle)
        recv(0, &byte, 1, MSG_PEEK);
}

void deframer_connect(uint32_t connection, const struct peer *host) {
    (void)host;
    deframer.connection = connection;
    deframer.head = connection / GRANULE * GRANULE;
    deframer.expected = deframer.acked = (uint16_t)connection;
}

uint32_t deframer_silence(void) {
    return 0;
}

uint32_t deframer_head(void) {
    return deframer.head;
}

void deframer_release(uint32_t tail) {
    deframer.tail = tail;
}

void deframer_hold(bool hold) {
    deframer.hold = hold;
}

uint16_t deframer_expected(void) {
    return deframer.expected;
}

uint16_t deframer_acked(void) {
    return deframer.acked;
}

struct deframer_counters deframer_counters(void) {
    return deframer.counters;
}

/* Only reading the socket tells. */
bool deframer_has_notice(void) {
    return true;
}

bool deframer_next_notice(struct deframer_notice *notice) {
    uint32_t frame[1472 / 4];
    for (ssize_t received; (received = recv(0, frame, sizeof frame, MSG_DONTWAIT)) >= 0;) {
        if (!received)
            exit(0);
        uint32_t kind = frame[1] & 0xff, bytes = ((frame[1] >> 16) + 7) / 8;
        uint32_t size = GRANULE + (bytes + GRANULE - 1) / GRANULE * GRANULE;
        size += kind & KIND_PADDED ? SLACK : 0;
        *notice = (struct deframer_notice){{0}, frame[0], frame[2], kind, frame[1] >> 8};
        if (crc32(0, (const Bytef *)frame, received) != CRC_RESIDUE)
            notice->kind = REQUEST_DAMAGED;
        if (notice->kind == REQUEST_DAMAGED || frame[0] != deframer.connection)
            return true;
        deframer.acked = frame[2] >> 16;
        if (!(kind & KIND_SEQUENCED) || notice->sequence != deframer.expected || deframer.hold ||
            deframer.head - deframer.tail + size > RING_BYTES)
            return true;

        buffer_memory[deframer.head % RING_BYTES / 4] = frame[1];
        for (uint32_t at = 0; at < bytes; at += 4)
            buffer_memory[(deframer.head + GRANULE + at) % RING_BYTES / 4] = frame[3 + at / 4];
        deframer.head += size;
        deframer.expected++;
    }
    return false;
}

bool framer_send(const struct peer *peer, const uint32_t header[FRAMER_HEADER_WORDS],
                 const uint32_t *payload, uint32_t words) {
    uint32_t frame[FRAMER_HEADER_WORDS + REPLY_BYTES / 4 + 1];
    (void)peer;
    memcpy(frame, header, 4 * FRAMER_HEADER_WORDS);
    for (uint32_t i = 0; i < words; i++)
        frame[FRAMER_HEADER_WORDS + i] = payload[i];
    words += FRAMER_HEADER_WORDS;
    frame[words] = crc32(0, (const Bytef *)frame, 4 * words);
    return send(0, frame, 4 * words + 4, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

/* Each lane's events keep their order, but the lanes overtake one another. A result is stored only
 * with its event. */
struct pending {
    struct dma_event event;
    uint32_t address;
    struct result result;
};

static struct {
    struct pending pending[EVENTS];
    uint32_t given, taken;
} lanes[LANE_COUNT];
static uint32_t blocks_read[LANE_COUNT]; /* By channel. */

/* The lanes in the mask `hung` give no results. With `jams`, the engine also stops reading once it
 * has a job for one. With `mends`, a reset cures them. */
static struct {
    unsigned hung, jams, mends;
    bool jammed[ENGINE_COUNT];
} fault;

/* `failed` is the DMA's `fault`. The next `repeats` jobs after it set it again. */
static struct {
    unsigned repeats;
    bool failed;
} check;

/* HANG and CORRUPT in the environment each give the length in bits of the job that brings the
 * trouble on, and then the fields of `fault`, or `check.repeats`. */
static void mind_fault(uint32_t bits) {
    const char *text = getenv("HANG");
    if (text && strtoul(text, NULL, 10) == bits)
        sscanf(text, "%*u %u %u %u", &fault.hung, &fault.jams, &fault.mends);
    text = getenv("CORRUPT");
    if (text && strtoul(text, NULL, 10) == bits) {
        sscanf(text, "%*u %u", &check.repeats);
        check.failed = true;
    } else if (check.repeats && !check.failed) {
        check.repeats--;
        check.failed = true;
    }
}

static bool is_hung(uint32_t lane) {
    return lane < 32 && fault.hung >> lane & 1;
}

/* Whether the engine takes this work. */
static bool take(const struct work *work) {
    const struct hash_engine *engine = engine_of(work->lane);
    const struct dma_descriptor *descriptor = &work->descriptor;
    mind_fault(descriptor->bits);
    if (fault.jammed[engine->index])
        return false;
    fault.jammed[engine->index] = is_hung(work->lane) && fault.jams;
    if (fault.jammed[engine->index] && descriptor->size > DMA_FIFO_WORDS * engine->port_bytes)
        return false; /* A shorter job fits the queue before the engine. */
    blocks_read[engine->first_port] +=
        descriptor->size / algorithm_of(work->lane, descriptor->mode)->block_bytes;
    return true;
}

void on_batch_queued(uint32_t slot, uint32_t lane) {
    (void)slot, (void)lane;
}

bool on_batch_read(uint32_t slot, const struct work *work) {
    (void)slot;
    return take(work);
}

bool on_batch_store(uint32_t slot, const struct work *work, struct result result) {
    (void)slot, (void)result;
    return !is_hung(work->lane) && !check.failed;
}

static void give(struct pending pending) {
    uint32_t lane = pending.event.lane;
    assert(lanes[lane].given - lanes[lane].taken < EVENTS);
    lanes[lane].pending[lanes[lane].given++ % EVENTS] = pending;
}

/* OVERHEAT in the environment gives a lane, and which of its long jobs gets a wrong result. */
static bool overheats(const struct work *work) {
    static unsigned long_jobs;
    unsigned lane, job;
    const char *text = getenv("OVERHEAT");
    return text && sscanf(text, "%u %u", &lane, &job) == 2 && work->lane == lane &&
           work->descriptor.last && work->descriptor.count > 8 * 4096 && ++long_jobs == job;
}

void dma_push(uint32_t lane, const struct dma_descriptor *descriptor) {
    const struct work work = {.descriptor = *descriptor, .lane = lane};
    struct outcome outcome = stand_in_run(&work);
    outcome.result.crc ^= overheats(&work);
    batches_forget_format();
    if (!take(&work))
        return;
    if (!descriptor->silent)
        give((struct pending){.event = outcome.completion});
    if (descriptor->last && !is_hung(lane))
        give((struct pending){
            {.lane = lane, .kind = DMA_RESULT}, descriptor->result, outcome.result});
}

bool dma_has_fault(void) {
    return check.failed;
}

/* Events come late, so that pieces and messages pile up behind them. */
bool dma_next_event(struct dma_event *event) {
    if (check.failed)
        return false;
    if (batches_next_event(rand(), event))
        return !check.failed;
    uint32_t lane = rand() % LANE_COUNT;
    for (uint32_t tries = LANE_COUNT; lanes[lane].taken == lanes[lane].given;
         lane = (lane + 1) % LANE_COUNT)
        if (!tries--)
            return false;
    if (rand() % 4 || check.failed)
        return false;
    const struct pending *pending = &lanes[lane].pending[lanes[lane].taken++ % EVENTS];
    stand_in_store(pending->address, pending->result);
    *event = pending->event;
    return true;
}

void dma_reset(void) {
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        lanes[lane].taken = lanes[lane].given;
    stand_in_reset();
    batches_reset();
    check.failed = false;
    memset(fault.jammed, 0, sizeof fault.jammed);
    fault.hung *= !fault.mends;
}

uint32_t dma_blocks(uint32_t port) {
    return blocks_read[port];
}
