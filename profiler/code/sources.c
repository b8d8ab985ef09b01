#include "profiler/code/sources.h"

#include "loader/input.h"

#include <string.h>
#include <sys/stat.h>

enum { TAB_WIDTH = 4 };

struct Sources {
    char *folder;
    GHashTable *files; // from path to a GPtrArray of lines, which is empty if there is no file
};

Sources *sources_new(const char *folder)
{
    Sources *sources = g_new(Sources, 1);
    sources->folder = g_strdup(folder);
    sources->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return sources;
}

void sources_free(Sources *sources)
{
    g_hash_table_unref(sources->files);
    g_free(sources->folder);
    g_free(sources);
}

// The path comes from the firmware, and may name a device or a pipe.
static char *read_regular_file(const char *path)
{
    struct stat status;
    bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    return regular ? input_read_text(path, SOURCES_MAX_FILE_SIZE, NULL) : NULL;
}

static char *find_text(const Sources *sources, const char *path)
{
    // The firmware may have been built on Windows.
    g_autofree char *portable = g_strdelimit(g_strdup(path), "\\", '/');
    for (const char *end = portable; sources->folder && end; end = strchr(end + 1, '/')) {
        g_autofree char *candidate = g_build_filename(sources->folder, end, NULL);
        char *text = read_regular_file(candidate);
        if (text || !*end)
            return text;
    }
    return read_regular_file(path);
}

static GPtrArray *split_lines(char *text)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (char *line; (line = input_take_line(&text));)
        g_ptr_array_add(lines, g_strdup(g_strchomp(line)));
    return lines;
}

static char *expand_tabs(const char *line)
{
    GString *expanded = g_string_new(NULL);
    for (; *line; line++) {
        if (*line == '\t')
            g_string_append_printf(expanded, "%*s", (int)(TAB_WIDTH - expanded->len % TAB_WIDTH),
                                   "");
        else
            g_string_append_c(expanded, *line);
    }
    return g_string_free(expanded, FALSE);
}

char *sources_line(Sources *sources, const char *path, uint32_t line)
{
    GPtrArray *lines = g_hash_table_lookup(sources->files, path);
    if (!lines) {
        g_autofree char *text = find_text(sources, path);
        lines = split_lines(text);
        g_hash_table_insert(sources->files, g_strdup(path), lines);
    }
    // Line 0 is code that the compiler ties to no line.
    if (line == 0)
        return g_strdup("");
    return line <= lines->len ? expand_tabs(lines->pdata[line - 1]) : NULL;
}
