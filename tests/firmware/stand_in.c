#include "stand_in.h"

#include <assert.h>
#include <string.h>
#include <zlib.h>

#include "drivers/buffer.h"

static uint8_t *const memory = (uint8_t *)buffer_memory;

static struct {
    uint32_t crc, salt;
    uint64_t bits;
    uint8_t chain[128];
} lanes[LANE_COUNT];

static bool unchecked;

void dma_set_checking(bool checking) {
    unchecked = !checking;
}

/* Goes on with `crc` over the first `bytes` of a descriptor. */
static uint32_t read_ring(uint32_t crc, const struct dma_descriptor *descriptor, uint32_t bytes) {
    uint32_t ring = 1u << descriptor->ring, at = descriptor->address % ring;
    const uint8_t *start = memory + descriptor->address - at;
    if (bytes / 2 >= ring) {
        uint32_t turn = read_ring(0, descriptor, ring), turns = bytes / ring;
        for (uint32_t size = ring; turns; turns /= 2, size *= 2) {
            crc = turns % 2 ? crc32_combine(crc, turn, size) : crc;
            turn = crc32_combine(turn, turn, size);
        }
        bytes %= ring;
    }
    for (uint32_t stretch; bytes; bytes -= stretch, at = 0) {
        stretch = bytes < ring - at ? bytes : ring - at;
        assert(start + at + stretch <= memory + BUFFER_BYTES);
        crc = crc32(crc, start + at, stretch);
    }
    return crc;
}

/* Goes on with `crc` over `bytes` of the body, from `offset`. */
static uint32_t read_body(uint32_t crc, const struct work *work, uint32_t offset, uint32_t bytes) {
    struct dma_descriptor part = work->descriptor;
    uint32_t mask = (1u << part.ring) - 1, end = offset + bytes;
    uint32_t split = work->descriptor.apart && part.bits / 8 < end ? part.bits / 8 : end;
    split = split < offset ? offset : split;
    part.address = (part.address & ~mask) | ((part.address + offset) & mask);
    crc = read_ring(crc, &part, split - offset);
    uint32_t tail = work->descriptor.tail + split;
    assert(split == end || (tail < BUFFER_BYTES && end - split <= BUFFER_BYTES - tail));
    return split == end ? crc : crc32(crc, memory + tail, end - split);
}

/* 0 if these bytes are zeros. */
static uint32_t difference_from_zeros(uint32_t address, uint32_t bytes) {
    static const uint8_t zeros[DMA_MAX_HEAD_BYTES];
    return crc32(0, memory + address, bytes) ^ crc32(0, zeros, bytes);
}

static void count_up(uint8_t *to, uint32_t start, uint32_t bytes) {
    for (uint32_t at = 0; at < bytes; at += 4, start++)
        memcpy(to + at, &start, 4);
}

/* A state counts up from the CRC, as a result does. Any other word in it changes the CRC. */
static uint32_t crc_in_state(uint32_t address, uint32_t bytes) {
    uint8_t expected[DMA_MAX_HEAD_BYTES];
    uint32_t crc = buffer_word(address);
    count_up(expected, crc, bytes);
    return crc ^ crc32(0, expected, bytes) ^ crc32(0, memory + address, bytes);
}

