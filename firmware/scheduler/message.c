#include "scheduler/message.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "scheduler/stages.h"
#include "scheduler/watchdog.h"

struct queue {
    struct message *oldest, *newest;
};

HOT_DATA(3) struct message messages[MAX_MESSAGES];
struct engine_health health[ENGINE_COUNT];

static struct queue retries;
/* Lanes go to messages in the order of opening. Otherwise the pieces of a message that was passed
 * over could hold the ring against the one that has its lane. */
static struct queue waiting[ENGINE_COUNT];
/* A lane of this engine was disabled with no reset, and may yet hold up the others. */
static const struct hash_engine *awaiting_reset;

static COLD void enqueue(struct queue *queue, struct message *message) {
    message->next = NULL;
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = message;
    queue->newest = message;
}

/* For a message that cannot go on now, but can without any event. */
static COLD void retry_later(struct message *message) {
    message->retrying = true;
    enqueue(&retries, message);
}

static COLD void grant_lanes(struct queue *queue) {
    for (struct message *waiter; (waiter = queue->oldest);) {
        waiter->lane = lanes_acquire(waiter->parameters->engine, waiter->lane_count, waiter);
        if (!waiter->lane)
            return;
        queue->oldest = waiter->next;
        retry_later(waiter);
    }
}

static void retire(struct message *message) {
    message->in_use = false;
    struct lane *lane = message->lane, *end = lane + message->lane_count;
    do
        lane->owner = NULL;
    while (++lane != end);
    struct queue *queue = &waiting[message->engine_index];
    if (queue->oldest)
        grant_lanes(queue);
}

/* Runs the message's stage, unless the message is waiting for a lane or for a retry. */
static void wake(struct message *message) {
    if (!message->lane || message->retrying)
        return;
    enum progress progress = message->stage(message);
    if (progress == PROGRESS_FINISHED)
        retire(message);
    else if (progress == PROGRESS_AGAIN)
        retry_later(message);
}

COLD void messages_reset(void) {
    lanes_reset();
    retries.oldest = NULL;
    awaiting_reset = NULL;
    for (uint32_t i = 0; i < ENGINE_COUNT; i++) {
        waiting[i].oldest = NULL;
        lanes_reserved[i] = (uint8_t)(engines[i].lanes - lanes_working(&engines[i]));
    }
    for (struct message *message = messages; message < messages + MAX_MESSAGES; message++)
        message->in_use = message->open = false;
}

static bool discard(struct message *message, uint32_t address, uint32_t bytes, bool final) {
    (void)message, (void)address, (void)bytes, (void) final;
    return true;
}

void messages_drop(void) {
    for (struct message *message = messages; message < messages + MAX_MESSAGES; message++) {
        message->deliver = discard;
        if (message->in_use)
            message_abandon(message, REFUSAL_CANCELLED);
    }
    while (messages_poll()) {
    }
    if (awaiting_reset)
        messages_reset();
}

uint32_t messages_in_use(void) {
    uint32_t count = 0;
    for (const struct message *message = messages; message < messages + MAX_MESSAGES; message++)
        count += message->in_use;
    return count;
}

COLD bool messages_hold_a_key(void) {
    for (const struct message *message = messages; message < messages + MAX_MESSAGES; message++)
        if (message->in_use && parameters_are_secret(message->parameters))
            return true;
    return false;
}

enum refusal message_open(struct message *message, const struct parameters *parameters,
                          output_callback *deliver) {
    const struct hash_engine *engine = parameters->engine;
    uint32_t index = engine->index, lane_count = parameters->all_lanes ? engine->lanes : 1;
    if (health[index].disabled)
        return REFUSAL_DISABLED;
    if (lanes_reserved[index] + lane_count > engine->lanes)
        return REFUSAL_NO_LANE;

    lanes_reserved[index] += lane_count;
    message->in_use = message->open = true;
    message->retrying = message->within_string = false;
    message->parameters = parameters;
    message->string.bits = message->string.result_offset = 0;
    if (HAS_CHAINS || DMA_HAS_TWEAK)
        message->string.chain = message->string.tweak = 0;
    if (HAS_SAVED_STATE)
        message->string.load_bytes = message->string.saves = 0;
    message->deliver = deliver;
    message->stage = parameters->start;
    message->lane_count = (uint8_t)lane_count;
    message->engine_index = (uint8_t)index;
    message->refusal = REFUSAL_NONE;
    message->step = message->wipes = message->has_begun = 0;
    message->oldest = NULL;
    message->arguments_due = parameters->arguments;
    message->bytes_read = message->position = message->checksum = message->done_bytes = 0;
    message->lane = waiting[index].oldest ? NULL : lanes_acquire(engine, lane_count, message);
    if (!message->lane)
        enqueue(&waiting[index], message);
    return REFUSAL_NONE;
}

