// The kinds of op from which fused handlers are made. The host often mispredicts the jump between
// two handlers, and that costs more than several operations do. A kind serves every instruction
// that it can at no extra cost, so that fewer handlers cover the runs of ops that firmware has.
//
// After adding or changing a kind, empty runs.def and run scripts/choose-runs.
#pragma once

#include "cpu/engine/ops.h"

// clang-format off
// X(name, opcode, by, setflags)
#define EACH_ALU_KIND(X)                                                                           \
    X(MOVI, OP_MOV, BY_IMMEDIATE, false) X(ADDI, OP_ADD, BY_IMMEDIATE, false)                      \
    X(RSBI, OP_RSB, BY_IMMEDIATE, false) X(ADD, OP_ADD, BY_REGISTER, false)                        \
    X(SUB, OP_SUB, BY_REGISTER, false) X(ADC, OP_ADC, BY_REGISTER, false)                          \
    X(SBC, OP_SBC, BY_REGISTER, false) X(AND, OP_AND, BY_REGISTER, false)                          \
    X(ORR, OP_ORR, BY_REGISTER, false) X(EOR, OP_EOR, BY_REGISTER, false)                          \
    X(BIC, OP_BIC, BY_REGISTER, false) X(FIELD, OP_MOV, BY_FIELD, false)                           \
    X(ADD_FIELD, OP_ADD, BY_FIELD, false) X(ORR_FIELD, OP_ORR, BY_FIELD, false)                    \
    X(EOR_FIELD, OP_EOR, BY_FIELD, false) X(MOVSI, OP_MOV, BY_IMMEDIATE, true)                     \
    X(MOVS, OP_MOV, BY_REGISTER, true) X(LSLS, OP_MOV, BY_LSL, true) X(LSRS, OP_MOV, BY_LSR, true) \
    X(ANDSI, OP_AND, BY_IMMEDIATE, true) X(ANDS, OP_AND, BY_REGISTER, true)                        \
    X(ADDS, OP_ADD, BY_REGISTER, true) X(SUBS, OP_SUB, BY_REGISTER, true)                          \
    X(SUBSI, OP_SUB, BY_IMMEDIATE, true) X(RSBSI, OP_RSB, BY_IMMEDIATE, true)                      \
    X(ADCS, OP_ADC, BY_REGISTER, true) X(SBCS, OP_SBC, BY_REGISTER, true)                          \
    X(ORRS, OP_ORR, BY_REGISTER, true) X(EORS, OP_EOR, BY_REGISTER, true)                          \
    X(ASRI, OP_MOV, BY_ASR, false) X(ORRI, OP_ORR, BY_IMMEDIATE, false)                            \
    X(EORI, OP_EOR, BY_IMMEDIATE, false) X(ANDSI_CARRY, OP_AND, BY_ROTATED, true)

