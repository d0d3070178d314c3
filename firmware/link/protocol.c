#include "link/protocol.h"

#include "attributes.h"
#include "drivers/buffer.h"
#include "drivers/deframer.h"
#include "drivers/system.h"
#include "link/link.h"
#include "link/ring.h"
#include "selftest/bench.h"
#include "selftest/load.h"
#include "selftest/selftest.h"

struct engine_status {
    uint8_t enabled, lanes, failed_under_load, spare;
    uint32_t passed, failed, blocks, reserved[2];
};

#define ROW_BYTES sizeof(struct engine_status)

struct status {
    uint32_t cycles_low, cycles_high;
    struct deframer_counters frames;
    struct engine_status engines[ENGINE_COUNT];
    /* Filled to whole rows, so that a host that knows only the engines' rows can skip it. */
    bool disabled_lanes[(LANE_COUNT + ROW_BYTES - 1) / ROW_BYTES * ROW_BYTES];
};

/* An answer that may take several replies. No request is read until it has gone. */
static struct {
    const volatile uint8_t *next;
    uint32_t bytes_left;
    uint8_t tag, last_kind;
} answer;

static void start_answer(uint8_t tag, const volatile void *data, uint32_t bytes) {
    answer.next = data;
    answer.bytes_left = bytes;
    answer.tag = tag;
    answer.last_kind = REPLY_DONE;
}

/* A host opens as many messages as the description gives lanes, so it counts only those that work.
 * The `bytes` at `part` are a copy of those at `source`, which may be any answer's. */
static void correct_lane_counts(char *part, uintptr_t source, uint32_t bytes) {
    for (uint32_t i = 0; i < ENGINE_COUNT; i++) {
        uint32_t count = lanes_working(&engines[i]);
        if (!count)
            continue;
        for (const char *digit = described_lanes[i]; *digit != ':'; digit--, count /= 10)
            if ((uintptr_t)digit - source < bytes)
                part[(uintptr_t)digit - source] = count ? (char)('0' + count % 10) : ' ';
    }
}

/* Returns whether there was room for a reply. */
static COLD bool continue_answer(void) {
    uint32_t *space = link_reply_space();
    if (!space)
        return false;
    uint32_t bytes = answer.bytes_left < REPLY_BYTES ? answer.bytes_left : REPLY_BYTES;
    space[(bytes - 1) / 4] = 0; /* Its last bytes may still be an earlier reply's. */
    for (uint32_t i = 0; i < bytes; i++)
        ((uint8_t *)space)[i] = answer.next[i];
    correct_lane_counts((char *)space, (uintptr_t)answer.next, bytes);
    answer.next += bytes;
    answer.bytes_left -= bytes;
    link_reply(answer.bytes_left ? REPLY_PART : answer.last_kind, answer.tag, bytes);
    if (!answer.bytes_left)
        deframer_hold(false);
    return true;
}

static COLD void answer_status(uint8_t tag) {
    static struct status status;
    uint64_t cycles = system_cycles();
    status.cycles_low = (uint32_t)cycles;
    status.cycles_high = (uint32_t)(cycles >> 32);
    status.frames = deframer_counters();
    for (uint32_t i = 0; i < ENGINE_COUNT; i++) {
        status.engines[i].enabled = !health[i].disabled;
        status.engines[i].lanes = engines[i].lanes;
        status.engines[i].passed = health[i].passed;
        status.engines[i].failed = health[i].failed;
        status.engines[i].failed_under_load = failed_under_load[i];
        status.engines[i].blocks = engine_blocks(&engines[i]);
    }
    for (uint32_t i = 0; i < LANE_COUNT; i++)
        status.disabled_lanes[i] = lane_is_disabled(&lanes[i]);
    start_answer(tag, &status, sizeof status);
}

static void answer_temperature(uint8_t tag) {
    static uint32_t reading;
    reading = system_temperature();
    start_answer(tag, &reading, sizeof reading);
}

/* Lends the ring to selftest/pattern.c until the answer has been sent. Fails if it is in use. */
static bool borrow_ring(void) {
    deframer_hold(true);
    ring_collect();
    return !messages_in_use() && !ring_has_unread();
}

static enum refusal run_selftest(const struct record *request) {
    uint32_t load_repeats = request->payload.bits ? buffer_byte(request->payload.address) : 0;
    if (!borrow_ring())
        return REFUSAL_BUSY;
    selftest_run(load_repeats);
    answer_status(request->tag);
    return REFUSAL_NONE;
}

static enum refusal run_bench(const struct record *request) {
    struct options options;
    uint32_t bytes;
    enum refusal refusal = options_read(&request->payload, &options);
    if (parameters_save(&options.parameters) || parameters_resume(&options.parameters))
        refusal = REFUSAL_BAD_OPTION;
    if (!refusal)
        refusal = borrow_ring() ? bench_run(&options, &bytes) : REFUSAL_BUSY;
    if (!refusal)
        start_answer(request->tag, &buffer_memory[PATTERN_DIGESTS / 4], bytes);
    return refusal;
}

