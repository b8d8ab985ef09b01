// Runs a random program on one engine. The seed fixes everything that the guest can see: the kind
// of memory, starting values, a device, and when interrupts and resets arrive.
#pragma once

#include "cpu/cpu.h"

typedef enum {
    CUT_NEVER,
    CUT_AT_RANDOM, // with breakpoints, trials and snapshots, which must all change nothing
    CUT_ALWAYS,    // to record each PC in `trace`
} Cutting;

typedef struct {
    const Core *core;
    GBytes *image;
    uint32_t seed;
    uint64_t cycles;
    Engine engine;
    Cutting cutting;
    GArray *trace; // uint32_t
    uint32_t pace; // stretches the time between events
} Play;

typedef struct {
    char *description; // of the final state, memory and counts, and a hash of all on the way
    uint64_t instructions;
    uint32_t addresses; // how many different ones ran
} Played;

Played play_run(const Play *play);
