/* Access to the registers that the SoC's build lists in csr.h. For drivers only. */
#pragma once

#include <stdint.h>

#include "csr.h"

#define REGISTER(name) (*(volatile uint32_t *)CSR_##name##_ADDR)

/* A 64-bit register keeps its high half first. */
#define REGISTER_HIGH(name) REGISTER(name)
#define REGISTER_LOW(name) (((volatile uint32_t *)CSR_##name##_ADDR)[1])

#define FIELD(name, value) ((uint32_t)(value) << CSR_##name##_OFFSET)
#define FIELD_OF(name, word) ((word) >> CSR_##name##_OFFSET & ((1u << CSR_##name##_SIZE) - 1))
