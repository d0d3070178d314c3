/* The part of <hashsoc.h> that is particular to hashsoc's own SoC. Include that header. */
#pragma once

#define HASH_MEMORY __attribute__((section(".bss.hash.memory"), aligned(128)))
#define HASH_BYTES_AT_ZERO 0 /* Reading address 0 traps. */

/* The build defines it for a SoC with BLAKE3. */
#ifndef HASH_TREE_LEVELS
#define HASH_TREE_LEVELS 0
#endif
