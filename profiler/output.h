// Writes an output whole or not at all.
//
// A file is written under no name, and takes its path only once it is complete, through a symbolic
// link if the path is one. What cannot be replaced is written in place: a device, a pipe, a file
// that is mounted on its own, or an open descriptor such as /dev/stdout or "-".
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

bool output_write(const char *path, const void *data, size_t size, GError **error);

// Refuses, ahead of the work, a path that could not be written or that is one of `inputs`.
// That list ends with NULL, or is NULL.
bool output_check(const char *path, const char *const *inputs, GError **error);

// Whether writing to one would destroy the other, even if neither is there yet.
bool output_is_same_file(const char *path, const char *other);

bool output_is_in_place(const char *path);
bool output_is_stdout(const char *path);

// For an output that is written piece by piece, or must wait for another.
typedef struct Output Output;

Output *output_open(const char *path, GError **error);

// Unless the output is written in place, its descriptor can seek and read too.
FILE *output_stream(const Output *output);

// Writes through to the file, so that a full disk is found now.
bool output_append(Output *output, const void *data, size_t size, GError **error);

// Gives the file its path, unless a write to it has failed.
bool output_commit(Output *output, GError **error);

// A file that was not committed leaves no trace. Until then, signals that stop the program may
// wait.
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
