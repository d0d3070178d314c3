/* The device's own IP address. Its MAC address follows from that. Only with HAS_ETHERNET. */
#pragma once

#include <stdint.h>

uint32_t ethernet_address(void);
void ethernet_set_address(uint32_t address);
