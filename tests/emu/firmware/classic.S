// A classic core's vectors in their three usual forms. It adds up in r4 the handlers that ran, and
// exits with that. IRQ takes its address from a PL190 at the top of memory, as on an LPC2000.
    .arm
    .global _start
_start:
    b       reset
    b       undefined
    ldr     pc, =supervisor
    b       .
    b       .
    .word   0
    ldr     pc, [pc, #-0xff0]
    b       .

reset:
    mov     r4, #0
    .inst   0xe7f000f0
    svc     1
    ldr     r0, =0xfffff000
    adr     r1, interrupt
    str     r1, [r0, #0x34]     // the default vector
    mov     r1, #1
    str     r1, [r0, #0x10]     // enable line 0
    str     r1, [r0, #0x18]     // and raise it
    msr     cpsr_c, #0x53
    b       .

    .type   undefined, %function
undefined:
    add     r4, r4, #1
    movs    pc, lr

    .type   supervisor, %function
supervisor:
    add     r4, r4, #2
    movs    pc, lr

    .type   interrupt, %function
interrupt:
    add     r4, r4, #4
    adr     r1, exit_block
    str     r4, [r1, #4]
    mov     r0, #0x20
    svc     0x123456
exit_block:
    .word   0x20026, 0
