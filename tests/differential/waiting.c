#include "tests/differential/waiting.h"

#include "tests/differential/operands.h"
#include "tests/differential/program.h"

// A round with one of these cannot be skipped, though its registers repeat.
static void emit_effect(Writer *writer)
{
    switch (below(writer->rand, 4)) {
    case 0:
        emit(writer, "ldr r0, [r7, #4]; adds r0, #1; str r0, [r7, #4]");
        break;
    case 1:
        emit(writer, "ldr r0, =%#x; ldr r0, [r0]", DEVICE_BASE + 4);
        break;
    case 2:
        emit(writer, "push {lr}; bl f%u", SLOT_MCOUNT);
        break;
    default: // perhaps watched
        emit(writer, "ldr r0, [r7, #16]");
    }
    emit(writer, "movs r0, #0; cmp r0, #0");
}

static void emit_idleness(Writer *writer)
{
    switch (below(writer->rand, 5)) {
    case 0:
        emit(writer, "ldr r0, [r7]; lsls r0, #1; bcs 1f; movs r1, #1; 1:");
        break;
    case 1: // changes memory, and changes it back
        emit(writer, "movs r0, #1; str r0, [r7, #8]; movs r0, #0; str r0, [r7, #8]");
        break;
    case 2:
        emit(writer, core_has(writer->core, FEATURE_V6) ? "cpsid i; cpsie i" : "nop");
        break;
    case 3:
        emit(writer, "movs r0, #3; 1: subs r0, #1; bne 1b");
        break;
    default: // calls itself once, unless it is already within such a call
        emit(writer, "cmp r4, #7; beq 1f; movs r4, #7; bl f%u; movs r4, #0; 1:",
             writer->slot == SLOT_MAIN ? SLOT_COUNT - 1U : writer->slot);
    }
}

static uint32_t some_callee(const Writer *writer)
{
    uint32_t first = MAX(writer->slot + 1, SLOT_COUNT - 4U);
    return first + below(writer->rand, SLOT_COUNT - first);
}

static void emit_tail_call(Writer *writer, uint32_t callee)
{
    emit(writer, is_thumb1(writer) ? "ldr r3, =f%u; bx r3" : "b f%u", callee);
}

static void emit_body(Writer *writer)
{
    for (uint32_t i = 1 + below(writer->rand, 2); i > 0; i--) {
        if (one_in(writer->rand, 12))
            emit_effect(writer);
        else if (writer->slot < SLOT_COUNT - 1 && one_in(writer->rand, 2))
            emit(writer, "bl f%u", some_callee(writer));
        else
            emit_idleness(writer);
    }
}

void emit_waiting_function(Writer *writer)
{
    if (writer->slot == SLOT_MAIN) {
        emit(writer, "2: ldr r7, =DATA");
        emit_body(writer);
        emit(writer, "b 2b");
        return;
    }
    emit(writer, "push {r5, lr}");
    emit_body(writer);
    emit(writer, "pop {r5}; pop {r3}; mov lr, r3");
    if (writer->slot == SLOT_COUNT - 1 && one_in(writer->rand, 4)) {
        // Once round a loop of tail calls.
        emit(writer, "cmp r6, #9; beq 1f; movs r6, #9");
        emit_tail_call(writer, SLOT_COUNT - 2);
        emit(writer, "1: movs r6, #0");
    }
    if (writer->slot < SLOT_COUNT - 1 && one_in(writer->rand, 3))
        emit_tail_call(writer, some_callee(writer));
    else
        emit(writer, "bx lr");
}
