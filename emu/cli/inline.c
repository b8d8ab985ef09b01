// `thumbprint inline`: plans inlining from a profile, and writes the plan for a compiler.
#include "emu/cli/command.h"
#include "profiler/advice/control.h"
#include "profiler/advice/print.h"
#include "profiler/output.h"
#include "profiler/units.h"

#include <math.h>

enum { DEFAULT_ROWS = 20 };

typedef struct {
    const char *control;
    const char *output;
    const Compiler *compiler;
    PlanOptions options;
    gboolean lto;
    gboolean no_constants;
    gboolean no_promotion;
    gboolean verbose;
    gboolean json;
    int limit;
} Request;

static bool read_control(const char *path, Survey *survey, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool read = control_read(path, survey, warnings, error);
    for (guint i = 0; i < warnings->len; i++)
        cli_message("%s", (const char *)warnings->pdata[i]);
    return read;
}

static bool emit(const Request *request, const Advice *advice, GError **error)
{
    const Compiler *compiler = request->compiler;
    if (!compiler->write(advice->survey, advice->plan, request->output, error))
        return false;
    uint32_t missed = 0;
    for (uint32_t site = 0; site < advice->survey->graph.site_count; site++)
        missed += advice_not_followed(advice, site) != REASON_NONE;
    cli_message("compile with %s%s; sites that %s can follow: %u, and cannot: %u", compiler->usage,
                request->output, compiler->title, advice->plan->inlined, missed);
    return true;
}

static void print_advice(const Request *request, const Advice *advice)
{
    bool stdout_taken = request->output && output_is_stdout(request->output);
    if (request->verbose) {
        g_autofree char *visits = advice_visits(advice);
        if (request->json || stdout_taken)
            fputs(visits, stderr);
        else
            cli_print(visits);
    }
    if (stdout_taken)
        return;
    g_autofree char *text = request->json ? json_to_text(advice_json(advice))
                                          : advice_text(advice, (uint32_t)request->limit);
    cli_print(text);
}

static bool advise(const Request *request, const Profile *profile, GError **error)
{
    g_autoptr(Survey) survey = survey_new(profile);
    if (request->control && !read_control(request->control, survey, error))
        return false;
    if (!origins_are_known(profile))
        cli_message("the firmware was built without -g, so source files, libraries and assembly "
                    "cannot all be told apart");
    g_autoptr(Plan) wanted = plan_new(&survey->graph, &request->options);
    g_autoptr(Plan) followed = NULL;
    if (request->compiler) {
        compiler_constrain(request->compiler, survey, request->lto);
        followed = plan_new(&survey->graph, &request->options);
    }
    g_autoptr(Constants) constants =
        constants_find(survey, !request->no_constants, !request->no_promotion);
    Advice advice = {survey, followed ? followed : wanted, constants, request->compiler, wanted};
    if (advice.plan->bytes > request->options.max_growth)
        cli_message("the control file alone needs more than --max-growth");
    if (request->compiler && !emit(request, &advice, error))
        return false;
    print_advice(request, &advice);
    return true;
}

static bool parse_ratio(const char *text, double *ratio, GError **error)
{
    char *end;
    *ratio = g_ascii_strtod(text, &end);
    if (end != text && *end == '/')
        *ratio /= g_ascii_strtod(end + 1, &end);
    if (end == text || *end != '\0' || !isfinite(*ratio) || *ratio < 0)
        return emu_fail(error, "--space-time: '%s' is not a number such as 3, 0.05 or 1/20", text);
    return true;
}

static bool parse_budget(const char *text, int64_t *budget, GError **error)
{
    uint64_t bytes;
    if (!units_parse_size(text, &bytes, error))
        return emu_blame(error, "--max-growth");
    *budget = (int64_t)MIN(bytes, (uint64_t)PLAN_NO_BUDGET);
    return true;
}

