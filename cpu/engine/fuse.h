// Gives frequent runs of ops one handler. Every op stays in its place, so the way through a block
// may still enter or leave between them.
#pragma once

#include "cpu/engine/block.h"

typedef struct {
    GHashTable *by_kinds;   // set of Run
    GHashTable *by_handler; // to its Run
} Fuser;

void fuser_init(Fuser *fuser);
void fuser_clear(Fuser *fuser);

void fuse_ops(const Cpu *cpu, Block *block);
