// Lets SQLite write a database into a file that is open already, and need have no name.
#pragma once

#include <glib.h>
#include <sqlite3.h>

typedef struct {
    sqlite3 *db; // if opening it failed, so does every statement
    int descriptor;
    int problem; // the errno of the last read or write that failed, or 0
    sqlite3_vfs vfs;
} OpenFile;

// The file must be empty, and open for reading too. No journal can be kept. `file` must not move.
void open_file_attach(OpenFile *file, int descriptor);

// Closes the database, and leaves the descriptor open.
void open_file_detach(OpenFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OpenFile, open_file_detach)
