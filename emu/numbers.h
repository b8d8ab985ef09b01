// Reads machine words as people write them, singly or from a file.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { NUMBERS_MAX_FILE_SIZE = 256 << 20 };

// Decimal, `0x` or `0b`, with any spaces around it and `_` between digits. A negative number gives
// its two's complement. A leading zero does not mean octal.
bool parse_word(const char *text, uint32_t *word);

// The same, but adds a line to `warnings` for a decimal such as 08000000, which lacks its `0x`.
bool parse_address(const char *text, uint32_t *address, GPtrArray *warnings, GError **error);

// Gives the uint32_t numbers of a text file, of which there is at least one. Spaces, commas,
// semicolons and line ends separate them, and `#` starts a comment. A whole number may be written
// as a real one.
GArray *read_words(const char *path, GError **error);