#define EACH_ADDRESSING(X, Y) X(Y, OFFSET) X(Y, INDEX) X(Y, PRE) X(Y, POST)
// X(name, body, size, is_signed, addressing)
#define TRANSFERS_AT(X, at)                                                                        \
    X(LDR_##at, do_load, 4, false, AT_##at) X(STR_##at, do_store, 4, false, AT_##at)               \
    X(LDRB_##at, do_load, 1, false, AT_##at) X(STRB_##at, do_store, 1, false, AT_##at)             \
    X(LDRH_##at, do_load, 2, false, AT_##at) X(STRH_##at, do_store, 2, false, AT_##at)             \
    X(LDRSB_##at, do_load, 1, true, AT_##at) X(LDRSH_##at, do_load, 2, true, AT_##at)              \
    X(LDRD_##at, do_load, 8, false, AT_##at) X(STRD_##at, do_store, 8, false, AT_##at)
#define EACH_TRANSFER_KIND(X) EACH_ADDRESSING(TRANSFERS_AT, X)

// Of the registers in a list; see pack_registers().
#define EACH_COUNT(X, Y)                                                                           \
    X(Y, 0) X(Y, 1) X(Y, 2) X(Y, 3) X(Y, 4) X(Y, 5) X(Y, 6) X(Y, 7) X(Y, 8) X(Y, 9) X(Y, 10)       \
    X(Y, 11) X(Y, 12) X(Y, 13) X(Y, 14) X(Y, 15)
// X(name, body)
#define MULTIPLES_OF(X, count)                                                                     \
    X(LDM_##count, do_load_multiple(cpu, op, count))                                               \
    X(STM_##count, do_store_multiple(cpu, op, count, false))                                       \
    X(PUSH_##count, do_store_multiple(cpu, op, count, true))
#define EACH_MULTIPLE_KIND(X) EACH_COUNT(MULTIPLES_OF, X)

#define FP_OPERATIONS(X, Y)                                                                        \
    X(Y, VADD) X(Y, VSUB) X(Y, VMUL) X(Y, VNMUL) X(Y, VDIV) X(Y, VMLA) X(Y, VFMA) X(Y, VFMS)       \
    X(Y, VFNMS) X(Y, VMOV) X(Y, VABS) X(Y, VNEG) X(Y, VCMP)
// X(name, opcode, format)
#define IN_BOTH_FORMATS(X, name) X(name, OP_##name, FP_SINGLE) X(name##_F64, OP_##name, FP_DOUBLE)
#define EACH_FP_KIND(X) FP_OPERATIONS(IN_BOTH_FORMATS, X)

#define EACH_CONDITION(X, Y)                                                                       \
    X(Y, EQ) X(Y, NE) X(Y, CS) X(Y, CC) X(Y, MI) X(Y, PL) X(Y, VS) X(Y, VC) X(Y, HI) X(Y, LS)      \
    X(Y, GE) X(Y, LT) X(Y, GT) X(Y, LE)
// X(name, cond)
#define SELECT_ON(X, cond) X(SELECT_##cond, COND_##cond)
#define BRANCH_ON(X, cond) X(B_##cond, COND_##cond)
#define EACH_SELECT_KIND(X) EACH_CONDITION(SELECT_ON, X)
#define EACH_BRANCH_KIND(X) EACH_CONDITION(BRANCH_ON, X)

// X(name, unused): those of ops_call.c.
#define POP_RETURN_OF(X, count) X(POP_RETURN_##count, 0)
#define EACH_CALL_KIND(X)                                                                          \
    X(CALL, 0) X(TAIL_CALL, 0) X(INDIRECT_CALL, 0) X(RETURN, 0) EACH_COUNT(POP_RETURN_OF, X)

// Those that go on with the next op, those that may leave the block, and those that always do.
#define EACH_STEP_KIND(X)                                                                          \
    EACH_ALU_KIND(X) EACH_TRANSFER_KIND(X) EACH_MULTIPLE_KIND(X) EACH_FP_KIND(X)                   \
    EACH_SELECT_KIND(X) X(LSL, 0) X(LSR, 0) X(MUL, 0) X(ADJUST_SP, 0) X(VLDR, 0) X(VSTR, 0)        \
    X(VLDR_F64, 0) X(VSTR_F64, 0) X(ASR, 0)
#define EACH_FORK_KIND(X) X(CBZ, 0) X(CBNZ, 0) EACH_BRANCH_KIND(X)
#define EACH_EXIT_KIND(X) X(B, 0) EACH_CALL_KIND(X)
#define EACH_KIND(X) EACH_STEP_KIND(X) EACH_FORK_KIND(X) EACH_EXIT_KIND(X)

#define DECLARE(name, ...) OpHandler op_##name;
EACH_KIND(DECLARE)
#undef DECLARE

#define NUMBER(name, ...) KIND_##name,
typedef enum { KIND_NONE, EACH_KIND(NUMBER) KINDS } Kind;
#undef NUMBER
// clang-format on

// Whether it is one of EACH_FORK_KIND.
static inline bool kind_forks(Kind kind)
{
    return kind >= KIND_CBZ && kind < KIND_B;
}

// How far on the next op of a run is: a fork's Exit lies in between.
static inline uint32_t kind_room(Kind kind)
{
    return kind_forks(kind) ? 1 + EXIT_OPS : 1;
}

enum { LONGEST_RUN = 8 };

// For each op of a run but the first, from the right, three octal digits for `d`, `n` and `m`. A
// digit is how many ops back that input was worked out, or 0 to read it from its register. The
// host takes some 8 cycles to read back what it has just stored, so the handler keeps it at hand.
typedef uint64_t Forwards;

enum { FORWARD_BITS = 9 }; // for an op

typedef struct {
    uint8_t kinds[LONGEST_RUN]; // KIND_NONE after the last
    Forwards forwards;
    OpHandler *run;
} Run;

// Each kind by itself, and those of runs.def. Ends with one whose `run` is NULL.
extern const Run fused_runs[];
