/* The deframer, the framer and the terminal, with the rules for who is told what. */

#include <string.h>

#include "drivers/buffer.h"
#include "drivers/deframer.h"
#include "drivers/ethernet.h"
#include "drivers/framer.h"
#include "drivers/terminal.h"
#include "fuzz.h"
#include "scheduler/message.h"

#define NOTICES 16

struct wire wire;

/* For each granule of the ring: its record's header, and whether the record starts here. */
static struct granule {
    uint32_t header;
    bool starts;
} granules[RING_BYTES / GRANULE];

static struct deframer_notice notices[NOTICES];
static uint32_t notices_given, notices_taken;
static const uint8_t *keys;
static size_t keys_left;
static uint32_t ip_address;

/* Whether what the firmware took last lets it end the connection. */
static bool may_hang_up;
/* The tags whose replies may depend on a secret. */
static bool told_secret[UINT8_MAX + 1];

static struct granule *granule_at(uint32_t position) {
    return &granules[position % RING_BYTES / GRANULE];
}

/* As in the gateware, payload lands before the CRC is known. */
static bool store(const struct frame *frame) {
    uint32_t bytes = (frame->bits + 7) / 8;
    uint32_t size = GRANULE + (bytes + GRANULE - 1) / GRANULE * GRANULE;
    size += frame->kind & KIND_PADDED ? SLACK : 0;
    if (!(frame->kind & KIND_SEQUENCED) || frame->sequence != wire.expected || wire.hold ||
        wire.head - wire.tail + size > RING_BYTES)
        return false;
    for (uint32_t at = 0, word; at < bytes; at += 4) {
        memcpy(&word, frame->payload + at, 4);
        buffer_set_word((wire.head + GRANULE + at) % RING_BYTES, word);
    }
    if (frame->damaged)
        return false;

    uint32_t header = frame->kind | frame->tag << 8 | (uint32_t)frame->bits << 16;
    buffer_set_word(wire.head % RING_BYTES, header);
    for (uint32_t at = 0; at < size; at += GRANULE)
        *granule_at(wire.head + at) = (struct granule){header, !at};
    told_secret[frame->tag] |= frame->secret;
    wire.head += size;
    wire.expected++;
    return true;
}

static bool is_owner(uint32_t connection, const struct peer *peer) {
    return connection && connection == wire.connection && peer_equals(peer, &wire.host);
}

void wire_receive(const struct frame *frame) {
    bool ours = is_owner(frame->connection, &frame->peer);
    if (ours && !frame->damaged) {
        wire.acked = frame->ack;
        wire.silence = 0;
    }
    if (!(ours && store(frame)) && notices_given - notices_taken < NOTICES)
        notices[notices_given++ % NOTICES] =
            (struct deframer_notice){frame->peer, frame->connection, frame->sequence,
                                     frame->damaged ? REQUEST_DAMAGED : frame->kind, frame->tag};
}

bool wire_record_holds(uint32_t address, uint32_t tag) {
    const struct granule *granule = granule_at(address);
    return (address - wire.tail) % RING_BYTES < wire.head - wire.tail && !granule->starts &&
           (uint8_t)(granule->header >> 8) == tag;
}

void wire_check_ring(void) {
    require(wire.tail == wire.head ||
                buffer_word(wire.tail % RING_BYTES) == granule_at(wire.tail)->header,
            "a record stays as it is until it is freed");
}

void wire_at_rest(void) {
    if (wire.acked != wire.replies)
        return;
    require(wire.tail == wire.head, "the firmware rests only with an empty ring");
    for (uint32_t tag = 0; tag < MAX_MESSAGES; tag++) {
        require(messages[tag].open || !messages[tag].in_use, "every ended message is answered");
        told_secret[tag] &= messages[tag].in_use;
    }
}

