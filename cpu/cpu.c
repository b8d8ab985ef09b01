#include "cpu/internal.h"
#include "cpu/timing/timing.h"

#include <sys/mman.h>

bool cpu_engine_available(Engine engine)
{
    return engine != ENGINE_NATIVE || native_available();
}

Cpu *cpu_new(const CpuConfig *config)
{
    // The page tables are nearly all zeros, which take no memory until they are written.
    Cpu *cpu = mmap(NULL, sizeof *cpu, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cpu == MAP_FAILED)
        g_error("no memory for the processor");
    madvise(cpu, sizeof *cpu, MADV_NOHUGEPAGE);

    cpu->core = config->core;
    cpu->config = *config;
    if (!cpu_engine_available(config->engine))
        cpu->config.engine = ENGINE_INTERPRETER;
    cpu->system = core_has(cpu->core, FEATURE_M) ? &m_profile_ops : &classic_ops;
    tallies_init(&cpu->tallies, config);
    cpu->breakpoints = g_hash_table_new(NULL, NULL);
    cpu->last_break.instructions = CPU_NEVER;
    space_init(&cpu->space);
    cache_init(&cpu->cache);
    shadow_init(cpu);
    values_init(&cpu->values, config);
    return cpu;
}

void cpu_free(Cpu *cpu)
{
    values_clear(&cpu->values);
    shadow_clear(&cpu->shadow);
    native_clear(&cpu->native);
    cache_clear(&cpu->cache);
    space_clear(&cpu->space);
    tallies_clear(&cpu->tallies);
    g_hash_table_unref(cpu->breakpoints);
    munmap(cpu, sizeof *cpu);
}

void cpu_reset(Cpu *cpu, const CpuBoot *boot)
{
    if (!cpu->attached)
        cpu->system->attach(cpu);
    cpu->attached = true;
    cpu->system->reset(cpu, boot);
    cpu->state.pipeline = PIPELINE_EMPTY;
    cpu->attention = true;
    cpu->stop = CPU_RUNNING;
    if (!cpu->in_trial)
        shadow_reset(cpu);
}

void cpu_yield(Cpu *cpu)
{
    cpu->yielded = true;
    cpu->attention = true;
}

void cpu_stop(Cpu *cpu, CpuStop stop)
{
    cpu->stop = stop;
    cpu_yield(cpu);
}

Outcome cpu_unsupported(Cpu *cpu, const char *feature)
{
    cpu->unsupported = feature;
    cpu_stop(cpu, CPU_UNSUPPORTED);
    return EXECUTE_FAULT;
}

uint64_t cpu_now(const Cpu *cpu)
{
    return cpu->state.clock.cycles + cpu->state.sleep_cycles;
}

CpuState *cpu_state(Cpu *cpu)
{
    return &cpu->state;
}

const Core *cpu_core(const Cpu *cpu)
{
    return cpu->core;
}

const char *cpu_unsupported_feature(const Cpu *cpu)
{
    return cpu->unsupported;
}

void cpu_add_breakpoint(Cpu *cpu, uint32_t address)
{
    void *key = GUINT_TO_POINTER(address & ~1U);
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(cpu->breakpoints, key));
    g_hash_table_insert(cpu->breakpoints, key, GUINT_TO_POINTER(count + 1));
    cache_drop_code(cpu, address & ~1U, 1);
}

void cpu_remove_breakpoint(Cpu *cpu, uint32_t address)
{
    void *key = GUINT_TO_POINTER(address & ~1U);
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(cpu->breakpoints, key));
    if (count > 1)
        g_hash_table_insert(cpu->breakpoints, key, GUINT_TO_POINTER(count - 1));
    else if (g_hash_table_remove(cpu->breakpoints, key))
        cache_drop_code(cpu, address & ~1U, 1);
}

void cpu_begin_trial(Cpu *cpu)
{
    cpu->before_trial = cpu->state;
    cpu->trial_break = cpu->last_break;
    cpu->in_trial = true;
    space_begin_journal(&cpu->space);
}

bool cpu_trial_changed_memory(const Cpu *cpu)
{
    return space_has_changed(&cpu->space);
}

void cpu_end_trial(Cpu *cpu)
{
    space_undo(&cpu->space);
    space_end_journal(&cpu->space);
    // The trial may have changed the MPU or the privilege level.
    space_flush_pages(&cpu->space);
    cpu->state = cpu->before_trial;
    cpu->last_break = cpu->trial_break;
    cpu->in_trial = false;
    cpu->attention = true;
}

void cpu_restart_counting(Cpu *cpu)
{
    cache_settle_counts(cpu);
    tallies_zero(&cpu->tallies);
    shadow_restart(cpu);
    values_restart(&cpu->values);
}

Counts *cpu_counts(Cpu *cpu)
{
    Counts *counts = counts_new();
    cache_settle_counts(cpu);
    tallies_snapshot(&cpu->tallies, counts->instructions);
    shadow_snapshot(cpu, counts);
    values_snapshot(cpu, counts);
    return counts;
}

void cpu_exception_entered(Cpu *cpu, const ExceptionEntry *entry)
{
    uint32_t cycles = timing_exception_entry(cpu, entry->tail_chained, entry->saved_fp);
    cpu->state.pipeline = PIPELINE_EMPTY;
    if (cpu->in_trial)
        cpu->state.clock.cycles += cycles;
    else
        shadow_exception_entered(cpu, entry, cycles);
}

void cpu_exception_returned(Cpu *cpu, bool restored_fp)
{
    uint32_t cycles = timing_exception_return(cpu, restored_fp);
    cpu->state.pipeline = PIPELINE_EMPTY;
    if (cpu->in_trial)
        cpu->state.clock.cycles += cycles;
    else
        shadow_exception_returned(cpu, cpu->sp_before_return, cycles);
}

void cpu_lazy_fp_saved(Cpu *cpu)
{
    cpu_charge(cpu, CYCLES_STALL, timing_lazy_fp_save(cpu));
}