static HOT bool send_output(struct message *message, uint32_t address, uint32_t bytes, bool final) {
    uint8_t tag = (uint8_t)(message - messages);
    uint32_t *space = link_reply_space(), words = (bytes + 3) / 4;
    if (!space)
        return false;
    if (message->refusal) {
        space[0] = message->refusal;
        link_reply(REPLY_REFUSED, tag, sizeof space[0]);
        return true;
    }
    if (parameters_save(message->parameters) && bytes)
        link_mark_secret();
    buffer_read(space, address, words);
    if (dma_has_fault())
        return false; /* The scheduler will fail this message. */
    if (final) {
        space[words++] = (uint32_t)message->bytes_read;
        space[words++] = (uint32_t)(message->bytes_read >> 32);
        space[words++] = message->checksum;
    }
    link_reply(final ? REPLY_DONE : REPLY_PART, tag, 4 * words);
    return true;
}

static enum refusal open_message(const struct record *request) {
    if (request->tag >= MAX_MESSAGES || messages[request->tag].in_use)
        return REFUSAL_BAD_TAG;
    static struct parameters by_tag[MAX_MESSAGES];
    struct options options;
    enum refusal refusal = options_read(&request->payload, &options);
    by_tag[request->tag] = options.parameters;
    if (parameters_are_secret(&options.parameters))
        ring_expect_key();
    return refusal ? refusal
                   : message_open(&messages[request->tag], &by_tag[request->tag], send_output);
}

/* A string is pieces of whole blocks and then a last one, which is empty only if the string is. */
static bool is_next_piece(const struct message *message, enum request kind, uint32_t bits) {
    bool argument = is_argument(kind), ends = kind & KIND_PADDED;
    if (argument != !!message->arguments_due)
        return false;
    if (bits % 8 && (argument || message->parameters->algorithm->takes->whole_bytes))
        return false;
    if (message->parameters->records && !argument)
        return kind == REQUEST_RECORDS || (ends && !bits);
    if (kind == REQUEST_RECORDS)
        return false;
    /* A resumed string has begun already, and one that is saved has whole blocks to its end. */
    if (!argument && !bits && parameters_resume(message->parameters))
        return false;
    if (ends && (argument || !parameters_save(message->parameters)))
        return bits || !message->within_string;
    uint32_t block =
        8u * message->parameters->algorithm->block_bytes; /* Dividing takes 35 cycles. */
    return bits && !(block & (block - 1) ? bits % block : bits & (block - 1));
}

/* A message has exactly one final reply, so what follows its refusal is dropped in silence. */
static void continue_message(struct record *request, enum request kind) {
    if (request->tag >= MAX_MESSAGES)
        return;
    struct message *message = in_register(&messages[request->tag]);
    if (!message->open)
        return;
    if (HAS_BLAKE3)
        request->secret = message->parameters->derives_key;
    if (kind == REQUEST_CANCEL) {
        message_abandon(message, REFUSAL_CANCELLED);
    } else if (!is_next_piece(message, kind, request->payload.bits)) {
        message_abandon(message, REFUSAL_BAD_LENGTH);
    } else {
        message->within_string = !(kind & KIND_PADDED);
        message_append(message, &request->payload);
    }
}

/* Handles every request but DATA, which `protocol_poll` handles itself for speed. */
static enum refusal answer_request(struct record *request) {
    switch (request->kind) {
    case REQUEST_DESCRIBE:
        start_answer(request->tag, description, DESCRIPTION_BYTES);
        return REFUSAL_NONE;
    case REQUEST_STATUS:
        answer_status(request->tag);
        return REFUSAL_NONE;
    case REQUEST_TEMPERATURE:
        answer_temperature(request->tag);
        return REFUSAL_NONE;
    case REQUEST_SELFTEST:
        return run_selftest(request);
    case REQUEST_BENCH:
        return run_bench(request);
    case REQUEST_OPEN:
        return open_message(request);
    case REQUEST_RECORDS:
    case REQUEST_END:
    case REQUEST_ARGUMENT:
    case REQUEST_ARGUMENT_END:
    case REQUEST_CANCEL:
        continue_message(request, request->kind);
        return REFUSAL_NONE;
    default:
        return REFUSAL_UNKNOWN_REQUEST;
    }
}

static COLD void serve(struct record *request) {
    static uint32_t refusal;
    if ((refusal = answer_request(request))) {
        start_answer(request->tag, &refusal, sizeof refusal);
        answer.last_kind = REPLY_REFUSED;
    }
}

COLD void protocol_reset(void) {
    messages_drop();
    ring_wipe();
    answer.bytes_left = 0;
    deframer_hold(false);
}

bool protocol_poll(void) {
    bool worked = false;
    for (;; worked = true) {
        for (; answer.bytes_left; worked = true)
            if (!continue_answer())
                return worked;
        struct record *request = ring_next();
        if (!request)
            return worked;
        if (request->kind == REQUEST_DATA)
            continue_message(request, REQUEST_DATA);
        else
            serve(request);
    }
}
