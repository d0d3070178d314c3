#include "message.h"

#include <stddef.h>

#include "construction.h"

struct queue {
    struct message *oldest, *newest;
};

struct message messages[MAX_MESSAGES];
struct engine_health health[ENGINE_COUNT];

static struct queue awake;
/* Lanes go to messages in the order of opening. Otherwise the pieces of a message that was passed
 * over could hold the ring against the one that has its lane. */
static struct queue waiting[ENGINE_COUNT];
static uint8_t open_count[ENGINE_COUNT];

static void enqueue(struct queue *queue, struct message *message) {
    message->next = NULL;
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = message;
    queue->newest = message;
}

static struct message *dequeue(struct queue *queue) {
    struct message *message = queue->oldest;
    if (message)
        queue->oldest = message->next;
    return message;
}

static void wake(struct message *message) {
    if (message->awake)
        return;
    message->awake = true;
    enqueue(&awake, message);
}

static bool is_waiting(const struct message *message) {
    return !message->lane && !message->awake;
}

static void clear_queues(void) {
    awake.oldest = NULL;
    for (uint32_t i = 0; i < ENGINE_COUNT; i++)
        waiting[i].oldest = NULL;
}

void messages_reset(void) {
    lanes_reset();
    clear_queues();
    for (uint32_t i = 0; i < ENGINE_COUNT; i++)
        open_count[i] = 0;
    for (struct message *message = messages; message < messages + MAX_MESSAGES; message++)
        message->in_use = message->open = false;
}

bool messages_in_use(void) {
    for (const struct message *message = messages; message < messages + MAX_MESSAGES; message++)
        if (message->in_use)
            return true;
    return false;
}

enum refusal message_open(struct message *message, const struct recipe *recipe, outlet *deliver) {
    const struct engine *engine = recipe->engine;
    if (health[engine->index].disabled)
        return REFUSAL_DISABLED;
    if (open_count[engine->index] == engine->lanes)
        return REFUSAL_NO_LANE;

    open_count[engine->index]++;
    message->bits = message->bytes_read = 0;
    message->checksum = 0;
    message->recipe = *recipe;
    message->deliver = deliver;
    message->oldest = NULL;
    message->refusal = REFUSAL_NONE;
    message->stage = 0;
    message->in_use = message->open = true;
    message->awake = false;
    message->lane = lane_acquire(engine, message);
    if (!message->lane)
        enqueue(&waiting[engine->index], message);
    return REFUSAL_NONE;
}

static void close_input(struct message *message) {
    open_count[message->recipe.engine->index] -= message->open;
    message->open = false;
}

void message_append(struct message *message, struct piece *piece) {
    piece->next = NULL;
    piece->users++;
    *(message->oldest ? &message->newest->next : &message->oldest) = piece;
    message->newest = piece;
    if (piece->ends)
        close_input(message);
    if (!is_waiting(message))
        wake(message);
}

void message_drop_piece(struct message *message) {
    message->oldest->users--;
    message->oldest = message->oldest->next;
}

void message_abandon(struct message *message, enum refusal refusal) {
    message->refusal = refusal;
    close_input(message);
    while (message->oldest)
        message_drop_piece(message);
    if (!is_waiting(message))
        wake(message);
}

static void retire(struct message *message) {
    message->in_use = false;
    if (!message->lane)
        return;
    struct message *heir = dequeue(&waiting[message->recipe.engine->index]);
    if (!heir) {
        lane_release(message->lane);
        return;
    }
    heir->lane = message->lane;
    heir->lane->owner = heir;
    wake(heir);
}

static enum progress advance(struct message *message) {
    if (!message->refusal)
        return padded_advance(message);
    if (message->lane && message->lane->job_count)
        return PROGRESS_WAITING;
    return message->deliver(message, 0, 0, true) ? PROGRESS_FINISHED : PROGRESS_AGAIN;
}

/* Only a reset frees the DMA from a hung engine, so every message in flight is lost with it. */
static void disable(const struct engine *engine) {
    health[engine->index].disabled = true;
    lanes_reset();
    clear_queues();
    for (struct message *message = messages; message < messages + MAX_MESSAGES; message++) {
        if (!message->in_use)
            continue;
        message->lane = NULL;
        message->awake = false;
        wake(message);
        message_abandon(message, REFUSAL_TIMED_OUT);
    }
}

bool messages_poll(void) {
    struct receipt receipt;
    while (lanes_next_receipt(&receipt)) {
        receipt.message->bytes_read += receipt.length;
        receipt.message->checksum += receipt.checksum;
        wake(receipt.message);
    }

    struct queue turn = awake;
    awake.oldest = NULL;
    for (struct message *message; (message = dequeue(&turn));) {
        message->awake = false;
        enum progress progress = advance(message);
        if (progress == PROGRESS_FINISHED)
            retire(message);
        else if (progress == PROGRESS_AGAIN)
            wake(message);
    }

    const struct engine *hung = lanes_find_hung();
    if (hung)
        disable(hung);
    return awake.oldest || lanes_busy();
}
