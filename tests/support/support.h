// What every test program shares: its main function, a scratch folder, and running programs.
#pragma once

#include <check.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Each test program defines this; main() runs it.
Suite *test_suite(void);

// Whether THUMBPRINT_FULL=1 asks for the long sweeps in place of their samples.
bool is_full_run(void);

// Adds a test case whose time limit is generous enough for a loaded, sanitized build.
TCase *test_case(Suite *suite, const char *name);

// Paths in the source tree, and in a folder that is removed when the test program ends.
char *source_path(const char *relative);
char *scratch_path(const char *name);

// Writes `text` to a scratch file and gives its path.
char *scratch_file(const char *name, const char *text);

typedef struct {
    int status; // the exit status, or minus the signal that killed the program
    char *out;
    char *err;
} Ran;

void ran_clear(Ran *ran);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ran, ran_clear)

// Runs a shell command in the scratch folder, with an empty stdin. `thumbprint` is on its PATH
// and $SOURCE and $BUILD are the source tree and the build folder.
Ran run(const char *format, ...) G_GNUC_PRINTF(1, 2);

// The same, but fails the test unless the command exits with 0. Gives its stdout.
char *run_ok(const char *format, ...) G_GNUC_PRINTF(1, 2);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr((text), (part)) != NULL, "no \"%s\" in:\n%.3000s", (part), (text))
