/* A message in flight, and the scheduler that gives messages their lanes and their turns.
 *
 * Its input is a series of strings: its parameters' arguments, and then the message proper. */
#pragma once

#include "catalogue.h"
#include "scheduler/lane.h"
#include "scheduler/parameters.h"
#include "scheduler/piece.h"

/* Takes `bytes` of output from the buffer. The `final` call ends the message, with no output if it
 * has a refusal. Returns false to be asked again later. */
typedef bool output_callback(struct message *message, uint32_t address, uint32_t bytes, bool final);

struct message {
    const struct parameters *parameters;
    output_callback *deliver;
    stage *stage;
    struct lane *lane;    /* The first of its lanes; none while it waits for them. */
    struct message *next; /* Among those that wait for a lane, or for a retry. */
    struct piece *oldest, *newest;

    /* Side by side, these take one store to set. */
    bool in_use, retrying;
    bool open; /* The last piece of the message proper has not come. */
    bool within_string;

    uint8_t arguments_due; /* Those whose last piece has not come. */
    uint8_t lane_count;    /* One, or for a tree all of the engine's. */
    uint8_t refusal;       /* enum refusal */
    uint8_t engine_index;  /* By way of `parameters`, it would take three loads. */

    /* The length and checksum of the input as the DMA saw it, for the host to compare. */
    uint32_t position, checksum;
    uint64_t bytes_read;

    /* For its construction. */
    struct string {
        uint64_t bits;  /* Handed to the DMA so far. */
        uint32_t chain; /* The block to load before it, or NO_CHAIN. */
        uint32_t tweak, result_offset;
        uint16_t load_bytes; /* If not 0, `chain` is a saved state that is still to be loaded. */
        bool saves;          /* It is not padded, and its result is the state. */
    } string;
    uint8_t step;        /* The next argument to copy, or the next early call. */
    uint8_t wipes;       /* Rounds of zeros that have been queued, to overwrite a key. */
    bool has_begun;      /* A call has been queued. */
    uint32_t done_bytes; /* Of the argument that is being copied, and later of the output. */
    uint32_t final_address, final_bytes;
};

struct engine_health {
    uint32_t passed, failed; /* Cases of the latest self-test. */
    bool disabled;
};

extern struct message messages[MAX_MESSAGES];
extern struct engine_health health[ENGINE_COUNT];

/* Resets the hardware and forgets every message at once, wiping nothing. */
void messages_reset(void);

/* Abandons every message, without calling its output callback. Blocks until they are wiped and
 * gone. */
void messages_drop(void);

uint32_t messages_in_use(void);
bool messages_hold_a_key(void);

/* An engine's open messages can have all its working lanes, with any number of ended ones behind
 * them. The parameters must be complete, and last as long as the message. */
enum refusal message_open(struct message *message, const struct parameters *parameters,
                          output_callback *deliver);

/* The message must be open. */
void message_append(struct message *message, struct piece *piece);

/* Lets a message that needs no input to begin do so. */
void message_wake(struct message *message);

/* Ends the message without a digest. */
void message_abandon(struct message *message, enum refusal refusal);

/* Does whatever can be done now. Returns whether anything is still under way. */
bool messages_poll(void);
