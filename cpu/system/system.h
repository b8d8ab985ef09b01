// The exception model: what differs between M-profile and classic ARM, behind one interface.
//
// Whatever may make an exception due, moves next_event() earlier, or changes `privileged` or
// `alignment`, sets the CPU's `attention`. The engine then leaves its block after the current
// instruction, and calls service().
#pragma once

#include "cpu/execute/execute.h"
#include "cpu/memory/memory.h"

typedef enum {
    FAULT_UNDEFINED,
    FAULT_INVALID_STATE, // M-profile with EPSR.T clear
    FAULT_UNALIGNED,
    FAULT_DENIED, // by permission()
    FAULT_BUS_ERROR,
    FAULT_STACK_LIMIT,
    FAULT_DIVIDE_BY_ZERO, // ignored unless the core traps it
} FaultKind;

typedef struct {
    FaultKind kind;
    Access access;
    uint32_t address;
} Fault;

// The Access bits allowed at an address, and a span around it that has the same answer.
typedef struct {
    uint32_t allowed;
    uint32_t first, last;
} Permission;

typedef struct {
    // Maps the core's own peripherals. Called once, from the first reset, so above the board's map.
    void (*attach)(Cpu *cpu);

    // Sets all of the state but its clocks.
    void (*reset)(Cpu *cpu, const CpuBoot *boot);

    // Executes an instruction for which insn_is_system() holds, a data-processing exception return
    // (SUBS PC, LR), or VMRS or VMSR of a register other than FPSCR.
    Outcome (*execute)(Cpu *cpu, const Insn *insn);

    // Notes a fault of the instruction at `pc`, for service() to take. Gives EXECUTE_FAULT, or
    // EXECUTE_NEXT if the core ignores it, and the instruction then goes on with a value of 0.
    Outcome (*raise)(Cpu *cpu, Fault fault);

    // The manual's ExecuteFPCheck(), needed only while `fp_ready` is false. EXECUTE_NEXT to go on.
    Outcome (*check_fp)(Cpu *cpu);

    // M-profile: the manual's BXWritePC() for a target of 0xF0000000 or above. Gives EXECUTE_RETURN
    // in Handler mode, else EXECUTE_BRANCH. NULL on classic cores.
    Outcome (*branch_to_system)(Cpu *cpu, uint32_t target);

    // Completes EXECUTE_RETURN, once the instruction is counted: sets `pc`, `thumb` and `itstate`.
    void (*exception_return)(Cpu *cpu);

    // Between instructions: brings timers up to date and takes at most one exception. Gives whether
    // it took one. Calling it more often than needed changes nothing. While the core is asleep and
    // nothing wakes it, it calls cpu_stop() with CPU_SLEEPING.
    bool (*service)(Cpu *cpu);

    // The guest time at which service() is next needed, or CPU_NEVER.
    uint64_t (*next_event)(const Cpu *cpu);

    Permission (*permission)(const Cpu *cpu, uint32_t address, bool privileged);
} SystemOps;

extern const SystemOps m_profile_ops;
extern const SystemOps classic_ops;

// The system reports each of the following to the CPU, which charges its cycles and follows it on
// the shadow stack.

typedef struct {
    uint32_t number; // as in InterruptCount
    uint64_t pending_since;
    uint32_t pending_pc;
    uint32_t interrupted_pc; // where the interrupted code would go on
    uint32_t interrupted_sp; // before any frame was pushed
    uint32_t frame_bytes;    // with padding and room for lazy saving; 0 on classic cores
    bool saved_fp;           // floating-point registers were really stored
    // It takes the place of the handler that was returning, for which no return is reported. The
    // interrupted PC and SP are then that handler's, as a forged frame may have hidden its entry.
    bool tail_chained;
} ExceptionEntry;

// `pc` and SP are already the handler's.
void cpu_exception_entered(Cpu *cpu, const ExceptionEntry *entry);

// `pc` and SP are already those of the code that goes on.
void cpu_exception_returned(Cpu *cpu, bool restored_fp);

// The current instruction has caused the lazy save of floating-point registers.
void cpu_lazy_fp_saved(Cpu *cpu);
