// Handlers for operations on registers.
#include "cpu/engine/ops_alu.h"

#include "cpu/engine/kinds.h"

TEMPLATE void alu(Cpu *cpu, Op *op, Opcode opcode, By by, bool setflags)
{
    do_alu(cpu, op, inputs_of(cpu, op), opcode, by, setflags);
    dispatch(cpu, op + 1);
}

// clang-format off
#define EACH_OPERAND(X, opcode)                                                                    \
    X(opcode, LSL) X(opcode, LSR) X(opcode, ASR) X(opcode, ROR) X(opcode, REGISTER)                \
    X(opcode, IMMEDIATE) X(opcode, ROTATED)

#define EACH_ALU(X)                                                                                \
    EACH_OPERAND(X, AND) EACH_OPERAND(X, EOR) EACH_OPERAND(X, SUB) EACH_OPERAND(X, RSB)            \
    EACH_OPERAND(X, ADD) EACH_OPERAND(X, ADC) EACH_OPERAND(X, SBC) EACH_OPERAND(X, RSC)            \
    EACH_OPERAND(X, TST) EACH_OPERAND(X, TEQ) EACH_OPERAND(X, CMP) EACH_OPERAND(X, CMN)            \
    EACH_OPERAND(X, ORR) EACH_OPERAND(X, MOV) EACH_OPERAND(X, BIC) EACH_OPERAND(X, MVN)            \
    EACH_OPERAND(X, ORN)
// clang-format on

