/* The firmware under libFuzzer. An input is a script for everything outside the CPU.
 *
 * target.c runs each script twice, script.c plays it, and wire.c and dma.c stand in for the
 * hardware and check what the firmware asks of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "drivers/peer.h"

#define MAX_PAYLOAD 1456
#define STEP_BYTES 8

/* Ends the process, with `rule` as the reason, unless it `holds`. */
void require(bool holds, const char *rule);

/* Adds to what the hosts have seen, which must not depend on any secret. */
void observe(const void *data, size_t bytes);

/* Cuts the power. */
_Noreturn void end_run(void);

/* Every byte of a secret is XORed with `disguise`. */
void script_start(const uint8_t *script, size_t bytes, uint8_t disguise);

/* Lets the world move on; the drivers call it wherever the firmware polls. */
void script_tick(void);

/* Something was achieved, so the firmware does not hang. */
void script_note_progress(void);

struct frame {
    struct peer peer;
    uint32_t connection;
    uint16_t bits, sequence, ack;
    uint8_t kind, tag;
    bool damaged, secret;
    uint8_t payload[MAX_PAYLOAD];
};

/* The registers of the deframer, and what a host would know. */
extern struct wire {
    struct peer host;
    uint32_t connection, head, tail, silence;
    uint32_t connections; /* How often `connection` was written. */
    uint32_t congestion;  /* The framer refuses so many frames. */
    uint16_t expected, acked, replies;
    bool hold, welcomed;
} wire;

void wire_receive(const struct frame *frame);
void wire_type(const uint8_t *keys, size_t count);

/* Checks that the firmware has not overwritten what it has yet to free. */
void wire_check_ring(void);

/* The firmware has nothing to do. Checks that nothing is stuck. */
void wire_at_rest(void);

/* Whether this byte of the ring is in a record with this tag that has not been freed. */
bool wire_record_holds(uint32_t address, uint32_t tag);

/* The engine takes nothing more until the DMA is reset. */
void dma_jam(uint32_t engine);

/* A check fails: the DMA gives no events until it is reset. */
void dma_fail(void);

/* Checks that the zeros are zeros, and that only engines with a hardware fault were disabled. */
void dma_check_at_end(void);
