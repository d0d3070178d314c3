/* Gathers the variables that a power cut clears. The firmware has none that start as non-zero. */
SECTIONS {
    .state (NOLOAD) : ALIGN(8) {
        state_start = .;
        device?*.o(SORT(.bss*) COMMON)
        . = ALIGN(8);
        state_end = .;
    }
} INSERT AFTER .bss;
