// Memory for compiled code. It is writable or executable, never both.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *start, *at;
    uint8_t *open, *open_end; // the part that is writable, or was when it was last sealed
} CodeSection;

// Slow paths go apart, to keep the rest dense.
typedef struct {
    CodeSection hot, cold;
} CodeMemory;

// Each of these gives false if the host refuses. Changing protection takes time for each page, so
// only the end of the code is opened.
bool code_memory_open(CodeMemory *code);
bool code_memory_seal(CodeMemory *code);

// Changes a few bytes anywhere, while the end is open.
bool code_memory_patch(CodeMemory *code, uint8_t *site, const void *bytes, size_t size);

// Whether what was opened has room for another block of the greatest length.
bool code_memory_has_room(const CodeMemory *code);
bool code_memory_is_full(const CodeMemory *code);

void code_memory_empty(CodeMemory *code);
void code_memory_clear(CodeMemory *code);
