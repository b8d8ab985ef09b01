// `thumbprint run`: runs firmware to its end, and writes what was asked for.
#include "emu/cli/progress.h"
#include "emu/cli/run_command.h"
#include "emu/gdb/server.h"
#include "emu/numbers.h"

enum { SLICE = 50 * G_TIME_SPAN_MILLISECOND };

static void run_to_end(Machine *machine, bool quiet)
{
    cli_hold_signals(true);
    Progress progress;
    progress_start(&progress, machine, quiet);
    while (machine_run(machine, SLICE)) {
        int number = cli_take_signal();
        if (number > 0) {
            machine_interrupt(machine, number);
            break;
        }
        progress_show(&progress);
    }
    progress_end(&progress);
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
