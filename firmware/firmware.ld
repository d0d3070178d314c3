/* The regions come from the SoC. */
INCLUDE regions.ld
ENTRY(_start)

buffer_memory = ORIGIN(buffer);
stack_top = ORIGIN(sram) + LENGTH(sram);

SECTIONS {
    .text : {
        KEEP(*(.text.start))
        . = MAX(., unreadable_bytes);
        /* First, so that the engines' tables keep their place in the data cache as code grows. */
        *(.rodata .rodata.* .srodata .srodata.*)
        *(.text .text.*)
    } > rom
    .data : { *(.data .data.* .sdata .sdata.*) } > sram
    .bss : {
        bss_start = .;
        __global_pointer$ = . + 0x800;
        *(.sbss .sbss.*)
        *(SORT(.bss.hot.*))
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    } > sram
    /DISCARD/ : { *(.eh_frame) }
}

ASSERT(SIZEOF(.data) == 0, "variables must start as zero: nothing copies .data")
ASSERT(stack_top - bss_end >= 2048, "too little room for the stack")
