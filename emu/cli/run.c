// `thumbprint run`: runs firmware to its end, and writes what was asked for.
#include "emu/cli/run_command.h"
#include "emu/gdb/server.h"
#include "emu/numbers.h"
#include "profiler/export/export.h"
#include "profiler/output.h"
#include "profiler/report/summary.h"
#include "profiler/text.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SLICE = 50 * G_TIME_SPAN_MILLISECOND, PROGRESS_INTERVAL = G_TIME_SPAN_SECOND };

bool cli_parse_run(const Command *command, const GOptionEntry *entries, char **argv,
                   RunOptions *options, GError **error)
{
    // GOption would not say where the "--" was, and only what follows it is the firmware's.
    g_autoptr(GStrvBuilder) own = g_strv_builder_new();
    for (; *argv && !g_str_equal(*argv, "--"); argv++)
        g_strv_builder_add(own, *argv);
    options->arguments = g_strdupv(*argv ? argv + 1 : argv);

    g_auto(GStrv) before = g_strv_builder_end(own);
    g_autofree GOptionEntry *run_entries = run_options_entries(options);
    g_auto(GStrv) operands = cli_parse_both(command, entries, run_entries, before, 1, 1, error);
    if (!operands)
        return false;
    options->firmware = g_strdup(operands[0]);
    return true;
}

static bool save_board(Machine *machine, const Profile *profile, const char *path, GError **error)
{
    g_autofree char *text = machine_board_text(machine, profile);
    return output_write(path, text, strlen(text), error);
}

// One output that fails does not stop the others. The first failure is the error.
static void write_outputs(Machine *machine, const Profile *profile, const RunOptions *options,
                          GError **error)
{
    enum { PROFILE, TRACE, GMON, BOARD, OUTPUTS };
    GError *problems[OUTPUTS] = {0};
    if (options->profile_path)
        profile_save(profile, options->profile_path, &problems[PROFILE]);
    machine_finish_trace(machine, &problems[TRACE]);
    if (machine_gmon_path(machine))
        export_gmon_file(profile, machine_gmon_path(machine), &problems[GMON]);
    if (options->save_board)
        save_board(machine, profile, options->save_board, &problems[BOARD]);

    for (int i = 0; i < OUTPUTS; i++) {
        if (problems[i] && *error) {
            cli_message("%s", problems[i]->message);
            g_error_free(problems[i]);
        } else if (problems[i]) {
            g_propagate_error(error, problems[i]);
        }
    }
}

static void print_summary(Machine *machine, const Profile *profile)
{
    g_autofree char *summary = summary_text(profile);
    fputs(summary, stderr);
    g_autofree char *caveat = machine_gmon_path(machine) ? export_gmon_caveat(profile) : NULL;
    if (caveat)
        cli_message("%s", caveat);
    g_auto(GStrv) remarks = machine_remarks(machine, profile);
    for (char **remark = remarks; *remark; remark++) {
        g_autofree char *safe = text_safe(*remark);
        fprintf(stderr, "%s\n", safe);
    }
}

int cli_finish_run(Machine *machine, const RunOptions *options, GError **error)
{
    g_autoptr(Profile) profile = machine_profile(machine);
    write_outputs(machine, profile, options, error);

    const RunInfo *run = profile->run;
    bool failed = run->status != 0 && run->stop != STOP_EXIT;
    if (!options->quiet)
        print_summary(machine, profile);
    if (failed || !options->quiet)
        cli_message("%s", run->message);
    if (machine_explanation(machine))
        fputs(machine_explanation(machine), stderr);
    g_auto(GStrv) warnings = machine_warnings(machine);
    for (char **warning = warnings; *warning; warning++)
        cli_message("%s", *warning);
    return run->status;
}

// A line on the terminal that says how far a long run has got, and gives way to the firmware's own.
typedef struct {
    bool shown;
    bool mid_line;
    int64_t due;
} Progress;

static void hide_progress(Progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}

static void make_way(void *context, const char *bytes, size_t size)
{
    Progress *progress = context;
    hide_progress(progress);
    progress->mid_line = size > 0 && bytes[size - 1] != '\n';
    progress->due = g_get_monotonic_time() + PROGRESS_INTERVAL;
}

