#include "message.h"

#include <stddef.h>

#include "construction.h"
#include "hot.h"

struct queue {
    struct message *oldest, *newest;
};

struct message messages[MAX_MESSAGES];
struct engine_health health[ENGINE_COUNT];

static struct queue retries;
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

/* For a message that cannot go on now, but can without any event. */
static COLD void retry_later(struct message *message) {
    message->retrying = true;
    enqueue(&retries, message);
}

static void retire(struct message *message) {
    message->in_use = false;
    if (!message->lane)
        return;
    struct message *heir = dequeue(&waiting[message->recipe.engine->index]);
    message->lane->owner = heir;
    if (heir) {
        heir->lane = message->lane;
        retry_later(heir);
    }
}

static COLD enum progress wind_up(struct message *message) {
    if (message->lane && !lane_is_idle(message->lane))
        return PROGRESS_WAITING;
    return message->deliver(message, 0, 0, true) ? PROGRESS_FINISHED : PROGRESS_AGAIN;
}

static HOT void advance(struct message *message) {
    enum progress progress = message->refusal ? wind_up(message) : padded_advance(message);
    if (progress == PROGRESS_FINISHED)
        retire(message);
    else if (progress == PROGRESS_AGAIN)
        retry_later(message);
}

/* Something has changed for this message. If it stands in a queue, its turn will come. */
static inline void wake(struct message *message) {
    if (message->lane && !message->retrying)
        advance(message);
}

static void clear_queues(void) {
    retries.oldest = NULL;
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

HOT enum refusal message_open(struct message *message, const struct recipe *recipe,
                              outlet *deliver) {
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
    message->retrying = false;
    message->lane = lane_acquire(engine, message);
    if (!message->lane)
        enqueue(&waiting[engine->index], message);
    return REFUSAL_NONE;
}

static void close_input(struct message *message) {
    open_count[message->recipe.engine->index] -= message->open;
    message->open = false;
}

HOT void message_append(struct message *message, struct piece *piece) {
    piece->next = NULL;
    piece->users++;
    *(message->oldest ? &message->newest->next : &message->oldest) = piece;
    message->newest = piece;
    if (piece->ends)
        close_input(message);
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
    wake(message);
}

/* Only a reset frees the DMA from a hung engine, so every message in flight is lost with it. */
static COLD void disable(const struct engine *engine) {
    health[engine->index].disabled = true;
    lanes_reset();
    clear_queues();
    for (struct message *message = messages; message < messages + MAX_MESSAGES; message++) {
        if (!message->in_use)
            continue;
        message->lane = NULL;
        retry_later(message);
        message_abandon(message, REFUSAL_TIMED_OUT);
    }
}

static COLD void retry(void) {
    struct queue turn = retries;
    retries.oldest = NULL;
    for (struct message *message; (message = dequeue(&turn));) {
        message->retrying = false;
        advance(message);
    }
}

HOT bool messages_poll(void) {
    struct receipt receipt;
    while (lanes_next_receipt(&receipt)) {
        struct message *message = receipt.lane->owner;
        message->bytes_read += receipt.length;
        message->checksum += receipt.checksum;
        if (message->oldest || lane_is_idle(receipt.lane))
            wake(message);
    }

    if (retries.oldest)
        retry();
    const struct engine *hung = lanes_find_hung();
    if (hung)
        disable(hung);
    return retries.oldest || lanes_busy();
}
