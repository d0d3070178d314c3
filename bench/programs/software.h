/* SHA-256 and SHAKE256 in plain C. They are here only to be timed beside the engines. */
#pragma once

#include <stdint.h>

/* Computes the tables of both. */
void software_start(void);

extern uint32_t sha256_iv[8];

/* Words hold the message big-endian, as in FIPS 180-4. */
void sha256_compress(uint32_t state[8], const uint32_t block[16]);

/* Replaces the last 16 of 64 bytes by the first 16 of their SHAKE256. */
void shake256_step(uint64_t message[8]);