void message_append(struct message *message, struct piece *piece) {
    piece->next = NULL;
    piece->users++;
    bool others_wait = message->oldest;
    *(others_wait ? &message->newest->next : &message->oldest) = piece;
    message->newest = piece;
    if (piece->ends && message->arguments_due)
        message->arguments_due &= message->arguments_due - 1;
    else if (piece->ends)
        close_input(message);
    /* If its only lane is full, the next event wakes it. */
    if (!others_wait || message->lane_count > 1 || (message->lane && lane_has_room(message->lane)))
        wake(message);
}

COLD void message_wake(struct message *message) {
    wake(message);
}

COLD void message_abandon(struct message *message, enum refusal refusal) {
    message_fail(message, refusal);
    wake(message);
}

static RARE void fail_later(struct message *message, enum refusal refusal) {
    message_fail(message, refusal);
    if (!message->retrying)
        retry_later(message);
}

/* Ends a message and frees its lanes, without running any more jobs on them. */
static RARE void evict(struct message *message, enum refusal refusal) {
    fail_later(message, refusal);
    if (message->lane) {
        wipe_workspaces(message);
        for (uint32_t i = 0; i < message->lane_count; i++)
            if (!lane_is_disabled(&message->lane[i]))
                message->lane[i].owner = NULL;
    }
    message->lane = &no_lane;
    message->lane_count = 1;
}

/* Ends the waiting messages for which too few lanes are left: they might wait for ever. */
static void evict_waiting(const struct hash_engine *engine) {
    struct queue *queue = &waiting[engine->index];
    struct message *next = queue->oldest;
    queue->oldest = NULL;
    for (struct message *message; (message = next);) {
        next = message->next;
        uint32_t wanted = lanes_reserved[engine->index] + (message->open ? 0 : message->lane_count);
        if (health[engine->index].disabled || wanted > engine->lanes)
            evict(message, REFUSAL_TIMED_OUT);
        else
            enqueue(queue, message);
    }
}

/* A reset loses every message that has a lane. So it is put off if there are others, unless the
 * DMA is stuck or the lane holds a key. */
static RARE void recover(const struct hang *hang) {
    const struct hash_engine *engine = hang->engine;
    uint32_t before = lanes_working(engine);
    bool again = awaiting_reset == engine;
    /* A lane may only be waiting: behind one that hung earlier, or for the rest of its tree. */
    struct lane *lane =
        hang->lane && !again && hang->lane->owner->lane_count == 1 ? hang->lane : NULL;
    bool spare_others = lane && !hang->holds_dma && !awaiting_reset && messages_in_use() > 1 &&
                        !parameters_are_secret(lane->owner->parameters);
    awaiting_reset = spare_others ? engine : NULL;
    if (!spare_others)
        watchdog_try_lanes(engine);
    if (lane)
        lane_disable(lane);

    uint32_t working = lanes_working(engine);
    lanes_reserved[engine->index] += before - working;
    /* If no lane can be blamed, none can be trusted. */
    health[engine->index].disabled |= !working || (working == before && !again);
    for (struct message *message = messages; message < messages + MAX_MESSAGES; message++) {
        if (!message->in_use || !message->lane || message->lane == &no_lane)
            continue;
        if (spare_others ? message->lane == lane : message->parameters->engine == engine)
            evict(message, REFUSAL_TIMED_OUT);
        else if (!spare_others)
            fail_later(message, REFUSAL_TIMED_OUT);
    }
    evict_waiting(engine);
}

/* After a failed check, no message that has a lane can be trusted. One that meets a second fault
 * while its key is being wiped ends without that wipe, or a broken engine would keep it for ever.
 */
static RARE void recover_from_fault(void) {
    lanes_abort();
    buffer_clear(ZEROS, DISCARD - ZEROS); /* Nothing else would ever mend a damaged byte there. */
    awaiting_reset = NULL;
    for (struct message *message = messages; message < messages + MAX_MESSAGES; message++) {
        if (!message->in_use || !message->lane || message->lane == &no_lane)
            continue;
        if (message->refusal == REFUSAL_CORRUPTED)
            evict(message, REFUSAL_CORRUPTED);
        else
            fail_later(message, REFUSAL_CORRUPTED);
    }
}

static COLD void retry(void) {
    struct message *next = retries.oldest;
    retries.oldest = NULL;
    for (struct message *message; (message = next);) {
        next = message->next;
        message->retrying = false;
        wake(message);
    }
}

/* Not inlined, so that the two calls below share one copy of `wake`. */
static HOT void wake_apart(struct message *message) {
    wake(message);
}

HOT bool messages_poll(void) {
    /* A run of events for one message wakes it once, and only if it can do something. */
    struct message *due = NULL;
    for (struct completion completion; lanes_next_completion(&completion);) {
        struct message *message = completion.lane->owner;
        if (!completion.result) {
            message->bytes_read += completion.length;
            message->checksum += completion.checksum;
            if (!message->oldest && lane_expects_result(completion.lane))
                continue;
        }
        if (due && due != message)
            wake_apart(due);
        due = message;
    }
    if (due)
        wake_apart(due);
    if (lanes_have_fault())
        recover_from_fault();
    if (retries.oldest)
        retry();
    const struct hang *hang = watchdog_poll();
    if (hang)
        recover(hang);
    return retries.oldest || lanes_busy();
}
