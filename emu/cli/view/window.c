// `thumbprint view` itself: opens profiles or starts firmware, and gives them to the window.
#include "emu/cli/run_command.h"
#include "emu/cli/view.h"
#include "emu/cli/view/options.h"
#include "profiler/output.h"

#include <signal.h>

typedef struct {
    RunOptions run;
    ViewOptions options;
    ViewSettings settings;
    Window *window; // NULL for a screenshot
} Request;

static void request_clear(Request *request)
{
    run_options_clear(&request->run);
    view_options_clear(&request->options);
    window_free(request->window);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool open_window(Request *request, GError **error)
{
    if (!request->options.screenshot)
        request->window = window_new(request->settings.size, error);
    return request->options.screenshot || request->window;
}

static bool present(Request *request, Session *session, GError **error)
{
    if (!view_options_apply(&request->options, &request->settings, session->browser, error))
        return false;
    if (request->window)
        return window_run(request->window, session, error);
    return window_screenshot(session->browser, fmaxf(request->settings.size.scale, 1),
                             request->options.screenshot, error);
}

// The first option of a run that was given, or NULL.
static const char *run_option_given(RunOptions *run)
{
    g_autofree GOptionEntry *entries = run_options_entries(run);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        bool flag = entry->arg == G_OPTION_ARG_NONE;
        if (flag ? *(gboolean *)entry->arg_data : *(void **)entry->arg_data != NULL)
            return entry->long_name;
    }
    return NULL;
}

// `second` is NULL, or the profile to compare `first` with.
static bool view_profiles(Request *request, const char *first, const char *second, GError **error)
{
    const char *option = run_option_given(&request->run);
    if (option)
        return emu_fail(error, "--%s is for running firmware, but %s is a profile", option, first);
    g_autoptr(Profile) old = second ? profile_load(first, error) : NULL;
    g_autoptr(Profile) profile =
        !second || old ? profile_load(second ? second : first, error) : NULL;
    if (!profile || !open_window(request, error))
        return false;
    g_autoptr(Session) session = session_new(profile, old, request->settings.arcs);
    return present(request, session, error);
}

typedef struct {
    Machine *machine;
    const RunOptions *options;
    int status;
    GError *error; // from writing the run's files
} Firmware;

static bool advance(void *context, int64_t microseconds)
{
    return machine_run(((Firmware *)context)->machine, microseconds);
}

static void stop(void *context)
{
    machine_interrupt(((Firmware *)context)->machine, SIGINT);
}

static bool take_signal(void *context)
{
    int number = cli_take_signal();
    if (number > 0)
        machine_interrupt(((Firmware *)context)->machine, number);
    return number > 0;
}

static Profile *snapshot(void *context)
{
    return machine_profile(((Firmware *)context)->machine);
}

static bool finish(void *context)
{
    Firmware *firmware = context;
    firmware->status = cli_finish_run(firmware->machine, firmware->options, &firmware->error);
    cli_hold_signals(false);
    return firmware->error == NULL;
}

static int view_firmware(Request *request, GError **error)
{
    g_autoptr(Machine) machine = machine_new(&request->run, error);
    cli_hold_signals(true);
    if (!machine || !machine_check_outputs(machine, request->options.screenshot, error) ||
        !open_window(request, error))
        return STATUS_ERROR;
    Firmware firmware = {.machine = machine, .options = &request->run};
    LiveRun live = {&firmware, advance, stop, take_signal, snapshot, finish};
    Session *session = session_new_live(&live, request->settings.arcs);
    while (!request->window && session_patience(session) >= 0)
        session_work(session);
    bool presented = present(request, session, error);
    session_free(session);
    if (firmware.error)
        g_propagate_error(presented ? error : NULL, firmware.error);
    return firmware.status;
}

// The command line is read twice for firmware, whose arguments follow the rules of `run`.
static int parse_and_view_firmware(char **argv, GError **error)
{
    g_auto(Request) request = {0};
    g_autofree GOptionEntry *own = view_options_entries(&request.options);
    if (!cli_parse_run(&command_view, own, argv, &request.run, error) ||
        !view_options_check(&request.options, &request.settings, error))
        return STATUS_ERROR;
    return view_firmware(&request, error);
}

int view_run(G_GNUC_UNUSED int argc, char **argv, GError **error)
{
    g_auto(Request) request = {0};
    g_autofree GOptionEntry *own = view_options_entries(&request.options);
    g_autofree GOptionEntry *of_run = run_options_entries(&request.run);
    g_auto(GStrv) operands =
        cli_parse_both(&command_view, own, of_run, argv, 1, CLI_ANY_NUMBER, error);
    const char *screenshot = request.options.screenshot;
    if (!operands ||
        (screenshot && !output_check(screenshot, (const char *const *)operands, error)))
        return STATUS_ERROR;
    if (!profile_file_is_profile(operands[0]))
        return parse_and_view_firmware(argv, error);
    if (g_strv_length(operands) > 2) {
        emu_fail(error, "unexpected argument '%s': at most two profiles can be compared",
                 operands[2]);
        return STATUS_ERROR;
    }
    bool viewed = view_options_check(&request.options, &request.settings, error) &&
                  view_profiles(&request, operands[0], operands[1], error);
    return viewed ? 0 : STATUS_ERROR;
}