#define DEFINE(opcode, by)                                                                         \
    HANDLER(op_##opcode##_##by)                                                                    \
    {                                                                                              \
        alu(cpu, op, OP_##opcode, BY_##by, false);                                                 \
    }                                                                                              \
    HANDLER(op_##opcode##S_##by)                                                                   \
    {                                                                                              \
        alu(cpu, op, OP_##opcode, BY_##by, true);                                                  \
    }
EACH_ALU(DEFINE)
#undef DEFINE

static OpHandler *const alu_handlers[OP_ORN + 1][OPERANDS][2] = {
#define ENTRY(opcode, by) [OP_##opcode][BY_##by] = {op_##opcode##_##by, op_##opcode##S_##by},
    EACH_ALU(ENTRY)
#undef ENTRY
};

static By operand_kind(const Insn *insn)
{
    if (insn->operand == OPERAND_IMMEDIATE)
        return opcode_is_logical(insn->op) && (flags_written(insn) & FLAG_C) ? BY_ROTATED
                                                                             : BY_IMMEDIATE;
    return insn->shift_n == 0 ? BY_REGISTER : (By)insn->shift_t;
}

static OpHandler *const common_handlers[OP_ORN + 1][OPERANDS][2] = {
#define ENTRY(name, opcode, by, setflags) [opcode][by][setflags] = op_##name,
    EACH_ALU_KIND(ENTRY)
#undef ENTRY
};

// An operation, as its handler sees it.
typedef struct {
    Opcode opcode;
    By by;
    Op op;
} Operation;

static void simplify_flagless(Operation *it)
{
    Op *op = &it->op;
    if (it->by == BY_IMMEDIATE && it->opcode == OP_SUB) {
        it->opcode = OP_ADD;
        op->imm = -op->imm;
    } else if (it->by == BY_IMMEDIATE && (it->opcode == OP_AND || it->opcode == OP_BIC)) {
        uint32_t mask = it->opcode == OP_AND ? op->imm : ~op->imm;
        *it = (Operation){OP_MOV, BY_FIELD, {.d = op->d, .m = op->n, .imm = mask}};
    } else if (it->by == BY_REGISTER && it->opcode == OP_MOV) {
        *it = (Operation){OP_ADD, BY_IMMEDIATE, {.d = op->d, .n = op->m}};
    } else if (it->by == BY_LSL || it->by == BY_LSR || it->by == BY_ROR) {
        op->imm = shift_c(UINT32_MAX, (ShiftType)it->by, op->s, false).value;
        op->s = it->by == BY_LSL ? 32 - op->s : op->s;
        it->by = BY_FIELD;
    }
}

// A comparison's result goes to R[PC], which handlers do not use.
static void simplify_flag_setting(Operation *it)
{
    static const Opcode with_result[] = {
        [OP_TST] = OP_AND, [OP_TEQ] = OP_EOR, [OP_CMP] = OP_SUB, [OP_CMN] = OP_ADD};
    if (opcode_is_compare(it->opcode)) {
        it->opcode = with_result[it->opcode];
        it->op.d = PC;
    }
    // Adding sets the flags that subtracting the negation does, where that is another number.
    if (it->opcode == OP_ADD && it->by == BY_IMMEDIATE && it->op.imm != -it->op.imm) {
        it->opcode = OP_SUB;
        it->op.imm = -it->op.imm;
    }
}

// One of the kinds that can be fused, if one does the same.
static Op data_processing_op(const Insn *insn, bool setflags)
{
    By by = operand_kind(insn);
    Op op = {
        alu_handlers[insn->op][by][setflags], insn->d, insn->n, insn->m, insn->shift_n, insn->imm};
    Operation simpler = {insn->op, by, op};
    (setflags ? simplify_flag_setting : simplify_flagless)(&simpler);
    simpler.op.run = common_handlers[simpler.opcode][simpler.by][setflags];
    return simpler.op.run ? simpler.op : op;
}

#define SHIFT(name, type, setflags)                                                                \
    HANDLER(op_##name)                                                                             \
    {                                                                                              \
        go_on_if(cpu, op, do_shift_by_register(cpu, op, inputs_of(cpu, op), type, setflags));      \
    }
SHIFT(ROR, SHIFT_ROR, false)
SHIFT(RRX, SHIFT_RRX, false)
SHIFT(LSLS_BY, SHIFT_LSL, true)
SHIFT(LSRS_BY, SHIFT_LSR, true)
SHIFT(ASRS_BY, SHIFT_ASR, true)
SHIFT(RORS_BY, SHIFT_ROR, true)
SHIFT(RRXS, SHIFT_RRX, true)

// By ShiftType.
static OpHandler *const shift_handlers[][2] = {
    {op_LSL, op_LSLS_BY}, {op_LSR, op_LSRS_BY}, {op_ASR, op_ASRS_BY},
    {op_ROR, op_RORS_BY}, {op_RRX, op_RRXS},
};

TEMPLATE void result(Cpu *cpu, Op *op, uint32_t value)
{
    *reg(cpu, op->d) = value;
    dispatch(cpu, op + 1);
}

HANDLER(op_signed_field)
{
    result(cpu, op, sign_extend(*reg(cpu, op->m) >> op->s, op->imm));
}

HANDLER(op_insert_field)
{
    result(cpu, op, (*reg(cpu, op->d) & ~op->imm) | (*reg(cpu, op->m) << op->s & op->imm));
}

HANDLER(op_movt)
{
    result(cpu, op, pack_halves(*reg(cpu, op->d), op->imm));
}

HANDLER(op_clz)
{
    result(cpu, op, count_leading_zeros(*reg(cpu, op->m)));
}

HANDLER(op_rev)
{
    result(cpu, op, __builtin_bswap32(*reg(cpu, op->m)));
}

static Op field_op(uint8_t d, uint8_t source, uint8_t lsb, uint32_t bits, bool is_signed)
{
    if (is_signed)
        return (Op){op_signed_field, .d = d, .m = source, .s = lsb, .imm = bits};
    return (Op){op_FIELD, .d = d, .m = source, .s = lsb, .imm = ones(bits)};
}

static Op bits_op(const Insn *insn)
{
    uint32_t mask = ones(insn->width) << insn->lsb;
    switch (insn->op) {
    case OP_EXTEND:
        if (insn->accumulate || insn->shift_n + 8 * insn->width > 32)
            return (Op){.run = op_plain};
        return field_op(insn->d, insn->m, insn->shift_n, 8U * insn->width, insn->is_signed);
    case OP_BFX:
        return field_op(insn->d, insn->n, insn->lsb, insn->width, insn->is_signed);
    case OP_BFI:
        return (Op){op_insert_field, .d = insn->d, .m = insn->n, .s = insn->lsb, .imm = mask};
    case OP_BFC:
        return (Op){op_FIELD, .d = insn->d, .m = insn->d, .imm = ~mask};
    case OP_MOVT:
        return (Op){op_movt, .d = insn->d, .imm = insn->imm};
    default:
        return (Op){insn->op == OP_CLZ ? op_clz : op_rev, .d = insn->d, .m = insn->m};
    }
}

TEMPLATE uint32_t product(Cpu *cpu, const Op *op)
{
    return *reg(cpu, op->n) * *reg(cpu, op->m);
}

HANDLER(op_muls)
{
    write_nz(&cpu->state, product(cpu, op));
    result(cpu, op, product(cpu, op));
}

HANDLER(op_mla)
{
    result(cpu, op, *reg(cpu, op->s) + product(cpu, op));
}

HANDLER(op_mls)
{
    result(cpu, op, *reg(cpu, op->s) - product(cpu, op));
}

// `s` is the register for the high word.
TEMPLATE void multiply_long(Cpu *cpu, Op *op, bool is_signed, bool accumulate)
{
    uint32_t x = *reg(cpu, op->n);
    uint32_t y = *reg(cpu, op->m);
    uint64_t sum = is_signed ? (uint64_t)((int64_t)(int32_t)x * (int32_t)y) : (uint64_t)x * y;
    if (accumulate)
        sum += (uint64_t)*reg(cpu, op->s) << 32 | *reg(cpu, op->d);
    *reg(cpu, op->s) = (uint32_t)(sum >> 32);
    result(cpu, op, (uint32_t)sum);
}

// clang-format off
HANDLER(op_umull) { multiply_long(cpu, op, false, false); }
HANDLER(op_umlal) { multiply_long(cpu, op, false, true); }
HANDLER(op_smull) { multiply_long(cpu, op, true, false); }
HANDLER(op_smlal) { multiply_long(cpu, op, true, true); }
// clang-format on

static Op multiply_op(const Insn *insn, bool setflags)
{
    static OpHandler *const long_handlers[2][2] = {{op_umull, op_umlal}, {op_smull, op_smlal}};
    Op op = {op_plain, insn->d, insn->n, insn->m, insn->op == OP_MULL ? insn->d_hi : insn->a, 0};
    if (insn->op == OP_MULL && !setflags && insn->d != insn->d_hi)
        op.run = long_handlers[insn->is_signed][insn->accumulate];
    else if (insn->op == OP_MUL && !insn->accumulate)
        op.run = setflags ? op_muls : op_MUL;
    else if (insn->op == OP_MUL && !setflags)
        op.run = insn->subtract ? op_mls : op_mla;
    return op;
}

// `s` is set for a signed one.
HANDLER(op_divide)
{
    uint32_t x = *reg(cpu, op->n);
    uint32_t y = *reg(cpu, op->m);
    if (y == 0)
        return op_generic(cpu, op);
    result(cpu, op, op->s ? (uint32_t)((int64_t)(int32_t)x / (int32_t)y) : x / y);
}

Op alu_op(const Slot *slot)
{
    const Insn *insn = &slot->insn;
    bool setflags = slot_sets_live_flags(slot);
    switch (slot->form) {
    case FORM_CONSTANT:
        return (Op){op_MOVI, .d = insn->op == OP_LDR ? insn->t : insn->d, .imm = slot->constant};
    case FORM_ALU:
        return data_processing_op(insn, setflags);
    case FORM_SHIFT:
        return (Op){shift_handlers[insn->shift_t][setflags], insn->d, 0, insn->m, insn->s, 0};
    case FORM_BITS:
        return bits_op(insn);
    case FORM_DIVIDE:
        return (Op){op_divide, insn->d, insn->n, insn->m, insn->is_signed, 0};
    default:
        return multiply_op(insn, setflags);
    }
}
