// `thumbprint merge`: adds up runs of one image.
#include "profiler/merge/merge.h"
#include "emu/cli/command.h"
#include "profiler/output.h"

static bool add_profile(Merger *merger, const char *path, const char *first_path, GError **error)
{
    g_autoptr(Profile) profile = profile_load(path, error);
    if (!profile)
        return false;
    if (!merger_add(merger, profile, error)) {
        g_prefix_error(error, "cannot merge %s with %s: ", path, first_path);
        return false;
    }
    if (run_info_is_incomplete(profile->run))
        cli_message("%s did not end properly (%s), so gates will refuse the sum", path,
                    stop_reason_name(profile->run->stop));
    return true;
}

static int merge(int argc G_GNUC_UNUSED, char **argv, GError **error)
{
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The profile to write", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) paths = cli_parse(&command_merge, entries, argv, 1, CLI_ANY_NUMBER, error);
    if (!paths)
        return STATUS_ERROR;
    if (!output) {
        emu_fail(error, "merge needs -o FILE");
        return STATUS_ERROR;
    }
    // The sum may replace one of its parts, which is how a running total is kept.
    if (!output_check(output, NULL, error))
        return STATUS_ERROR;
    g_autoptr(Merger) merger = merger_new();
    for (char **path = paths; *path; path++) {
        if (!add_profile(merger, *path, paths[0], error))
            return STATUS_ERROR;
    }
    g_autoptr(Profile) sum = merger_finish(merger);
    return profile_save(sum, output, error) ? 0 : STATUS_ERROR;
}

const Command command_merge = {
    .name = "merge",
    .parameters = "-o FILE PROFILE...",
    .summary = "add up runs of one firmware image",
    .examples = "  thumbprint merge -o suite.tprof runs/*.tprof\n",
    .run = merge,
};
