#include "gui/views/source_lines.h"

#include "profiler/code/sources.h"

enum { LONGEST_GAP = 24 };

static int compare_lines(const void *left, const void *right)
{
    const ListingRow *a = left;
    const ListingRow *b = right;
    int files = strcmp(a->file, b->file);
    return files ? files : compare_numbers(a->line, b->line);
}

static int compare_files(const void *left, const void *right, void *own_file)
{
    return (strcmp(((const ListingRow *)left)->file, own_file) != 0) -
           (strcmp(((const ListingRow *)right)->file, own_file) != 0);
}

static void add_line(void *into, const void *from)
{
    ListingRow *sum = into;
    const ListingRow *more = from;
    if (more->calls_cost.cycles > sum->calls_cost.cycles || sum->callee == COUNTS_NONE)
        sum->callee = more->callee;
    sum->calls_cost = cost_add(sum->calls_cost, more->calls_cost);
    sum->cycles += more->cycles;
    sum->count = MAX(sum->count, more->count);
}

// The source rows, each with the dearest callee of the instructions under it.
static GArray *source_rows(const GArray *rows)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(ListingRow));
    uint64_t dearest = 0;
    for (uint32_t i = 0; i < rows->len; i++) {
        const ListingRow *row = &g_array_index(rows, ListingRow, i);
        if (row->kind == ROW_SOURCE) {
            g_array_append_val(lines, *row);
            dearest = 0;
        } else if (lines->len > 0 && row->callee != COUNTS_NONE &&
                   row->calls_cost.cycles >= dearest) {
            g_array_index(lines, ListingRow, lines->len - 1).callee = row->callee;
            dearest = row->calls_cost.cycles;
        }
    }
    return lines;
}

static void fill_gap(Listing *listing, Sources *sources, const ListingRow *above,
                     const ListingRow *below)
{
    if (strcmp(above->file, below->file) != 0 || below->line - above->line > LONGEST_GAP)
        return;
    for (uint32_t line = above->line + 1; line < below->line; line++) {
        g_autofree char *text = sources_line(sources, above->file, line);
        ListingRow row = {ROW_SOURCE, g_string_chunk_insert(listing->strings, text ? text : ""),
                          above->file, line, .callee = COUNTS_NONE};
        g_array_append_val(listing->rows, row);
    }
}

void listing_keep_source(Listing *listing, const char *source_dir)
{
    g_autoptr(GArray) lines = source_rows(listing->rows);
    if (lines->len == 0)
        return;
    const char *own_file = g_array_index(lines, ListingRow, 0).file;
    if (g_strcmp0(listing->missing_source, own_file) == 0)
        return;
    array_coalesce(lines, compare_lines, add_line);
    g_array_sort_with_data(lines, compare_files, (void *)own_file);

    g_autoptr(Sources) sources = sources_new(source_dir);
    g_array_set_size(listing->rows, 0);
    for (uint32_t i = 0; i < lines->len; i++) {
        const ListingRow *line = &g_array_index(lines, ListingRow, i);
        if (i > 0)
            fill_gap(listing, sources, line - 1, line);
        g_array_append_val(listing->rows, *line);
    }
}
