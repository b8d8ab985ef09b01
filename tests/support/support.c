#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/wait.h>

enum { TIME_LIMIT_SECONDS = 300 };

bool is_full_run(void)
{
    return g_strcmp0(g_getenv("THUMBPRINT_FULL"), "1") == 0;
}

TCase *test_case(Suite *suite, const char *name)
{
    TCase *tcase = tcase_create(name);
    // The long sweeps have no limit, which Check spells 0.
    tcase_set_timeout(tcase, is_full_run() ? 0 : TIME_LIMIT_SECONDS);
    suite_add_tcase(suite, tcase);
    return tcase;
}

char *source_path(const char *relative)
{
    return g_build_filename(SOURCE_ROOT, relative, NULL);
}

char *scratch_path(const char *name)
{
    return g_build_filename(g_getenv("SCRATCH"), name, NULL);
}

char *scratch_file(const char *name, const char *text)
{
    char *path = scratch_path(name);
    ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
    return path;
}

void ran_clear(Ran *ran)
{
    g_clear_pointer(&ran->out, g_free);
    g_clear_pointer(&ran->err, g_free);
}

static Ran run_command(const char *command)
{
    const char *argv[] = {"/bin/sh", "-c", command, NULL};
    Ran ran = {0};
    int wait_status = 0;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(g_getenv("SCRATCH"), (char **)argv, NULL, G_SPAWN_STDIN_FROM_DEV_NULL, NULL,
                      NULL, &ran.out, &ran.err, &wait_status, &error))
        ck_abort_msg("%s: %s", command, error->message);
    ran.status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -WTERMSIG(wait_status);
    return ran;
}

Ran run(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *command = g_strdup_vprintf(format, args);
    va_end(args);
    return run_command(command);
}

char *run_ok(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *command = g_strdup_vprintf(format, args);
    va_end(args);
    g_auto(Ran) ran = run_command(command);
    ck_assert_msg(ran.status == 0, "status %d from %.1000s\n%.1000s%.1500s", ran.status, command,
                  ran.out, ran.err);
    return g_steal_pointer(&ran.out);
}

int main(void)
{
    g_autofree char *scratch = g_dir_make_tmp("thumbprint-test-XXXXXX", NULL);
    g_assert_nonnull(scratch);
    g_autofree char *path = g_strconcat(BUILD_ROOT ":", g_getenv("PATH"), NULL);
    g_setenv("SCRATCH", scratch, TRUE);
    g_setenv("SOURCE", SOURCE_ROOT, TRUE);
    g_setenv("BUILD", BUILD_ROOT, TRUE);
    g_setenv("PATH", path, TRUE);

    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);

    const char *remove[] = {"rm", "-rf", scratch, NULL};
    g_spawn_sync(NULL, (char **)remove, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                 NULL);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
