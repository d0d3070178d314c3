/* A message in flight, and the scheduler that gives messages their lanes and their turns. */
#pragma once

#include "catalogue.h"
#include "lane.h"
#include "piece.h"

/* What is to be computed. */
struct recipe {
    const struct engine *engine;
    const struct algorithm *algorithm;
};

/* Takes `bytes` of output from the buffer. The `final` call ends the message, with no output if it
 * has a refusal. Returns false to be asked again later. */
typedef bool outlet(struct message *message, uint32_t address, uint32_t bytes, bool final);

struct message {
    uint64_t bits;       /* Handed to the DMA so far. */
    uint64_t bytes_read; /* With `checksum`, the DMA's own account of them. */
    uint32_t checksum;
    struct recipe recipe;
    outlet *deliver;
    struct lane *lane; /* None while it waits for one. */
    struct piece *oldest, *newest;
    struct message *next; /* Among those that wait for a lane, or for a retry. */
    uint8_t refusal;      /* enum refusal */
    uint8_t stage;        /* How far its construction has come; 0 at first. */
    bool in_use, open, retrying;
};

struct engine_health {
    uint32_t passed, failed; /* Cases of the latest self-test. */
    bool disabled;
};

extern struct message messages[MAX_MESSAGES];
extern struct engine_health health[ENGINE_COUNT];

/* Forgets every message, without a word to its outlet. */
void messages_reset(void);

bool messages_in_use(void);

/* An engine can have as many open messages as lanes, and any number of ended ones behind them. */
enum refusal message_open(struct message *message, const struct recipe *recipe, outlet *deliver);

/* The message must be open; a piece that `ends` closes it. */
void message_append(struct message *message, struct piece *piece);

/* Ends the message without a digest. */
void message_abandon(struct message *message, enum refusal refusal);

/* Does whatever can be done now. Returns whether anything is still under way. */
bool messages_poll(void);

/* For constructions: is done with the oldest piece. */
void message_drop_piece(struct message *message);
