// Memory as the guest's instructions reach it: page tables over the map, the MPU and watches.
#pragma once

#include "cpu/memory/map.h"

enum { PAGE_BITS = 10, PAGE_BYTES = 1 << PAGE_BITS, PAGE_COUNT = 1 << (32 - PAGE_BITS) };

typedef enum { ACCESS_OK, ACCESS_DENIED, ACCESS_BUS_ERROR } AccessResult;

// `size` is 1, 2 or 4, at any alignment: the rules for that are the caller's, and so is raising the
// fault. A store that the MPU denies in part writes nothing.
AccessResult memory_read(Cpu *cpu, uint32_t address, uint32_t size, bool privileged,
                         uint32_t *value);
AccessResult memory_write(Cpu *cpu, uint32_t address, uint32_t size, bool privileged,
                          uint32_t value);

// The consecutive words of an exception frame, up to the first that fails.
AccessResult memory_read_words(Cpu *cpu, uint32_t address, uint32_t count, bool privileged,
                               uint32_t *words);
AccessResult memory_write_words(Cpu *cpu, uint32_t address, uint32_t count, bool privileged,
                                const uint32_t *words);

// The system calls this when permission() may answer differently for the same arguments, and when
// `privileged` has changed while that makes a difference to it.
void memory_protection_changed(Cpu *cpu);
