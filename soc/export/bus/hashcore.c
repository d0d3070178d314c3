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
#ifndef HASHCORE_MAX_CORES
#define HASHCORE_MAX_CORES 16
#endif
#define MAX_LANES (HASHCORE_MAX_CORES * HASHCORE_LANES)

/* No register says whose message a lane holds, so the driver keeps track. */
static uintptr_t known_bases[MAX_LANES];
static uint64_t known_steps[MAX_LANES];
static unsigned known_lanes;

static uint32_t get(const struct hashcore_lane *lane, unsigned offset) {
    return HASHCORE_READ(lane->base + offset);
}

static void put(const struct hashcore_lane *lane, unsigned offset, uint32_t value) {
    HASHCORE_WRITE(lane->base + offset, value);
}

static int has_status(const struct hashcore_lane *lane, uint32_t bit) {
    return (get(lane, HASHCORE_REG_STATUS) & bit) != 0;
}

/* Whether no other handle has used the lane since this one did. */
static int owns_lane(const struct hashcore_lane *lane) {
    return lane->lane_steps && *lane->lane_steps == lane->steps;
}

/* Invalidates the lane's other handles, including copies of this one. */
static void take_lane(struct hashcore_lane *lane) {
    lane->steps = ++*lane->lane_steps;
}

/* Through a volatile pointer, or the compiler might drop it or call memset. */
static void erase(void *data, size_t size) {
    for (volatile uint8_t *bytes = (uint8_t *)data; size; size--)
        *bytes++ = 0;
}

static void drop_message(struct hashcore_lane *lane) {
    lane->word = 0;
    lane->word_bytes = 0;
    lane->digest_bytes = 0;
#ifdef HASHCORE_HMAC_BLOCK_SIZES
    erase(lane->key, lane->key_bytes);
    lane->key_bytes = 0;
#endif
}

/* Whether the handle has an open message. If not, it also loses an ended one: the caller has gone
 * on to another message, and must not get the earlier digest for it. */
static int continue_message(struct hashcore_lane *lane) {
    if (!lane->digest_bytes || !owns_lane(lane) || !has_status(lane, HASHCORE_STATUS_OPEN)) {
        drop_message(lane);
        return 0;
    }
    take_lane(lane);
    return 1;
}

/* Returns STATUS, which is still BUSY only after a time-out. */
static uint32_t wait_while_busy(const struct hashcore_lane *lane) {
    uint32_t status = HASHCORE_STATUS_BUSY;
    for (unsigned long i = 0; i < HASHCORE_POLLS && (status & HASHCORE_STATUS_BUSY); i++)
        status = get(lane, HASHCORE_REG_STATUS);
    return status;
}

enum hashcore_result hashcore_init(struct hashcore_lane *lane, uintptr_t base, unsigned number) {
    unsigned index = 0;

    erase(lane, sizeof *lane);
    lane->lane_steps = NULL;
    if (number >= HASHCORE_LANES)
        return HASHCORE_BAD_ARGUMENT;
    lane->base = base + number * HASHCORE_LANE_BYTES;
    if (get(lane, HASHCORE_REG_ID) != HASHCORE_IDENTITY)
        return HASHCORE_NOT_FOUND;

    while (index < known_lanes && known_bases[index] != lane->base)
        index++;
    if (index == MAX_LANES)
        return HASHCORE_BAD_ARGUMENT;
    if (index == known_lanes)
        known_bases[known_lanes++] = lane->base;
    lane->lane_steps = &known_steps[index];
    return HASHCORE_OK;
}

enum hashcore_result hashcore_start(struct hashcore_lane *lane, unsigned algorithm) {
    static const uint8_t sizes[] = {HASHCORE_DIGEST_SIZES};

    drop_message(lane);
    if (!lane->lane_steps)
        return HASHCORE_NOT_FOUND;
    if (algorithm >= HASHCORE_ALGORITHMS)
        return HASHCORE_BAD_ARGUMENT;
    take_lane(lane);
    if (has_status(lane, HASHCORE_STATUS_OPEN))
        put(lane, HASHCORE_REG_LAST, 0);
    if (wait_while_busy(lane) & HASHCORE_STATUS_BUSY)
        return HASHCORE_TIMED_OUT;
    put(lane, HASHCORE_REG_START, algorithm);
    lane->algorithm = algorithm;
    lane->digest_bytes = sizes[algorithm];
    return HASHCORE_OK;
}

