#include "hashcore.h"

#ifndef HASHCORE_READ
#define HASHCORE_READ(address) (*(volatile uint32_t *)(address))
#endif
#ifndef HASHCORE_WRITE
#define HASHCORE_WRITE(address, value) (*(volatile uint32_t *)(address) = (value))
#endif
#ifndef HASHCORE_POLLS
#define HASHCORE_POLLS 1000000ul
#endif

static uint32_t get(const struct hashcore_lane *lane, unsigned offset) {
    return HASHCORE_READ(lane->base + offset);
}

static void put(const struct hashcore_lane *lane, unsigned offset, uint32_t value) {
    HASHCORE_WRITE(lane->base + offset, value);
}

static int is_open(const struct hashcore_lane *lane) {
    return (get(lane, HASHCORE_REG_STATUS) & HASHCORE_STATUS_OPEN) != 0;
}

/* Returns STATUS, which is still BUSY only after a time-out. */
static uint32_t wait_while_busy(const struct hashcore_lane *lane) {
    uint32_t status = HASHCORE_STATUS_BUSY;
    for (unsigned long i = 0; i < HASHCORE_POLLS && (status & HASHCORE_STATUS_BUSY); i++)
        status = get(lane, HASHCORE_REG_STATUS);
    return status;
}

enum hashcore_result hashcore_init(struct hashcore_lane *lane, uintptr_t base, unsigned number) {
    if (number >= HASHCORE_LANES)
        return HASHCORE_BAD_ARGUMENT;
    lane->base = base + number * HASHCORE_LANE_BYTES;
    lane->word = 0;
    lane->word_bytes = 0;
    lane->digest_bytes = 0;
    return get(lane, HASHCORE_REG_ID) == HASHCORE_IDENTITY ? HASHCORE_OK : HASHCORE_NOT_FOUND;
}

enum hashcore_result hashcore_start(struct hashcore_lane *lane, unsigned algorithm) {
    static const uint8_t sizes[] = {HASHCORE_DIGEST_SIZES};

    if (algorithm >= HASHCORE_ALGORITHMS)
        return HASHCORE_BAD_ARGUMENT;
    if (is_open(lane))
        put(lane, HASHCORE_REG_LAST, 0);
    lane->digest_bytes = 0;
    if (wait_while_busy(lane) & HASHCORE_STATUS_BUSY)
        return HASHCORE_TIMED_OUT;
    put(lane, HASHCORE_REG_START, algorithm);
    lane->word = 0;
    lane->word_bytes = 0;
    lane->digest_bytes = sizes[algorithm];
    return HASHCORE_OK;
}

enum hashcore_result hashcore_update(struct hashcore_lane *lane, const void *data, size_t size) {
    const uint8_t *bytes = (const uint8_t *)data;
    uint32_t word = lane->word;
    unsigned held = lane->word_bytes;

    if (!lane->digest_bytes || !is_open(lane))
        return HASHCORE_BAD_ORDER;
    while (size) {
        if (held == 0 && size >= 4) {
            put(lane, HASHCORE_REG_DATA,
                bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                    (uint32_t)bytes[3] << 24);
            bytes += 4;
            size -= 4;
            continue;
        }
        word |= (uint32_t)*bytes++ << 8 * held;
        size--;
        if (++held == 4) {
            put(lane, HASHCORE_REG_DATA, word);
            word = 0;
            held = 0;
        }
    }
    lane->word = word;
    lane->word_bytes = held;
    return HASHCORE_OK;
}

enum hashcore_result hashcore_end(struct hashcore_lane *lane) {
    if (!lane->digest_bytes || !is_open(lane))
        return HASHCORE_BAD_ORDER;
    put(lane, HASHCORE_REG_LAST + 4 * lane->word_bytes, lane->word);
    lane->word = 0;
    return HASHCORE_OK;
}

enum hashcore_result hashcore_digest(struct hashcore_lane *lane, uint8_t *digest) {
    uint32_t status = wait_while_busy(lane);

    if (status & HASHCORE_STATUS_BUSY)
        return HASHCORE_TIMED_OUT;
    if (!lane->digest_bytes || !(status & HASHCORE_STATUS_VALID))
        return HASHCORE_BAD_ORDER;
    put(lane, HASHCORE_REG_EVENTS, HASHCORE_EVENT_DONE);
    if (hashcore_events(lane) & HASHCORE_EVENT_ERRORS)
        return HASHCORE_REFUSED;
    for (unsigned at = 0; at < lane->digest_bytes; at += 4) {
        uint32_t word = get(lane, HASHCORE_REG_DIGEST + at);
        for (unsigned i = 0; i < 4; i++)
            digest[at + i] = (uint8_t)(word >> 8 * i);
    }
    return HASHCORE_OK;
}

enum hashcore_result hashcore_compute(struct hashcore_lane *lane, unsigned algorithm,
                                      const void *data, size_t size, uint8_t *digest) {
    enum hashcore_result result = hashcore_start(lane, algorithm);

    if (result == HASHCORE_OK)
        result = hashcore_update(lane, data, size);
    if (result == HASHCORE_OK)
        result = hashcore_end(lane);
    return result == HASHCORE_OK ? hashcore_digest(lane, digest) : result;
}

void hashcore_enable_interrupt(struct hashcore_lane *lane, uint32_t events) {
    put(lane, HASHCORE_REG_ENABLE, events);
}

uint32_t hashcore_events(const struct hashcore_lane *lane) {
    return get(lane, HASHCORE_REG_EVENTS);
}
