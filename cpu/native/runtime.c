// Moves the state between its usual form and the one that compiled code keeps, around each call of
// the slow paths that the engines share.
#include "cpu/native/runtime.h"

#include "cpu/engine/link.h"
#include "cpu/engine/step.h"
#include "cpu/fp/fp.h"
#include "cpu/native/host.h"
#include "cpu/native/window.h"
#include "cpu/shadow/calls.h"

// Few enough that the instructions cannot outgrow their part of the fuel, nor calls the host stack.
enum { NATIVE_SLICE_CYCLES = 1 << (FUEL_CYCLE_SHIFT - 3) };

// False if N and Z are both set, which only MSR can bring about: compiled code has just the low
// word of `nz`.
static inline bool load(Cpu *cpu)
{
    Native *native = &cpu->native;
    const CpuState *state = &cpu->state;
    native->fuel = (int64_t)((state->clock.cycles - cpu->limit) << FUEL_CYCLE_SHIFT);
    native->strand_base =
        cost_sub((Cost){cpu->limit, state->clock.instructions}, cpu->shadow.offset);
    native->host_fp =
        state->fp_ready && (state->fpscr & (FPSCR_FZ | FPSCR_RMODE | FPSCR_IXC)) == FPSCR_IXC;
    if (native->read.version != cpu->space.read.version) {
        window_measure(cpu, &native->read, ACCESS_READ);
        window_measure(cpu, &native->flash, ACCESS_READ);
    }
    if (native->write.version != cpu->space.write.version)
        window_measure(cpu, &native->write, ACCESS_WRITE);
    return state->nz != NZ_BOTH;
}

static inline void store(Cpu *cpu)
{
    const Native *native = &cpu->native;
    CpuState *state = &cpu->state;
    state->clock.cycles = cpu->limit + (uint64_t)(native->fuel >> FUEL_CYCLE_SHIFT);
    state->clock.instructions += native->fuel & ((1 << FUEL_CYCLE_SHIFT) - 1);
}

Op *native_run(Cpu *cpu, Block *block)
{
    uint64_t interpreter_limit = cpu->limit;
    cpu->limit = MIN(cpu->deadline, cpu->state.clock.cycles + NATIVE_SLICE_CYCLES);
    cpu->native.interpreted = NULL;
    if (load(cpu)) {
        host_run(cpu, block->native);
        // A new slice here would let a loop through both engines fill the host's stack.
        cpu->limit = MIN(cpu->limit, interpreter_limit);
        return cpu->native.interpreted;
    }
    cpu->limit = interpreter_limit;
    return block->ops + 1;
}

// The state is at the start of an instruction. This is the dispatcher's work, when there is none.
static const void *go_on(Cpu *cpu)
{
    const Block *block = cache_find(&cpu->cache, state_key(&cpu->state));
    if (cpu->attention || block->native == NULL || block->checked != cpu->cache.epoch ||
        block->procedure != frame_procedure(cpu->shadow.frame) ||
        cpu->state.clock.cycles + block->needs > cpu->limit || !load(cpu))
        return NULL;
    return block->native;
}

const void *native_step(Cpu *cpu, uint64_t argument)
{
    Slot *slot = (Slot *)argument;
    store(cpu);
    if (!step_in_block(cpu, slot))
        return NULL;
    if (load(cpu))
        return slot;
    cpu->native.interpreted = slot->next_op;
    return NULL;
}

const void *native_execute(Cpu *cpu, uint64_t argument)
{
    const Slot *slot = (const Slot *)argument;
    store(cpu);
    execute(cpu, &slot->insn);
    load(cpu);
    return slot;
}

const void *native_exit(Cpu *cpu, uint64_t argument)
{
    Slot *slot = (Slot *)argument;
    const Frame *call = frame_chain_root(cpu->shadow.frame);
    Block **link = call->link;
    store(cpu);
    if (!step_in_block(cpu, slot)) {
        cpu->native.returned = cpu->shadow.frame + 1 == call ? link : &cpu->cache.no_link;
        return go_on(cpu);
    }
    cpu->native.interpreted = slot->next_op;
    return NULL;
}

const void *native_fall(Cpu *cpu, uint64_t argument)
{
    store(cpu);
    link_fall(cpu, (const Slot *)argument);
    return go_on(cpu);
}

const void *native_resume(Cpu *cpu, uint64_t argument)
{
    store(cpu);
    state_enter(&cpu->state, argument);
    return go_on(cpu);
}

const void *native_relink(Cpu *cpu, uint64_t argument G_GNUC_UNUSED)
{
    const Frame *call = cpu->shadow.frame + 1;
    link_return(cpu, call);
    return native_resume(cpu, key_after_branch(call->return_address));
}

const void *native_return(Cpu *cpu, uint64_t argument G_GNUC_UNUSED)
{
    store(cpu);
    call_return(cpu);
    load(cpu);
    return cpu;
}