enum hashcore_result hashcore_update(struct hashcore_lane *lane, const void *data, size_t size) {
    const uint8_t *bytes = (const uint8_t *)data;
    uint32_t word = lane->word;
    unsigned held = lane->word_bytes;

    if (!continue_message(lane))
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
    if (!continue_message(lane))
        return HASHCORE_BAD_ORDER;
    put(lane, HASHCORE_REG_LAST + 4 * lane->word_bytes, lane->word);
    lane->word = 0;
    lane->word_bytes = 0;
    return HASHCORE_OK;
}

static enum hashcore_result read_digest(struct hashcore_lane *lane, uint8_t *digest) {
    uint32_t words[HASHCORE_MAX_DIGEST_BYTES / 4], status;
    unsigned size = lane->digest_bytes;

    if (!owns_lane(lane))
        return HASHCORE_BAD_ORDER;
    status = wait_while_busy(lane);
    if (status & HASHCORE_STATUS_BUSY)
        return HASHCORE_TIMED_OUT;
    put(lane, HASHCORE_REG_EVENTS, HASHCORE_EVENT_DONE);
    if (!size || !(status & HASHCORE_STATUS_VALID))
        return HASHCORE_BAD_ORDER;
    for (unsigned at = 0; at < size; at += 4)
        words[at / 4] = get(lane, HASHCORE_REG_DIGEST + at);
    /* Checked last, as a refused read gives 0: after a reset of the core, for example. */
    if (hashcore_events(lane) & HASHCORE_EVENT_ERRORS)
        return HASHCORE_REFUSED;
    for (unsigned at = 0; at < size; at++)
        digest[at] = (uint8_t)(words[at / 4] >> 8 * (at % 4));
    return HASHCORE_OK;
}

/* Adds the last bytes to a message, unless `result` says that its start failed. */
static enum hashcore_result finish(struct hashcore_lane *lane, enum hashcore_result result,
                                   const void *data, size_t size, uint8_t *digest) {
    if (result == HASHCORE_OK)
        result = hashcore_update(lane, data, size);
    if (result == HASHCORE_OK)
        result = hashcore_end(lane);
    return result == HASHCORE_OK ? hashcore_digest(lane, digest) : result;
}

enum hashcore_result hashcore_compute(struct hashcore_lane *lane, unsigned algorithm,
                                      const void *data, size_t size, uint8_t *digest) {
    enum hashcore_result result = finish(lane, hashcore_start(lane, algorithm), data, size, digest);

    /* A later hashcore_digest would be meant for the message that this call abandoned. */
    drop_message(lane);
    return result;
}

#ifdef HASHCORE_HMAC_BLOCK_SIZES
#define INNER_PAD 0x36
#define OUTER_PAD 0x5c

enum hashcore_result hashcore_start_hmac(struct hashcore_lane *lane, unsigned algorithm,
                                         const void *key, size_t key_size) {
    static const uint8_t blocks[] = {HASHCORE_HMAC_BLOCK_SIZES};
    unsigned block = algorithm < HASHCORE_ALGORITHMS ? blocks[algorithm] : 0;
    uint8_t hashed[HASHCORE_MAX_DIGEST_BYTES];
    enum hashcore_result result = block ? HASHCORE_OK : HASHCORE_BAD_ARGUMENT;

    drop_message(lane);
    if (result == HASHCORE_OK && key_size > block) {
        result = finish(lane, hashcore_start(lane, algorithm), key, key_size, hashed);
        key = hashed;
        key_size = lane->digest_bytes;
    }
    if (result == HASHCORE_OK)
        result = hashcore_start(lane, algorithm);
    if (result == HASHCORE_OK) {
        lane->key_bytes = block;
        for (unsigned at = 0; at < block; at++)
            lane->key[at] = (uint8_t)((at < key_size ? ((const uint8_t *)key)[at] : 0) ^ INNER_PAD);
        result = hashcore_update(lane, lane->key, block);
    }
    if (result != HASHCORE_OK)
        drop_message(lane);
    erase(hashed, sizeof hashed);
    return result;
}

