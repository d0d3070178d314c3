/* The stack is at the bottom of SRAM, so that it overflows into a trap and not into variables.
 * soc/program/ checks the sizes, and defines hash_stack_bytes. */
INCLUDE regions.ld
ENTRY(_start)

SECTIONS {
    .text ORIGIN(rom) : {
        KEEP(*(.reset))
        . = MAX(., unreadable_bytes);
        *(.rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(4);
        __preinit_array_start = .; KEEP(*(.preinit_array)) __preinit_array_end = .;
        __init_array_start = .; KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array)) __init_array_end = .;
        __fini_array_start = .; KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array)) __fini_array_end = .;
        *(.text .text.*)
        . = ALIGN(16);
        hash_data_image = .;
    }

    buffer_memory = ORIGIN(buffer);
    hash_stack_bottom = ORIGIN(sram);
    hash_stack_top = ORIGIN(sram) + hash_stack_bytes;

    /* Before .bss, whose pattern would match it too. */
    .hash_memory ORIGIN(buffer) (NOLOAD) : {
        *(.bss.hash.memory)
        . = ALIGN(4);
        hash_memory_end = .;
    }

    .data hash_stack_top : AT(hash_data_image) {
        hash_data_start = .;
        *(.data .data.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
        . = ALIGN(16);
    }
    /* picolibc keeps errno and the like in thread-local storage. */
    .tdata : AT(hash_data_image + (ADDR(.tdata) - hash_data_start)) {
        hash_tls_start = .;
        *(.tdata .tdata.*)
        . = ALIGN(4);
    }
    hash_data_end = .;
    .tbss (NOLOAD) : { *(.tbss .tbss.* .tcommon) }
    .bss (NOLOAD) : {
        . += SIZEOF(.tbss);
        *(.sbss .sbss.*)
        *(.bss .bss.* COMMON)
        . = ALIGN(16);
        hash_bss_end = .;
        *(.noinit)
        . = ALIGN(16);
        __heap_start = .;
    }
    __heap_end = ORIGIN(sram) + LENGTH(sram);

    /DISCARD/ : { *(.eh_frame .note.*) }
}