static bool check_output(Request *request, const char *compiler, const char *profile,
                         GError **error)
{
    if (!compiler != !request->output)
        return emu_fail(error, "--emit COMPILER and -o FILE go together");
    if (!compiler)
        return true;
    request->compiler = compiler_find(compiler, error);
    return request->compiler &&
           output_check(request->output, (const char *[]){profile, request->control, NULL}, error);
}

static int run_inline(int argc G_GNUC_UNUSED, char **argv, GError **error)
{
    g_autofree char *ratio = NULL;
    g_autofree char *budget = NULL;
    g_autofree char *control = NULL;
    g_autofree char *compiler = NULL;
    g_autofree char *output = NULL;
    int depth = 0;
    gboolean no_inline = FALSE;
    gboolean inline_all = FALSE;
    Request request = {.options = PLAN_DEFAULTS, .limit = DEFAULT_ROWS};
    const GOptionEntry entries[] = {
        {"space-time", 0, 0, G_OPTION_ARG_FILENAME, &ratio,
         "Allow X instructions of growth for each cycle saved (default: 3)", "X"},
        {"inline-to", 0, 0, G_OPTION_ARG_INT, &depth,
         "Also inline all calls to leaves, N levels up (default: 0)", "N"},
        {"no-inline", 0, 0, G_OPTION_ARG_NONE, &no_inline, "Make no automatic decisions", NULL},
        {"inline-all", 0, 0, G_OPTION_ARG_NONE, &inline_all, "Take every call that can be inlined",
         NULL},
        {"control", 0, 0, G_OPTION_ARG_FILENAME, &control,
         "Obey its lines +name (always) and -name (never)", "FILE"},
        {"max-growth", 0, 0, G_OPTION_ARG_FILENAME, &budget, "Keep the best-paying sites that fit",
         "BYTES"},
        {"no-constants", 0, 0, G_OPTION_ARG_NONE, &request.no_constants,
         "Leave out unwritten variables and constant arguments", NULL},
        {"no-promotion", 0, 0, G_OPTION_ARG_NONE, &request.no_promotion,
         "Leave out pointers that could be passed by value", NULL},
        {"emit", 0, 0, G_OPTION_ARG_FILENAME, &compiler,
         "clang or gcc: plan for it, and write what makes it follow", "COMPILER"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The file that --emit writes", "FILE"},
        {"lto", 0, 0, G_OPTION_ARG_NONE, &request.lto, "For --emit: the build will use -flto",
         NULL},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &request.verbose,
         "Print each function as it is visited, and what is inlined into it", NULL},
        {"limit", 'n', 0, G_OPTION_ARG_INT, &request.limit,
         "Rows in each list; 0 is all (default: 20)", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request.json, "Print JSON", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) operands = cli_parse(&command_inline, entries, argv, 1, 1, error);
    if (!operands)
        return STATUS_ERROR;
    request.control = control;
    request.output = output;
    request.options.inline_to = (uint32_t)depth;
    request.options.automatic = !no_inline;
    request.options.inline_all = inline_all;
    if (((depth < 0 || request.limit < 0) &&
         !emu_fail(error, "%s cannot be negative", depth < 0 ? "--inline-to" : "--limit")) ||
        (ratio && !parse_ratio(ratio, &request.options.space_time, error)) ||
        (budget && !parse_budget(budget, &request.options.max_growth, error)) ||
        !check_output(&request, compiler, operands[0], error))
        return STATUS_ERROR;
    g_autoptr(Profile) profile = profile_load(operands[0], error);
    return profile && advise(&request, profile, error) ? 0 : STATUS_ERROR;
}

const Command command_inline = {
    .name = "inline",
    .parameters = "PROFILE",
    .summary = "advise what to inline, and tell the compiler",
    .examples = "  thumbprint inline app.tprof --max-growth 2K\n"
                "  thumbprint inline app.tprof --max-growth 2K --emit gcc -o advice.h\n"
                "  thumbprint inline app.tprof --no-inline --inline-to 1 --control inline.txt -v\n",
    .run = run_inline,
};
