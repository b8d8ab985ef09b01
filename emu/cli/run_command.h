// The parts of `thumbprint run` that a command which runs firmware live also needs.
#pragma once

#include "emu/cli/command.h"
#include "emu/machine.h"

// Parses `[OPTIONS] FIRMWARE [-- ARG...]`: the options of a run, and the command's own `entries`
// (or NULL). `options` starts as zeros.
bool cli_parse_run(const Command *command, const GOptionEntry *entries, char **argv,
                   RunOptions *options, GError **error);

// For a machine that has stopped: writes the files that were asked for, says why it stopped, prints
// the summary, and gives the exit status.
int cli_finish_run(Machine *machine, const RunOptions *options, GError **error);

// During a run, SIGINT, SIGTERM and SIGHUP are held back and looked for between slices, so that
// the outputs are still written. cli_take_signal() gives the number of one that has come, or 0.
void cli_hold_signals(bool hold);
int cli_take_signal(void);
