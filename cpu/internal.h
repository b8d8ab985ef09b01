// The inside of a Cpu, shared by the folders of this module and by nothing else.
#pragma once

#include "cpu/cpu.h"
#include "cpu/engine/cache.h"
#include "cpu/engine/idle.h"
#include "cpu/engine/tally.h"
#include "cpu/engine/trial_slots.h"
#include "cpu/memory/space.h"
#include "cpu/native/native.h"
#include "cpu/shadow/shadow.h"
#include "cpu/system/system.h"
#include "cpu/timing/waits.h"
#include "cpu/values/values.h"

// The state comes first, where compiled code reaches it with the shortest instructions.
struct Cpu { // NOLINT(clang-analyzer-optin.performance.Padding)
    CpuState state;
    uint64_t limit;    // a block may run only if it is sure to end before the clock reaches this
    uint64_t deadline; // what `limit` would be, if the interpreter did not need to come up for air
    const Core *core;
    CpuConfig config;
    const SystemOps *system;

    bool attention; // see system/system.h
    bool yielded;
    CpuStop stop;
    const char *unsupported;
    bool debugger_attached;
    bool attached;       // the system has mapped its peripherals
    uint64_t next_event; // as the system last gave it

    InsnCount *executing;      // what cpu_charge() adds to; NULL in a trial
    uint32_t sp_before_return; // as the last instruction that began an exception return found it
    Tallies tallies;

    GHashTable *breakpoints; // address to how often it was added
    struct {
        uint32_t pc;
        uint64_t instructions;
    } last_break, trial_break; // where a run may go on past a breakpoint

    bool in_trial;
    CpuState before_trial;

    Idle idle;
    Native native;
    Shadow shadow;
    Cache cache;
    Waits waits;
    TrialSlot trial_slots[TRIAL_SLOTS];
    Values values;
    AddressSpace space; // last, as its page tables are large
};

// Makes cpu_run() return `stop` when the current instruction ends.
void cpu_stop(Cpu *cpu, CpuStop stop);

// Stops the run at the current instruction, for a feature that is not emulated.
Outcome cpu_unsupported(Cpu *cpu, const char *feature);

// Adds to the cost of the current instruction, for what depends on data.
static inline void cpu_charge(Cpu *cpu, CycleKind kind, uint32_t cycles)
{
    cpu->state.clock.cycles += cycles;
    if (cpu->executing)
        cpu->executing->cycles[kind] += cycles;
}