enum hashcore_result hashcore_hmac(struct hashcore_lane *lane, unsigned algorithm, const void *key,
                                   size_t key_size, const void *data, size_t size,
                                   uint8_t *digest) {
    enum hashcore_result result = hashcore_start_hmac(lane, algorithm, key, key_size);

    result = finish(lane, result, data, size, digest);
    drop_message(lane);
    return result;
}

/* The outer hash becomes the handle's message, so that its digest can be read again. */
static enum hashcore_result finish_hmac(struct hashcore_lane *lane, uint8_t *digest) {
    uint8_t outer[HASHCORE_MAX_HMAC_BLOCK_BYTES + HASHCORE_MAX_DIGEST_BYTES];
    unsigned block = lane->key_bytes, size = block + lane->digest_bytes;
    enum hashcore_result result = read_digest(lane, outer + block);

    if (result != HASHCORE_OK)
        return result;
    for (unsigned at = 0; at < block; at++)
        outer[at] = lane->key[at] ^ INNER_PAD ^ OUTER_PAD;
    result = finish(lane, hashcore_start(lane, lane->algorithm), outer, size, digest);
    erase(outer, sizeof outer);
    return result;
}
#endif

enum hashcore_result hashcore_digest(struct hashcore_lane *lane, uint8_t *digest) {
#ifdef HASHCORE_HMAC_BLOCK_SIZES
    if (lane->key_bytes)
        return finish_hmac(lane, digest);
#endif
    return read_digest(lane, digest);
}

#ifdef HASHCORE_REG_OUTPUT
/* Ends the handle's message if it is open, and waits until OUTPUT can be read. */
static enum hashcore_result await_output(struct hashcore_lane *lane) {
    uint32_t status;

    if (!lane->digest_bytes || !owns_lane(lane))
        return HASHCORE_BAD_ORDER;
    if (!(HASHCORE_EXTENDABLE >> lane->algorithm & 1))
        return HASHCORE_BAD_ARGUMENT;
    if (has_status(lane, HASHCORE_STATUS_OPEN))
        hashcore_end(lane);
    take_lane(lane);
    status = wait_while_busy(lane);
    if (status & HASHCORE_STATUS_BUSY)
        return HASHCORE_TIMED_OUT;
    if (status & HASHCORE_STATUS_VALID)
        put(lane, HASHCORE_REG_EVENTS, HASHCORE_EVENT_DONE);
    return status ? HASHCORE_OK : HASHCORE_BAD_ORDER;
}

enum hashcore_result hashcore_squeeze(struct hashcore_lane *lane, void *output, size_t size) {
    enum hashcore_result result = await_output(lane);
    uint32_t word = lane->word;
    unsigned held = lane->word_bytes;

    for (size_t at = 0; at < size && result == HASHCORE_OK; at++, held--, word >>= 8) {
        if (!held) {
            word = get(lane, HASHCORE_REG_OUTPUT);
            held = 4;
        }
        ((uint8_t *)output)[at] = (uint8_t)word;
    }
    lane->word = word;
    lane->word_bytes = held;
    if (result == HASHCORE_OK && (hashcore_events(lane) & HASHCORE_EVENT_ERRORS))
        result = HASHCORE_REFUSED;
    if (result != HASHCORE_OK) {
        drop_message(lane);
        erase(output, size);
    }
    return result;
}
#endif

enum hashcore_result hashcore_wipe(struct hashcore_lane *lane) {
    drop_message(lane);
    if (!lane->lane_steps)
        return HASHCORE_NOT_FOUND;
    put(lane, HASHCORE_REG_WIPE, 0);
    /* The core answers no access before the wipe has ended. */
    return get(lane, HASHCORE_REG_STATUS) ? HASHCORE_REFUSED : HASHCORE_OK;
}

void hashcore_enable_interrupt(struct hashcore_lane *lane, uint32_t events) {
    if (lane->lane_steps)
        put(lane, HASHCORE_REG_ENABLE, events);
}

uint32_t hashcore_events(const struct hashcore_lane *lane) {
    return lane->lane_steps ? get(lane, HASHCORE_REG_EVENTS) : 0;
}
