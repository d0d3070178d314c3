/* From reset to a program's main, and from a trap to its report. */

#include "csr.h"

/* Only a reset comes to address 0 so early. Any later arrival is a call through a null pointer. */
#define CYCLES_AFTER_RESET 256
#define INSTRUCTION_ACCESS_FAULT 1

    .section .reset, "ax"
    .option arch, +zicsr
    .global _start, program_restart, hash_trapped
_start:
    li   t0, CSR_SYSTEM_CYCLES_ADDR
    lw   t1, 4(t0)
    lw   t2, 0(t0)
    sltiu t1, t1, CYCLES_AFTER_RESET
    bgtu t1, t2, program_restart
    li   a0, INSTRUCTION_ACCESS_FAULT
    li   a1, 0
    j    hash_trapped

program_restart:
    .option push
    .option norelax
    la   gp, __global_pointer$
    .option pop
    la   t0, trap
    csrw mtvec, t0
    la   sp, hash_stack_top
    la   tp, hash_tls_start

    la   t0, hash_data_start
    la   t1, hash_data_end
    la   t2, hash_data_image
    j    2f
1:  lw   t3, 0(t2)
    addi t2, t2, 4
    sw   t3, 0(t0)
    addi t0, t0, 4
2:  bltu t0, t1, 1b
    la   t1, hash_bss_end
3:  sw   zero, 0(t0)
    addi t0, t0, 4
    bltu t0, t1, 3b

    call hash_start_up
    call __libc_init_array
    lw   a0, hash_argument_count
    la   a1, hash_arguments
    call main
    tail exit

trap:
    csrr a0, mcause
    csrr a1, mepc
    csrr a2, mtval
/* `hashsoc run` stops counting cycles and stack here. */
hash_trapped:
    mv   a3, ra
    mv   a4, sp
    la   sp, hash_stack_top
    tail hash_report_trap
