/* From reset to main. A trap starts again from here, which the host sees as a reset. */

    .section .text.start, "ax"
    .option arch, +zicsr
    .global _start
_start:
    .option push
    .option norelax
    la   gp, __global_pointer$
    .option pop
    la   t0, _start
    csrw mtvec, t0
    la   sp, stack_top
    la   t0, bss_start
    la   t1, bss_end
1:  sw   zero, 0(t0)
    addi t0, t0, 4
    bltu t0, t1, 1b
    j    main
