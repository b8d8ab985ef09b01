// Reads and writes of the interrupt masks.
#include "cpu/native/x86_64/compiler.h"
#include "cpu/system/m/masks.h"

void compile_mask(Compiler *c)
{
    CodeSection *out = c->out;
    const Insn *insn = &c->slot->insn;
    MaskCopy copy = m_mask_copy(c->cpu, insn);
    Rm mask = at(CPU, copy.offset);
    x86_alu_imm(out, CMP, BYTE, CPU_FIELD(state.privileged), 0);
    slow_if(c, CC_E);
    if (c->slot->form == FORM_READ_MASK)
        return move_word(c, guest(insn->d), mask);

    x86_alu_imm(out, CMP, DWORD, CPU_FIELD(state.system.m.due), 0);
    slow_if(c, CC_NE);
    if (copy.bits == 0)
        return x86_mov_imm(out, DWORD, mask, copy.ones);
    x86_mov(out, DWORD, in(RAX), guest(insn->m));
    x86_alu_imm(out, AND, DWORD, in(RAX), copy.bits);
    x86_mov(out, DWORD, mask, in(RAX));
}
