/* Turns a construction's calls into the one or two passes of modes/records.h. */
#pragma once

#include "constructions/hash_construction.h"
#include "scheduler/parameters.h"

/* The last stage of the set-up of records. `chain` is what each record's call loads, or NO_CHAIN.
 * The lanes must be idle. */
enum progress passes_start(struct message *message, const struct hash_construction *construction,
                           uint32_t chain);