static void run_padded(const struct work *work, const struct hash_engine *engine) {
    const struct dma_descriptor *descriptor = &work->descriptor;
    uint32_t lane = work->lane, prefix = descriptor->load ? 0 : descriptor->head;
    const struct hash_algorithm *algorithm = algorithm_of(lane, descriptor->mode);
    if (descriptor->load && engine->state_bytes) {
        uint32_t block = algorithm->block_bytes;
        assert(!descriptor->first && descriptor->head - engine->state_bytes < block);
        lanes[lane].crc = crc_in_state(descriptor->chain, engine->state_bytes);
        lanes[lane].bits = descriptor->count;
    } else if (descriptor->load) {
        uint32_t chain_bytes = algorithm->digest_bytes;
        lanes[lane].salt = difference_from_zeros(
            descriptor->chain,
            algorithm->takes->salted ? algorithm->takes->sizes[ARGUMENT_SALT].most : chain_bytes);
    } else if (!algorithm->takes->salted) {
        lanes[lane].salt = 0; /* A chaining value is for one message, but a salt stays. */
    }
    if (descriptor->first) {
        lanes[lane].crc = lanes[lane].salt;
        lanes[lane].bits = 0;
    }
    if (descriptor->first && engine->initial_bytes) {
        /* Only the right number of zeros gives the right IV. */
        lanes[lane].crc ^=
            prefix == engine->initial_bytes ? difference_from_zeros(descriptor->chain, prefix) : 1;
    } else if (prefix) {
        lanes[lane].crc = crc32(lanes[lane].crc, memory + descriptor->chain, prefix);
        lanes[lane].bits += 8 * prefix;
    }
    assert(descriptor->count == lanes[lane].bits || !descriptor->bits);
    lanes[lane].bits += descriptor->bits;
    lanes[lane].crc = read_body(lanes[lane].crc, work, 0, descriptor->size);
}

static void run_ubi(const struct work *work, uint32_t block) {
    const struct dma_descriptor *descriptor = &work->descriptor;
    uint8_t *chain = lanes[work->lane].chain;
    assert(descriptor->head == (descriptor->load ? block : 0));
    if (descriptor->load)
        memcpy(chain, memory + descriptor->chain, block);
    for (uint32_t at = 0; at < descriptor->size; at += block) {
        uint32_t through =
            8 * (at + block) < descriptor->bits ? 8 * (at + block) : descriptor->bits;
        bool last = descriptor->last && at + block == descriptor->size;
        bool pause = descriptor->tweak >> SKEIN_TWEAK_PAUSE & 1 || descriptor->save;
        struct __attribute__((packed)) {
            uint64_t count;
            uint32_t tweak;
            bool first, last;
        } side = {through ? descriptor->count + through : 0,
                  descriptor->tweak & ~(1u << SKEIN_TWEAK_PAUSE), descriptor->first && !at,
                  last && !pause};
        uint32_t crc =
            crc32(crc32(descriptor->mode, chain, block), (const Bytef *)&side, sizeof side);
        lanes[work->lane].crc = read_body(crc, work, at, block);
        count_up(chain, lanes[work->lane].crc, block);
    }
}

/* The side band is read as gateware/cores/blake3 describes. The IV stands as zeros. */
static void run_blake3(const struct work *work) {
    const struct dma_descriptor *descriptor = &work->descriptor;
    uint8_t *chain = lanes[work->lane].chain;
    uint32_t block = BLAKE3_BLOCK_BYTES, tweak = descriptor->tweak;
    assert(descriptor->head == (descriptor->load ? block : 0));
    if (descriptor->first)
        memset(chain, 0, BLAKE3_VALUE_BYTES);
    else if (descriptor->load)
        memcpy(chain, memory + descriptor->chain, BLAKE3_VALUE_BYTES);
    for (uint32_t at = 0; at < descriptor->size; at += block) {
        uint32_t through = at + block < descriptor->bits / 8 ? at + block : descriptor->bits / 8;
        uint64_t last_byte = through > at ? descriptor->count / 8 + through - 1 : 0;
        bool last = descriptor->last && at + block == descriptor->size;
        bool starts = last_byte % BLAKE3_CHUNK_BYTES < block && !(tweak & BLAKE3_PARENT);
        uint32_t held = BLAKE3_EMPTY | BLAKE3_UPPER_HALF | !last * (BLAKE3_CHUNK_END | BLAKE3_ROOT);
        const struct {
            uint64_t counter;
            uint32_t length, flags;
        } side = {last_byte / BLAKE3_CHUNK_BYTES,
                  through > at && !(tweak & BLAKE3_EMPTY) ? last_byte % block + 1 : 0,
                  (tweak & ~held) | starts};
        uint32_t crc =
            crc32(crc32(0, chain, BLAKE3_VALUE_BYTES), (const Bytef *)&side, sizeof side);
        lanes[work->lane].crc =
            read_body(crc, work, at, block) + (tweak & BLAKE3_UPPER_HALF ? 8 : 0);
        count_up(chain, lanes[work->lane].crc, BLAKE3_VALUE_BYTES);
    }
}

