// File operations that cannot leave one folder, by `..`, an absolute path or a symbolic link.
// The kernel enforces that. A failure gives -1 and sets errno, which is EXDEV for a path outside.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int fd;
    char *path; // absolute; a guest's absolute path is accepted if it starts with this
} Sandbox;

bool sandbox_init(Sandbox *sandbox, const char *folder, GError **error);
void sandbox_clear(Sandbox *sandbox);

// Opens only regular files, so that no device or FIFO can hold up the run.
int sandbox_open(const Sandbox *sandbox, const char *path, int flags);

int sandbox_remove(const Sandbox *sandbox, const char *path);

// Moves only regular files. A link, or a folder with one, could be put where an output of the run
// is to be written, and would lead it outside.
int sandbox_rename(const Sandbox *sandbox, const char *from, const char *to);
