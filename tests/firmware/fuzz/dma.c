/* A DMA that checks every address. It reads a descriptor some time after it was queued and stores
 * the result later still, so whatever is freed too early has another owner by then. */

#include "../stand_in_batches.h"
#include "drivers/buffer.h"
#include "fuzz.h"
#include "scheduler/message.h"
#include "selftest/load.h"

/* Of a benchmark's descriptor, which may have 2 MiB, Skein's stand-in hashes only so much. */
#define MOST_UBI_BYTES 2048

/* Its name sorts last, so no other variable lies where a wild address would reach. */
__attribute__((section(".bss.zz"))) volatile uint32_t buffer_memory[BUFFER_BYTES / 4];

struct task {
    struct work work;
    struct result result;
    const struct message *owner;
    uint32_t connections;
    bool on_loan; /* The self-test or a benchmark has the ring. */
};

static struct {
    struct task unread[LANE_DEPTH], unstored[DMA_QUEUE_DEPTH];
    uint32_t pushed, read, asked, computed, stored;
    uint32_t with_event; /* The unread ones that are not silent. */
} queues[LANE_COUNT];

static struct task batches[BATCH_SLOTS];
static bool failed, jammed[ENGINE_COUNT], was_jammed[ENGINE_COUNT];
static bool faulted_on_loan[ENGINE_COUNT]; /* In a self-test, that rightly fails the engine. */
static uint32_t blocks[LANE_COUNT];        /* By channel. */
static uint32_t chance, events_due;

/* None while the watchdog tries a lane. */
static const struct message *owner_of(uint32_t lane) {
    const struct message *owner = NULL;
    for (const struct message *message = messages; message < messages + MAX_MESSAGES; message++)
        if (message->in_use && message->lane && message->lane != &no_lane &&
            lane - message->lane->number < message->lane_count) {
            require(!owner, "a lane has one owner");
            owner = message;
        }
    return owner;
}

static bool is_private(const struct message *owner, uint32_t address) {
    if (!owner)
        return false;
    const struct hash_engine *engine = owner->parameters->engine;
    /* Only the first lane's workspace is wiped, so a message with a key may use no other. */
    uint32_t spaces = parameters_are_secret(owner->parameters) ? 1 : owner->lane_count;
    return address - owner->lane->workspace < spaces * engine->workspace_bytes ||
           (owner->parameters->all_lanes &&
            address - engine->shared_space < engine->shared_space_bytes);
}

/* A message of a host that has gone may read what it likes of the ring: no one gets its digest. */
static bool may_read(const struct task *task, uint32_t address) {
    if (address < RING_BYTES && task->owner)
        return task->on_loan || task->connections != wire.connections ||
               wire_record_holds(address, task->owner - messages);
    return address - ZEROS < 1u << ZEROS_LOG2 || is_private(task->owner, address);
}

static bool may_write(const struct task *task, uint32_t address) {
    if (address < RING_BYTES && task->owner)
        return task->on_loan && address >= PATTERN_PERIOD && wire.head == wire.tail;
    return address - DISCARD < 1u << ZEROS_LOG2 || is_private(task->owner, address);
}

static void check_reads(const struct task *task, uint32_t start, uint32_t bytes, uint32_t ring) {
    uint32_t mask = (1u << ring) - 1;
    for (uint32_t at = 0; at < bytes && at <= mask; at += 4) {
        uint32_t address = (start & ~mask) | ((start + at) & mask);
        require(address < BUFFER_BYTES, "the DMA reads within the buffer");
        require(may_read(task, address), "the DMA reads only its message's data");
    }
}

static void note_step(const struct task *task) {
    require(owner_of(task->work.lane) == task->owner, "a lane keeps its owner while it works");
    blocks[engine_of(task->work.lane)->first_port]++;
    script_note_progress();
}

static void check_input(const struct task *task) {
    const struct dma_descriptor *descriptor = &task->work.descriptor;
    uint32_t body = descriptor->apart ? descriptor->bits / 8 : descriptor->size;
    note_step(task);
    check_reads(task, descriptor->chain, descriptor->head, 31);
    check_reads(task, descriptor->address, body, descriptor->ring);
    check_reads(task, descriptor->tail + body / 4 * 4, descriptor->size - body, 31);
}

static void check_result(const struct task *task) {
    uint32_t start = task->work.descriptor.result;
    note_step(task);
    for (uint32_t at = 0; at < task->result.bytes; at += 4)
        require(start % 4 == 0 && start + at < BUFFER_BYTES && may_write(task, start + at),
                "a result goes to its message's own place");
}

static struct dma_event read_next(uint32_t lane) {
    struct task task = queues[lane].unread[queues[lane].read++ % LANE_DEPTH];
    struct dma_descriptor *descriptor = &task.work.descriptor;
    const struct hash_algorithm *algorithm = algorithm_of(lane, descriptor->mode);
    check_input(&task);
    queues[lane].with_event -= !descriptor->silent;
    if (algorithm->takes->has_tree && descriptor->size > MOST_UBI_BYTES) {
        descriptor->size = MOST_UBI_BYTES;
        descriptor->bits = 8 * MOST_UBI_BYTES;
    }