static void show_progress(Progress *progress, const Machine *machine)
{
    if (progress->mid_line || g_get_monotonic_time() < progress->due || !machine_is_busy(machine))
        return;
    Cost done = machine_progress(machine);
    g_autofree char *time = text_time(done.cycles, machine_clock_hz(machine));
    g_autofree char *count = text_count(done.instructions);
    fprintf(stderr, "\r%s of guest time, %s instructions; Ctrl-C stops\033[K", time, count);
    progress->shown = true;
    progress->due = g_get_monotonic_time() + PROGRESS_INTERVAL / 4;
}

static sigset_t stopping_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    // A blocked signal is kept even if it is ignored, which would defeat nohup.
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

void cli_hold_signals(bool hold)
{
    sigset_t signals = stopping_signals();
    sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
}

int cli_take_signal(void)
{
    sigset_t signals = stopping_signals();
    int number = sigtimedwait(&signals, NULL, &(struct timespec){0});
    return MAX(number, 0);
}

static void run_to_end(Machine *machine, bool quiet)
{
    cli_hold_signals(true);
    bool on_terminal = !quiet && isatty(STDERR_FILENO);
    Progress progress = {.due = g_get_monotonic_time() + PROGRESS_INTERVAL};
    if (on_terminal && isatty(STDOUT_FILENO))
        machine_listen(machine, make_way, &progress);
    while (machine_run(machine, SLICE)) {
        int number = cli_take_signal();
        if (number > 0) {
            machine_interrupt(machine, number);
            break;
        }
        if (on_terminal)
            show_progress(&progress, machine);
    }
    machine_listen(machine, NULL, NULL);
    hide_progress(&progress);
    if (progress.mid_line)
        fputc('\n', stderr);
}

// Returns when the debugger has gone, with the run ended or free to go on.
static bool serve_debugger(Machine *machine, const char *port_text, GError **error)
{
    uint32_t port = 0;
    if (!parse_word(port_text + (port_text[0] == ':'), &port) || port > UINT16_MAX)
        return emu_fail(error, "--gdb: '%s' is not a port, such as 3333", port_text);
    g_autoptr(GdbServer) server = gdb_server_new(machine, (uint16_t)port, error);
    if (!server)
        return emu_blame(error, "--gdb");
    cli_hold_signals(true);
    cli_message("waiting for gdb: target remote 127.0.0.1:%u", gdb_server_port(server));
    int number = 0;
    while (number == 0 && gdb_server_serve(server, SLICE))
        number = cli_take_signal();
    if (number > 0)
        machine_interrupt(machine, number);
    return true;
}

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error)
{
    g_auto(RunOptions) options = {0};
    g_autofree char *gdb_port = NULL;
    const GOptionEntry entries[] = {
        {"gdb", 0, 0, G_OPTION_ARG_FILENAME, &gdb_port, "Wait for gdb on this port of 127.0.0.1",
         "PORT"},
        G_OPTION_ENTRY_NULL,
    };
    if (!cli_parse_run(&command_run, entries, argv, &options, error))
        return STATUS_ERROR;
    g_autoptr(Machine) machine = machine_new(&options, error);
    if (!machine || (gdb_port && !serve_debugger(machine, gdb_port, error)))
        return STATUS_ERROR;
    run_to_end(machine, options.quiet);
    return cli_finish_run(machine, &options, error);
}

const Command command_run = {
    .name = "run",
    .parameters = "FIRMWARE [-- ARG...]",
    .summary = "emulate firmware and profile it",
    .examples = "  thumbprint run -o app.tprof app.elf\n"
                "  thumbprint run --clock 168MHz --from control_loop --for 2s app.elf\n"
                "  thumbprint run --irq TIM2=1ms --feed 0x4001244c=adc.txt --for 1s app.elf\n"
                "  thumbprint run --pass-on '^OK$' --fail-on FAIL --timeout 60 tests.elf\n"
                "  thumbprint run --base 0x08004000 --load boot.hex app.bin\n"
                "  thumbprint run bench.elf -- input.dat 100\n\n"
                "The exit status is the firmware's own, or 0 (idle, or the goal was reached),\n"
                "1 (--fail-on), 124 (stuck or timed out), 125 (bad usage or input), 134 (crashed).",
    .run = run,
};
