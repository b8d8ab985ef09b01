// The special-purpose registers, and the summaries of them that the engines rely on.
#pragma once

#include "cpu/system/m/nvic.h"

// The values of SYSm in MRS and MSR. Those below SYSM_MSP name parts of the xPSR.
enum {
    SYSM_MSP = 8,
    SYSM_PSP,
    SYSM_MSPLIM,
    SYSM_PSPLIM,
    SYSM_PRIMASK = 16,
    SYSM_BASEPRI,
    SYSM_BASEPRI_MAX,
    SYSM_FAULTMASK,
    SYSM_CONTROL,
};

// The masks that a CPS names.
enum { CPS_F = 1 << 0, CPS_I = 1 << 1 };

// From SYSM_MSP up, as privileged code does it. One that the core lacks reads as 0.
uint32_t m_read_special(const Cpu *cpu, uint32_t sysm);
void m_write_special(Cpu *cpu, uint32_t sysm, uint32_t value);

// To be called after a change of mode, CONTROL, FAULTMASK, CCR, CPACR, FPCCR or MPU_CTRL.
void m_update_summaries(Cpu *cpu);

static inline uint32_t m_read_xpsr(const CpuState *state)
{
    return apsr_read(state) | psr_from_itstate(state->itstate) | (state->thumb ? XPSR_T : 0) |
           state->system.m.ipsr;
}

// All but the IPSR.
static inline void m_write_xpsr(Cpu *cpu, uint32_t xpsr)
{
    apsr_write(cpu, xpsr, UINT32_MAX);
    cpu->state.itstate = itstate_from_psr(cpu->core, xpsr);
    cpu->state.thumb = xpsr & XPSR_T;
}

static inline void m_select_stack(CpuState *state, bool process)
{
    MProfileState *m = &state->system.m;
    if (process == ((m->control & CONTROL_SPSEL) != 0))
        return;
    uint32_t sp = state->r[SP];
    state->r[SP] = m->other_sp;
    m->other_sp = sp;
    m->control ^= CONTROL_SPSEL;
}

static inline bool at_negative_priority(const MProfileState *m)
{
    return m->faultmask || m->active_priority < 0;
}