void deframer_connect(uint32_t connection, const struct peer *host) {
    uint32_t timeout = peer_is_remote(&wire.host) ? LAPSE_MILLISECONDS : SILENCE_MILLISECONDS;
    require(!wire.connection || may_hang_up || wire.silence >= timeout,
            "a live owner keeps the device");
    wire.host = *host;
    wire.connection = connection;
    wire.connections++;
    wire.head = connection / GRANULE * GRANULE;
    wire.expected = wire.acked = wire.replies = (uint16_t)connection;
    wire.silence = 0;
    wire.welcomed = false;
    memset(told_secret, 0, sizeof told_secret);
}

void deframer_release(uint32_t tail) {
    require(!wire.connection || tail == wire.head ||
                (tail - wire.tail < wire.head - wire.tail && granule_at(tail)->starts),
            "the ring is freed by whole records");
    wire.tail = tail;
}

uint32_t deframer_head(void) {
    return wire.head;
}

void deframer_hold(bool hold) {
    wire.hold = hold;
}

uint32_t deframer_silence(void) {
    return wire.silence < UINT16_MAX ? wire.silence : UINT16_MAX;
}

uint16_t deframer_expected(void) {
    return wire.expected;
}

uint16_t deframer_acked(void) {
    return wire.acked;
}

struct deframer_counters deframer_counters(void) {
    return (struct deframer_counters){0};
}

bool deframer_has_notice(void) {
    script_tick();
    return notices_taken != notices_given;
}

bool deframer_next_notice(struct deframer_notice *notice) {
    if (notices_taken == notices_given)
        return false;
    *notice = notices[notices_taken++ % NOTICES];
    may_hang_up = notice->kind == REQUEST_HELLO
                      ? peer_equals(&notice->peer, &wire.host)
                      : notice->kind == REQUEST_GOODBYE && is_owner(notice->sender, &notice->peer);
    return true;
}

/* A numbered reply counts when it is first sent. */
static void hear_numbered(const uint32_t *header, const uint32_t *payload, uint32_t words) {
    uint16_t sequence = (uint16_t)header[2];
    if ((int16_t)(sequence - wire.replies) < 0)
        return;
    wire.replies = sequence + 1;
    script_note_progress();
    if (!told_secret[(uint8_t)(header[1] >> 8)])
        observe(payload, 4 * words);
}

bool framer_send(const struct peer *peer, const uint32_t header[FRAMER_HEADER_WORDS],
                 const uint32_t *payload, uint32_t words) {
    if (wire.congestion) {
        wire.congestion--;
        return false;
    }
    uint32_t kind = header[1] & 0xff, bits = header[1] >> 16;
    require(words == (bits + 31) / 32 && 4 * words <= REPLY_BYTES, "a reply has its stated length");
    require(is_owner(header[0], peer) || kind == REPLY_WAIT || kind == REPLY_STRANGER ||
                kind == REPLY_BUSY,
            "only the owner is answered");
    observe(peer, sizeof *peer);
    observe(header, 4 * FRAMER_HEADER_WORDS);
    if (kind & KIND_SEQUENCED)
        hear_numbered(header, payload, words);
    else
        observe(payload, 4 * words);
    require(bits % 32 == 0 || !(payload[words - 1] >> bits % 32), "a reply is filled with zeros");
    wire.welcomed |= kind == REPLY_WELCOME;
    return true;
}

/* The gateware drops keys while a host uses the serial line. Here even those get through. */
void wire_type(const uint8_t *text, size_t count) {
    keys = text;
    keys_left = count;
}

bool terminal_next_key(char *key) {
    if (!keys_left)
        return false;
    keys_left--;
    *key = (char)*keys++;
    may_hang_up = !peer_is_remote(&wire.host);
    script_note_progress();
    return true;
}

void terminal_print(char character) {
    observe(&character, 1);
}

void terminal_wake(void) {
}

uint32_t ethernet_address(void) {
    return ip_address;
}

void ethernet_set_address(uint32_t address) {
    ip_address = address;
}
