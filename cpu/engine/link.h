// Teaches a block's exits where they lead, after one has had to take the slow path.
#pragma once

#include "cpu/engine/block.h"
#include "cpu/shadow/frame.h"

// Before the slot's branch is executed. It only fills caches, from blocks and edges that exist.
void link_exit(Cpu *cpu, const Slot *slot);

// Leaves a block past its last instruction, for the dispatcher.
void link_fall(Cpu *cpu, const Slot *last);

// Points a call's link at the block that it returns to, if there is one yet.
void link_return(Cpu *cpu, const Frame *call);
