#include "program/events.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "scheduler/watchdog.h"

#define POLLS_BETWEEN_CHECKS 256

struct events events;

RARE void events_fail(const struct engine *hung) {
    if (hung)
        health[hung->index].disabled = true;
    lanes_abort();
    buffer_clear(ZEROS, DISCARD - ZEROS);
    events.unreported |= events.finished != events.started;
    events.lost = events.finished = events.started;
    events.repeatable_size = 0;
    events.epoch++;
    for (struct message *message = messages; message < messages + MAX_MESSAGES; message++)
        if (message->in_use)
            message_abandon(message, REFUSAL_CORRUPTED);
    while (messages_poll()) {
    }
}

COLD bool events_check(void) {
    const struct hang *hang = watchdog_poll();
    if (!hang && !dma_has_fault())
        return true;
    events_fail(hang ? hang->engine : NULL);
    return false;
}

HOT void events_await(uint32_t count) {
    while (!events_have_reached(count)) {
        uint32_t polls = POLLS_BETWEEN_CHECKS;
        while (!events_take() && --polls) {
        }
        if (!polls)
            events_check();
    }
}
