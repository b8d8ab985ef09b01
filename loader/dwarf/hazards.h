// Keeps from libdw what would let a small file take much time or memory, or open another file.
#pragma once

#include <libelf.h>
#include <stdbool.h>

// Edits the private copy behind `elf`. libdw would open whatever path it names, a pipe included.
void hazards_hide_other_file(Elf *elf);

// Whether libdw may run the descriptions in .debug_frame. It gives each saved state a row for every
// register up to the highest that is named.
bool hazards_frames_are_modest(Elf *elf, Elf_Data *frames);
