// A kernel marks PendSV active and returns into it through a frame of its own, so that no entry is
// seen. An interrupt is then tail-chained to its end. The stack holds two frames at the most.
// Targets: m4f
#include "case.inc"

#define SHCSR 0xE000ED24

function round
    push {r4, lr}
    store 1, NVIC_ISER
    svc 0
    pop {r4, pc}
end round

function svc_handler
    store 1<<10|1<<7, SHCSR
    sub sp, #32
    ldr r0, =.Ldeferred
    str r0, [sp, #24]
    ldr r0, =1 << 24 | 14
    str r0, [sp, #28]
    ldr r0, =0xFFFFFFF1
    bx r0
end svc_handler

.Ldeferred:
function deferred
    store 1, NVIC_ISPR
    ldr r0, =0xFFFFFFF9
    bx r0
end deferred

function irq0_handler
    bx lr
end irq0_handler

expect "run", tasks 1, stacks 1
expect "exception 16", calls N, returns N
expect "round", returns N
expect "stack 0", peak 8+32+32
