#include "link/ring.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "drivers/deframer.h"

/* With all of them in use, further records wait in the ring. */
#define RECORDS 64

static struct record records[RECORDS];
static uint32_t oldest, newest;
static uint32_t tail, cursor;
static bool may_hold_key;

void ring_reset(uint32_t position) {
    oldest = newest;
    tail = cursor = position;
    deframer_release(tail);
}

bool ring_has_unread(void) {
    return cursor != deframer_head();
}

struct record *ring_next(void) {
    if (newest - oldest == RECORDS || !ring_has_unread())
        return NULL;
    struct record *record = &records[newest++ % RECORDS];
    uint32_t header = buffer_word(cursor % RING_BYTES), bits = header >> 16;
    record->kind = (uint8_t)header;
    record->tag = (uint8_t)(header >> 8);
    if (HAS_BLAKE3)
        record->secret = false;
    record->payload = (struct piece){
        .address = (cursor + GRANULE) % RING_BYTES,
        .bits = bits,
        .ring = RING_LOG2,
        .ends = record->kind & KIND_PADDED,
    };
    cursor += GRANULE + (bits + 8 * GRANULE - 1) / (8 * GRANULE) * GRANULE;
    cursor += record->payload.ends ? SLACK : 0;
    record->end = cursor;
    return record;
}

static COLD void wipe_up_to(uint32_t end) {
    for (uint32_t at = tail; at != end; at += GRANULE)
        buffer_clear(at % RING_BYTES, GRANULE);
}

void ring_collect(void) {
    uint32_t before = oldest;
    for (; oldest != newest && !records[oldest % RECORDS].payload.users; oldest++) {
        const struct record *record = &records[oldest % RECORDS];
        if (record_is_argument(record) || (HAS_BLAKE3 && record->secret))
            wipe_up_to(record->end);
        tail = record->end;
    }
    if (oldest != before)
        deframer_release(tail);
}

void ring_expect_key(void) {
    may_hold_key = true;
}

void ring_wipe(void) {
    if (may_hold_key)
        buffer_clear(0, RING_BYTES);
    may_hold_key = false;
}

uint32_t ring_credit(void) {
    return tail + RING_BYTES;
}
