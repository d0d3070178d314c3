/* Padding, for every family, at any bit length. */
#pragma once

#include "catalogue.h"
#include "scheduler/piece.h"

/* Pads the last piece of a message of `message_bits` in place. Returns its size in bytes. */
uint32_t padding_append(const struct algorithm *algorithm, const struct piece *tail,
                        uint64_t message_bits);
