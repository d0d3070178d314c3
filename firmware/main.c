/* The firmware is one loop, with no interrupts. */

#include "console.h"
#include "drivers/system.h"
#include "link.h"
#include "message.h"
#include "protocol.h"
#include "ring.h"
#include "selftest.h"

int main(void) {
    console_start();
    for (;;) {
        if (link_listen())
            protocol_reset();
        bool busy = protocol_poll();
        busy |= messages_poll();
        ring_collect();
        busy |= link_flush();
        busy = busy || console_poll();
        system_show(!busy, selftest_passed());
    }
}
