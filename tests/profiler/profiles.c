#include "tests/profiler/profiles.h"

#include <unistd.h>

void build_firmware(const char *name, const char *source, const char *flags)
{
    g_autofree char *file = source ? g_strdup_printf("\"$F/%s.c\"", source) : g_strdup("");
    g_free(
        run_ok("F=\"$SOURCE/tests/profiler/firmware\"; "
               "arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -O1 -g -nostdlib -fno-toplevel-reorder "
               "-Wl,--no-warn-rwx-segments -T \"$F/link.ld\" %s \"$F/start.c\" %s -o %s.elf",
               flags, file, name));
}

void make_profile(const char *name, const char *source, const char *flags, const char *options)
{
    build_firmware(name, source, flags);
    g_free(run_ok("thumbprint run -q --timeout 60 --no-gmon -o %s.tprof %s %s.elf", name, options,
                  name));
}

Profile *load_profile(const char *file)
{
    g_autofree char *path = scratch_path(file);
    g_autoptr(GError) error = NULL;
    Profile *profile = profile_load(path, &error);
    ck_assert_msg(profile, "%s", error ? error->message : "");
    return profile;
}

void save_profile(const Profile *profile, const char *file)
{
    g_autofree char *path = scratch_path(file);
    ck_assert(profile_save(profile, path, NULL));
}

char *query(const char *arguments, const char *filter)
{
    g_autofree char *program =
        g_strconcat("def fn($name): .functions[] | select(.name == $name); ", filter, NULL);
    g_autofree char *quoted = g_shell_quote(program);
    // A gate's verdict is in its JSON.
    return g_strchomp(
        run_ok("thumbprint %s --json >answer.json; test $? -le 1 && jq -c %s answer.json",
               arguments, quoted));
}

uint64_t query_number(const char *arguments, const char *filter)
{
    g_autofree char *answer = query(arguments, filter);
    guint64 number;
    ck_assert_msg(g_ascii_string_to_unsigned(answer, 10, 0, G_MAXUINT64, &number, NULL),
                  "%s gave '%s'", filter, answer);
    return number;
}

char *open_page(const char *file)
{
    return run_ok(
        "HOME=\"$PWD\" chromium --headless %s --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync "
        "--user-data-dir=chromium --window-size=1280,720 --dump-dom \"file://$PWD/%s\"",
        geteuid() == 0 ? "--no-sandbox" : "", file);
}

char *read_trace(const char *profile)
{
    g_free(run_ok("V=\"$(go env GOROOT)/src/cmd/trace/static\" && "
                  "sed -n '/<script>/,/<\\/script>/p' \"$V/trace_viewer_full.html\" | "
                  "sed '1s/.*<script>//; $s/<\\/script>.*//' >viewer.js && "
                  "thumbprint export --format trace -o - %s | jq -Rrs '\"const text = "
                  "\\(@json);\"' >trace.js && "
                  "printf '<meta charset=utf-8><body><script src=\"%%s\"></script>' "
                  "\"$V/webcomponents.min.js\" viewer.js trace.js "
                  "\"$SOURCE/tests/profiler/trace_reader.js\" >trace.html",
                  profile));
    g_autofree char *page = open_page("trace.html");
    const char *answer = strstr(page, "<xmp>");
    ck_assert_msg(answer, "%.2000s", page);
    return g_strdup(answer);
}
