// Handlers that read and write the interrupt masks. `imm` is the mask's offset within the Cpu.
#include "cpu/engine/ops.h"
#include "cpu/system/m/masks.h"

TEMPLATE uint32_t *mask_of(Cpu *cpu, const Op *op)
{
    return &G_STRUCT_MEMBER(uint32_t, cpu, op->imm);
}

HANDLER(op_read_mask)
{
    if (!cpu->state.privileged)
        return op_generic(cpu, op);
    *reg(cpu, op->d) = *mask_of(cpu, op);
    dispatch(cpu, op + 1);
}

// `n` and `s` are the MaskCopy's bits and ones.
HANDLER(op_write_mask)
{
    if (!cpu->state.privileged || cpu->state.system.m.due != 0)
        return op_generic(cpu, op);
    *mask_of(cpu, op) = (*reg(cpu, op->m) & op->n) | op->s;
    dispatch(cpu, op + 1);
}

Op mask_op(const Cpu *cpu, const Slot *slot)
{
    MaskCopy copy = m_mask_copy(cpu, &slot->insn);
    if (slot->form == FORM_READ_MASK)
        return (Op){op_read_mask, .d = slot->insn.d, .imm = copy.offset};
    return (Op){op_write_mask, .n = (uint8_t)copy.bits, .m = copy.bits ? slot->insn.m : 0,
                .s = (uint8_t)copy.ones, .imm = copy.offset};
}
