// The handlers for each kind of op, and for the runs of them in runs.def.
#include "cpu/engine/kinds.h"
#include "cpu/engine/ops_alu.h"
#include "cpu/engine/ops_exit.h"
#include "cpu/engine/ops_fp.h"
#include "cpu/engine/ops_memory.h"

// So many handlers, each with its own copy of the sanitizers' checks, take minutes to compile.
#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#define PART G_NO_INLINE static
#else
#define PART TEMPLATE
#endif

// clang-format off
// A step gives false, with nothing changed, if the op needs its slow path. end_KIND() ends a handler.
#define STEP(name, body)                                                                           \
    PART bool do_##name(Cpu *cpu, const Op *op) { return body; }                                   \
    TEMPLATE void end_##name(Cpu *cpu, Op *op) { go_on_if(cpu, op, do_##name(cpu, op)); }          \
    void op_##name(Cpu *cpu, Op *op) { end_##name(cpu, op); }
#define JUMP(name, taken)                                                                          \
    PART void end_##name(Cpu *cpu, Op *op) { jump_if(cpu, op, taken); }                            \
    void op_##name(Cpu *cpu, Op *op) { end_##name(cpu, op); }

#define ALU(name, opcode, by, setflags) STEP(name, do_alu(cpu, op, opcode, by, setflags))
#define TRANSFER(name, body, size, is_signed, at) STEP(name, body(cpu, op, size, is_signed, at))
#define FP(name, opcode, format) STEP(name, do_fp(cpu, op, opcode, format))
#define SELECT(name, cond) STEP(name, do_select(cpu, op, condition_holds(&cpu->state, cond)))
#define BRANCH(name, cond) JUMP(name, condition_holds(&cpu->state, cond))
EACH_ALU_KIND(ALU)
EACH_TRANSFER_KIND(TRANSFER)
EACH_MULTIPLE_KIND(STEP)
EACH_FP_KIND(FP)
EACH_SELECT_KIND(SELECT)
EACH_BRANCH_KIND(BRANCH)
STEP(LSL, do_shift_by_register(cpu, op, SHIFT_LSL, false))
STEP(LSR, do_shift_by_register(cpu, op, SHIFT_LSR, false))
STEP(ASR, do_shift_by_register(cpu, op, SHIFT_ASR, false))
STEP(MUL, do_multiply(cpu, op))
STEP(ADJUST_SP, do_adjust_sp(cpu, op))
STEP(VLDR, do_fp_transfer(cpu, op, true, 1, false))
STEP(VSTR, do_fp_transfer(cpu, op, false, 1, false))
STEP(VLDR_F64, do_fp_transfer(cpu, op, true, 2, false))
STEP(VSTR_F64, do_fp_transfer(cpu, op, false, 2, false))
JUMP(CBZ, *reg(cpu, op->n) == 0)
JUMP(CBNZ, *reg(cpu, op->n) != 0)

// These are too long to copy, and a direct jump to them is always predicted.
#define GO_TO(name, unused)                                                                        \
    G_GNUC_UNUSED TEMPLATE void end_##name(Cpu *cpu, Op *op) { op_##name(cpu, op); }
EACH_CALL_KIND(GO_TO)

// EACH_n(X, LAST, 0, kinds...) gives X(kind, place) for n kinds, but LAST for the last.
#define EACH_1(X, LAST, i, kind) LAST(kind, i)
#define EACH_2(X, LAST, i, kind, ...) X(kind, i) EACH_1(X, LAST, (i) + 1, __VA_ARGS__)
#define EACH_3(X, LAST, i, kind, ...) X(kind, i) EACH_2(X, LAST, (i) + 1, __VA_ARGS__)
#define EACH_4(X, LAST, i, kind, ...) X(kind, i) EACH_3(X, LAST, (i) + 1, __VA_ARGS__)
#define EACH_5(X, LAST, i, kind, ...) X(kind, i) EACH_4(X, LAST, (i) + 1, __VA_ARGS__)
#define EACH_6(X, LAST, i, kind, ...) X(kind, i) EACH_5(X, LAST, (i) + 1, __VA_ARGS__)
#define EACH_7(X, LAST, i, kind, ...) X(kind, i) EACH_6(X, LAST, (i) + 1, __VA_ARGS__)
#define EACH_8(X, LAST, i, kind, ...) X(kind, i) EACH_7(X, LAST, (i) + 1, __VA_ARGS__)

// A run's handler is named after its line of runs.def.
#define RUN_HANDLER G_PASTE(op_run_, __LINE__)

#define DO(kind, i) if (G_UNLIKELY(!do_##kind(cpu, op + (i)))) return op_missed(cpu, op + (i));
#define END(kind, i) end_##kind(cpu, op + (i));
#define RUN(length, ...) HANDLER(RUN_HANDLER) { EACH_##length(DO, END, 0, __VA_ARGS__) }
#include "cpu/engine/runs.def"
#undef RUN

#define NUMBER(kind, i) KIND_##kind,
#define SINGLE(kind, ...) {{KIND_##kind}, op_##kind},
#define RUN(length, ...) {{EACH_##length(NUMBER, NUMBER, 0, __VA_ARGS__)}, RUN_HANDLER},
const Run fused_runs[] = {
    EACH_KIND(SINGLE)
#include "cpu/engine/runs.def"
    {.run = NULL},
};
// clang-format on
