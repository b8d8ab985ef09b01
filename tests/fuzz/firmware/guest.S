// Calls the code in a gap, which guest.c fills, again and again. A fault skips its instruction.
// It assembles for ARMv6-M and for ARMv4T, and so runs on every core.
    .syntax unified

    .equ START_IN_RAM, 1                // the bits of Settings.start
    .equ START_WITH_TICKS, 2            // M-profile
    .equ START_ON_PROCESS_STACK, 4      // M-profile
    .equ START_IN_THUMB, 2              // classic
    .equ START_WITH_VFP, 4              // classic
    .equ START_ALL_OVER, 64             // each call goes this many bytes further into the code

    .equ GAP_SIZE, 1024
    .equ DATA, RAM + 0x800              // the gap's copy is at RAM
    .equ STACK_TOP, RAM + 0x2000

    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm

    // Gives r1 the code's address, in flash or copied to RAM. r4 holds Settings.start.
    .macro place_code
    ldr r1, =settings + 4
    movs r0, #START_IN_RAM
    tst r4, r0
    beq 2f
    ldr r0, =RAM
    ldr r2, =RAM + GAP_SIZE
1:  ldmia r1!, {r3, r5, r6, r7}
    stmia r0!, {r3, r5, r6, r7}
    cmp r0, r2
    bne 1b
    ldr r1, =RAM
2:
    .endm

    // The code's address in r1, an offset, and its step are kept above the stack.
    .macro prepare_calls
    ldr r0, =STACK_TOP
    movs r2, #0
    movs r3, #START_ALL_OVER
    ands r3, r4
    stmia r0!, {r1-r3}
    .endm

    .macro next_call_to_ip
    ldr r0, =STACK_TOP
    ldmia r0!, {r1-r3}
    adds r1, r2
    mov ip, r1
    adds r2, r3
    lsls r2, #22                        // modulo GAP_SIZE
    lsrs r2, #22
    subs r0, #8
    str r2, [r0]
    .endm

    .macro store address, value
    ldr r0, =\address
    ldr r1, =\value
    str r1, [r0]
    .endm

    .macro useful_registers
    movs r0, #1
    ldr r1, =DATA
    movs r2, #4
    ldr r3, =part1
    ldr r4, =0x40000000
    ldr r5, =SYSTEM
    ldr r6, =RAM
    ldr r7, =DATA + 0x100
    .endm

    .section .vectors, "ax"

#if __ARM_ARCH_PROFILE == 'M'
    .equ RAM, 0x20000000
    .equ SYSTEM, 0xE000ED00
    .thumb
    .word STACK_TOP, Reset_Handler, part3, fault, fault, fault, fault, 0, 0, 0, 0
    .word part3, 0, 0, part2, part3, part3, part2

function Reset_Handler
    store 0xE000ED88, 0xF00000          // CPACR
    store 0xE000E100, 3                 // two interrupts
    ldr r0, =settings
    ldrb r4, [r0, #2]
    lsrs r0, r4, #2                     // START_WITH_TICKS
    bcc 1f
    store 0xE000E014, 300
    store 0xE000E010, 7
1:  lsrs r0, r4, #3                     // START_ON_PROCESS_STACK
    bcc 1f
    ldr r0, =STACK_TOP - 0x800
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
1:  place_code
    adds r1, #1
    prepare_calls
function again
    next_call_to_ip
    useful_registers
    blx ip
    b again

function fault
    mov r1, lr
    mrs r0, msp
    lsls r1, #29
    bpl 1f
    mrs r0, psp
1:  ldr r1, [r0, #24]
    lsls r2, r1, #3
    lsrs r2, #15
    beq 2f
    ldr r1, =again - 3                  // it had left the code
2:  adds r1, #2
    str r1, [r0, #24]
    ldr r1, [r0, #28]
    ldr r2, =0x0600FC00                 // out of any IT block, and in Thumb state
    bics r1, r2
    ldr r2, =0x01000000
    orrs r1, r2
    str r1, [r0, #28]
    bx lr

    .macro fill_part
    .rept 64
    bx lr
    .endr
    .endm

#else
    .equ RAM, 0x10000
    .equ SYSTEM, 0x10140000
    .arm
function Reset_Handler
    b start
    b undefined
    movs pc, lr
    b again
    subs pc, lr, #4
    b again
    b interrupt
    subs pc, lr, #4

    .macro stack mode, depth
    msr cpsr_c, #0xC0 + \mode
    ldr sp, =STACK_TOP - \depth
    .endm

function start
    stack 0x11, 0
    stack 0x12, 0x100
    stack 0x17, 0x300
    stack 0x1B, 0x400
    stack 0x13, 0x500
    ldr r0, =settings
    ldrb r4, [r0, #2]
    tst r4, #START_WITH_VFP
    mov r0, #0xF00000
    mcrne p15, 0, r0, c1, c0, 2         // CPACR
    mov r0, #0x40000000
    mcrne p10, 7, r0, c8, c0, 0         // FPEXC
    place_code
    tst r4, #START_IN_THUMB
    addne r1, #1
    prepare_calls
function again
    msr cpsr_c, #0x1F
    ldr sp, =STACK_TOP - 0x800
    next_call_to_ip
    useful_registers
    mov lr, pc
    bx ip
    b again

function undefined
    movs pc, lr

function interrupt
    sub lr, #4
    push {r0-r3, ip, lr}
    bl part3
    ldm sp!, {r0-r3, ip, pc}^

    .macro fill_part
    .rept 32
    .word 0xE12FFF1E                    // bx lr
    .endr
    .endm
#endif

    .ltorg
function __gnu_mcount_nc
    b .

    .org 0x200 - 12                     // so that the code is at 0x200
    .asciz "the gap"
settings:
    .word 0
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
function part\number
    fill_part
    .size part\number, . - part\number
    .endr

    .bss
    .type variable, %object
    .space 0x800
variable:
    .space 0x100
    .size variable, 0x100
    .space 0x1800
