// Handlers for loads, stores and changes of SP. `d` is the register that is moved.
#include "cpu/engine/ops_memory.h"

#include "cpu/engine/kinds.h"

// By half the width.
typedef struct {
    OpHandler *load[3], *load_signed[3], *store[3], *load_pair, *store_pair;
} Transfers;

static const Transfers transfers[ADDRESSINGS] = {
#define ENTRY(unused, at)                                                                          \
    [AT_##at] = {{op_LDRB_##at, op_LDRH_##at, op_LDR_##at},                                        \
                 {op_LDRSB_##at, op_LDRSH_##at, op_LDR_##at},                                      \
                 {op_STRB_##at, op_STRH_##at, op_STR_##at},                                        \
                 op_LDRD_##at,                                                                     \
                 op_STRD_##at},
    EACH_ADDRESSING(ENTRY, )
#undef ENTRY
};

static Op transfer_op(const Slot *slot)
{
    const Insn *insn = &slot->insn;
    const Transfers *handlers = &transfers[addressing_of(insn)];
    Op op = {NULL, insn->t, insn->n, insn->m, insn->shift_n, signed_offset(insn)};
    if (slot->form == FORM_LOAD) {
        op.run = (insn->is_signed ? handlers->load_signed : handlers->load)[insn->width / 2];
    } else if (slot->form == FORM_STORE) {
        op.run = handlers->store[insn->width / 2];
    } else {
        op.run = slot->form == FORM_LOAD_PAIR ? handlers->load_pair : handlers->store_pair;
        op.m = insn->t2;
    }
    return op;
}

// `m` and `s` are the Span's offset and writeback, and `d` its words.
TEMPLATE void load_multiple(Cpu *cpu, Op *op, uint32_t count)
{
    uint32_t base = *reg(cpu, op->n);
    uint32_t bytes = 4 * (count ? count : op->d);
    const uint8_t *host = page_lookup(&cpu->space.read, base + (int8_t)op->m, bytes, 4);
    if (host == NULL)
        return op_generic(cpu, op);
    *reg(cpu, op->n) = base + (int8_t)op->s;
    if (count == 0) {
        load_list(cpu, host, op->imm);
    } else {
        load_run(cpu, op, host, count - 1);
        *reg(cpu, (uint8_t)(op->imm >> 8)) = host_load(host + bytes - 4, 4);
    }
    dispatch(cpu, op + 1);
}

TEMPLATE void store_multiple(Cpu *cpu, Op *op, uint32_t count, bool lowers_sp)
{
    uint32_t *base = reg(cpu, lowers_sp ? SP : op->n);
    uint32_t new_base = *base + (int8_t)op->s;
    uint32_t bytes = 4 * (count ? count : op->d);
    uint8_t *host = page_lookup(&cpu->space.write, *base + (int8_t)op->m, bytes, 4);
    if (host == NULL || (lowers_sp && new_base < cpu->shadow.sp_alarm))
        return op_generic(cpu, op);
    if (count == 0) {
        for (uint32_t list = op->imm; list; list &= list - 1, host += 4)
            host_store(host, 4, cpu->state.r[__builtin_ctz(list)]);
    } else {
        store_run(cpu, op, host, count - 1);
        host_store(host + bytes - 4, 4, *reg(cpu, (uint8_t)(op->imm >> 8)));
    }
    *base = new_base;
    if (lowers_sp)
        frame_note_sp(cpu->shadow.frame, new_base);
    dispatch(cpu, op + 1);
}

#define DEFINE(count)                                                                              \
    HANDLER(op_ldm_##count)                                                                        \
    {                                                                                              \
        load_multiple(cpu, op, count);                                                             \
    }                                                                                              \
    HANDLER(op_stm_##count)                                                                        \
    {                                                                                              \
        store_multiple(cpu, op, count, false);                                                     \
    }                                                                                              \
    HANDLER(op_push_##count)                                                                       \
    {                                                                                              \
        store_multiple(cpu, op, count, true);                                                      \
    }
EACH_COUNT(DEFINE)
#undef DEFINE

static Op multiple_op(const Slot *slot)
{
    static const struct {
        OpHandler *load, *store, *push;
    } handlers[] = {
#define ENTRY(count) [count] = {op_ldm_##count, op_stm_##count, op_push_##count},
        EACH_COUNT(ENTRY)
#undef ENTRY
    };
    Span span = insn_span(&slot->insn);
    Op op = {NULL, (uint8_t)span.words, slot->insn.n, (uint8_t)span.offset, (uint8_t)span.writeback,
             0};
    uint32_t count = pack_registers(span, &op);
    bool pushes = slot->insn.n == SP && (int32_t)span.writeback < 0;
    op.run = slot->form == FORM_LOAD_MULTIPLE ? handlers[count].load
             : pushes                         ? handlers[count].push
                                              : handlers[count].store;
    return op;
}

// An epilogue that restores SP from the frame pointer.
HANDLER(op_raise_sp)
{
    uint32_t sp = *reg(cpu, op->m) + op->imm;
    if (sp < *reg(cpu, SP) || sp > cpu->shadow.frame->entry_sp || sp % 4 != 0 ||
        sp < cpu->shadow.sp_alarm)
        return op_generic(cpu, op);
    *reg(cpu, SP) = sp;
    dispatch(cpu, op + 1);
}

Op memory_op(const Slot *slot)
{
    switch (slot->form) {
    case FORM_ADJUST_SP:
        return (Op){op_ADJUST_SP, .imm = slot->constant};
    case FORM_RAISE_SP:
        return (Op){op_raise_sp, .m = raise_sp_source(&slot->insn), .imm = slot->constant};
    case FORM_LOAD_MULTIPLE:
    case FORM_STORE_MULTIPLE:
        return multiple_op(slot);
    default:
        return transfer_op(slot);
    }
}
