#include "ethernet.h"

#include "config.h"
#include "registers.h"

#if HAS_ETHERNET

uint32_t ethernet_address(void) {
    return REGISTER(SWITCH_ADDRESS);
}

void ethernet_set_address(uint32_t address) {
    REGISTER(SWITCH_ADDRESS) = address;
}

#endif