const struct hash_engine *engine_of(uint32_t lane) {
    assert(lane < LANE_COUNT);
    const struct hash_engine *engine = engines;
    while (lane >= (uint32_t)engine->first_lane + engine->lanes)
        engine++;
    return engine;
}

const struct hash_algorithm *algorithm_of(uint32_t lane, uint32_t mode) {
    const struct hash_algorithm *algorithm = engine_of(lane)->algorithms;
    while (algorithm->mode != mode)
        algorithm++;
    return algorithm;
}

struct outcome stand_in_run(const struct work *work) {
    const struct dma_descriptor *descriptor = &work->descriptor;
    uint32_t lane = work->lane;
    const struct hash_engine *engine = engine_of(lane);
    const struct hash_algorithm *algorithm = algorithm_of(lane, descriptor->mode);

    assert(descriptor->address % engine->port_bytes == 0);
    assert(!descriptor->save ||
           (engine->state_bytes && descriptor->last && descriptor->bits == 8 * descriptor->size));
    assert(!work->descriptor.apart || work->descriptor.tail % engine->port_bytes == 0);
    assert(descriptor->head ? descriptor->chain % engine->port_bytes == 0 : !descriptor->load);
    assert(descriptor->head <= DMA_MAX_HEAD_BYTES &&
           descriptor->head % algorithm->block_bytes == 0);
    uint32_t squeezed = work->squeeze / algorithm->block_bytes * algorithm->digest_bytes;
    assert(4 * work->keep <= squeezed + algorithm->digest_bytes && work->keep <= DMA_MAX_KEEP);
    assert(!work->squeeze ||
           (algorithm->sponge && 4 * work->keep > squeezed &&
            work->squeeze % algorithm->block_bytes == 0 && work->squeeze < 1u << 16));
    assert(descriptor->size && descriptor->size % algorithm->block_bytes == 0);
    assert(descriptor->size < DMA_MAX_BYTES && descriptor->bits <= 8 * descriptor->size);
    if (algorithm->takes->has_tree)
        run_ubi(work, algorithm->block_bytes);
    else if (algorithm->takes->chunk_bytes)
        run_blake3(work);
    else
        run_padded(work, engine);

    static const uint8_t zeros[GRANULE];
    uint32_t length = descriptor->bits / 8, checksum = read_ring(0, descriptor, length);
    checksum = crc32(checksum, zeros, -length % engine->port_bytes);
    if (unchecked || !descriptor->checked || descriptor->silent)
        length = checksum = 0;
    uint32_t whole = descriptor->save ? engine->state_bytes : algorithm->digest_bytes;
    return (struct outcome){
        {lane, DMA_READ, length, checksum},
        {lanes[lane].crc, work->keep ? 4 * work->keep : whole, whole, algorithm->block_bytes}};
}

void stand_in_store(uint32_t address, struct result result) {
    assert(address % 4 == 0 && address <= BUFFER_BYTES - result.bytes);
    static const uint8_t zeros[DMA_MAX_HEAD_BYTES];
    for (uint32_t at = 0; at < result.bytes; at += result.part_bytes) {
        uint32_t left = result.bytes - at;
        count_up(memory + address + at, result.crc,
                 left < result.part_bytes ? left : result.part_bytes);
        result.crc = crc32(result.crc, zeros, result.block_bytes);
    }
}

void stand_in_reset(void) {
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        lanes[lane].crc = lanes[lane].chain[0] = 0;
}