    struct outcome outcome = stand_in_run(&task.work);
    task.result = outcome.result;
    if (descriptor->last)
        queues[lane].unstored[queues[lane].computed++ % DMA_QUEUE_DEPTH] = task;
    return outcome.completion;
}

static struct dma_event store_next(uint32_t lane) {
    const struct task *task = &queues[lane].unstored[queues[lane].stored++ % DMA_QUEUE_DEPTH];
    check_result(task);
    stand_in_store(task->work.descriptor.result, task->result);
    return (struct dma_event){.lane = lane, .kind = DMA_RESULT};
}

/* The console runs its self-test with no host to hold back. */
static bool ring_is_on_loan(void) {
    return wire.hold || !wire.connection;
}

static struct task new_task(struct work work) {
    return (struct task){.work = work,
                         .owner = owner_of(work.lane),
                         .connections = wire.connections,
                         .on_loan = ring_is_on_loan()};
}

void on_batch_queued(uint32_t slot, uint32_t lane) {
    batches[slot] = new_task((struct work){.lane = lane});
}

bool on_batch_read(uint32_t slot, const struct work *work) {
    if (jammed[engine_of(work->lane)->index])
        return false;
    batches[slot].work = *work;
    check_input(&batches[slot]);
    return true;
}

bool on_batch_store(uint32_t slot, const struct work *work, struct result result) {
    if (jammed[engine_of(work->lane)->index])
        return false;
    batches[slot].work = *work;
    batches[slot].result = result;
    check_result(&batches[slot]);
    return true;
}

void dma_push(uint32_t lane, const struct dma_descriptor *descriptor) {
    queues[lane].asked += descriptor->last;
    queues[lane].with_event += !descriptor->silent;
    require(queues[lane].pushed - queues[lane].read < LANE_DEPTH &&
                queues[lane].with_event <= DMA_QUEUE_DEPTH &&
                queues[lane].asked - queues[lane].stored <= DMA_QUEUE_DEPTH,
            "no queue overflows");
    queues[lane].unread[queues[lane].pushed++ % LANE_DEPTH] =
        new_task((struct work){.descriptor = *descriptor, .lane = lane});
    events_due += 1 + descriptor->last;
    batches_forget_format();
}

bool dma_has_fault(void) {
    return failed;
}

bool dma_next_event(struct dma_event *event) {
    script_tick();
    chance = chance * 1664525 + 1013904223;
    if (failed || chance >> 31)
        return false;
    if (batches_next_event(chance, event))
        return true;
    if (!events_due)
        return false;
    for (uint32_t i = 0; i < LANE_COUNT; i++) {
        uint32_t lane = ((chance >> 16) + i) % LANE_COUNT;
        bool unread = queues[lane].read != queues[lane].pushed;
        bool unstored = queues[lane].stored != queues[lane].computed;
        if (!(unread || unstored) || jammed[engine_of(lane)->index])
            continue;
        bool reads = unread && (!unstored || chance >> 30);
        bool silent =
            reads && queues[lane].unread[queues[lane].read % LANE_DEPTH].work.descriptor.silent;
        *event = reads ? read_next(lane) : store_next(lane);
        events_due--;
        return !silent;
    }
    return false;
}

void dma_reset(void) {
    stand_in_reset();
    batches_reset();
    events_due = 0;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        faulted_on_loan[engine_of(lane)->index] |= failed && ring_is_on_loan() && lanes[lane].owner;
    failed = false;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        queues[lane].read = queues[lane].pushed;
        queues[lane].with_event = 0;
        queues[lane].stored = queues[lane].computed = queues[lane].asked;
        jammed[engine_of(lane)->index] = false;
    }
}

uint32_t dma_blocks(uint32_t port) {
    return blocks[port];
}

void dma_fail(void) {
    failed = true;
}

void dma_jam(uint32_t engine) {
    jammed[engine] = was_jammed[engine] = true;
}

void dma_check_at_end(void) {
    for (uint32_t at = 0; at < 1u << ZEROS_LOG2; at += 4)
        require(!buffer_word(ZEROS + at), "the zeros are never written");
    bool any_faulted = false; /* Under load, no one engine can be blamed, so that fails them all. */
    for (uint32_t i = 0; i < ENGINE_COUNT; i++)
        any_faulted |= faulted_on_loan[i];
    for (uint32_t i = 0; i < ENGINE_COUNT; i++)
        require(was_jammed[i] || (faulted_on_loan[i] && health[i].disabled) ||
                    (any_faulted && failed_under_load[i]) ||
                    (!health[i].disabled && lanes_working(&engines[i]) == engines[i].lanes),
                "no frame disables a lane");
}
