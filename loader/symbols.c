#include "loader/internal.h"
#include "loader/names.h"
#include "loader/sorted.h"

#include <string.h>

enum { MAX_CANDIDATES = 8 };

static int compare_symbols(const void *a, const void *b)
{
    return compare_numbers(((const Symbol *)a)->address, ((const Symbol *)b)->address);
}

// Where objects overlap, the bytes go to the one that begins first.
static void index_objects(Image *image)
{
    uint32_t covered = 0;
    for (guint i = 0; i < image->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(image->symbols, Symbol, i);
        SymbolRange range = {MAX(symbol->address, covered), symbol->address + symbol->size, symbol};
        if (symbol->kind == SYMBOL_OBJECT && range.low < range.high) {
            g_array_append_val(image->objects, range);
            covered = range.high;
        }
    }
}

void symbols_index(Image *image)
{
    g_array_sort(image->symbols, compare_symbols);
    sorted_sort(image->mappings);
    index_objects(image);
    const Symbol *hook = image_symbol_named(image, "__gnu_mcount_nc");
    image->has_hook = hook != NULL;
    image->hook = hook != NULL ? hook->address & ~1U : 0;
}

const Symbol *image_symbols(const Image *image, size_t *count)
{
    *count = image->symbols->len;
    return (const Symbol *)image->symbols->data;
}

const Symbol *image_symbol_named(const Image *image, const char *elf_name)
{
    // The last global one wins: an application lies above its bootloader.
    const Symbol *found = NULL;
    for (guint i = 0; i < image->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(image->symbols, Symbol, i);
        if (strcmp(symbol->elf_name, elf_name) == 0 && (found == NULL || symbol->global)) {
            found = symbol;
        }
    }
    return found;
}

const Symbol *image_object_at(const Image *image, uint32_t address)
{
    const SymbolRange *range = sorted_range_at(image->objects, address);
    return range != NULL ? range->symbol : NULL;
}

// The procedure that `symbol` is a name of, or NULL.
static const Procedure *procedure_of(const Image *image, const Symbol *symbol)
{
    const Procedure *procedure = image_procedure_at(image, symbol->address);
    bool begins_it = procedure != NULL && procedure->address == symbol->address;
    return begins_it && symbol->kind != SYMBOL_OBJECT ? procedure : NULL;
}

typedef bool Matcher(const Symbol *symbol, const char *name);

static bool matches_exactly(const Symbol *symbol, const char *name)
{
    return strcmp(symbol->elf_name, name) == 0 || strcmp(symbol->name, name) == 0;
}

// Few people space a list of parameters as the demangler does.
static bool matches_but_for_spaces(const Symbol *symbol, const char *name)
{
    for (const char *own = symbol->name;; own++, name++) {
        own += strspn(own, " ");
        name += strspn(name, " ");
        if (*own != *name || *own == '\0') {
            return *own == *name;
        }
    }
}

static bool matches_without_parameters(const Symbol *symbol, const char *name)
{
    if (strstr(symbol->name, name) == NULL || names_clone_suffix(symbol->elf_name) != NULL) {
        return false;
    }
    g_autofree char *bare = names_try_demangle(symbol->elf_name, false);
    return g_strcmp0(bare, name) == 0;
}

// Scopes are looked for one after another, so `Fir::step` finds `<dsp::Fir<8> as Filter>::step`.
static bool resembles(const Symbol *symbol, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "::", 0);
    const char *rest = symbol->name;
    for (char **part = parts; *part != NULL && rest != NULL; part++) {
        rest = strcasestr(rest, *part);
        rest = rest != NULL ? rest + strlen(*part) : NULL;
    }
    return name[0] != '\0' && rest != NULL;
}

// What follows "file.c:" in `name`, if that is the symbol's file; else all of `name`.
static const char *without_file(const Symbol *symbol, const char *name)
{
    size_t length = symbol->file != NULL ? strlen(symbol->file) : 0;
    if (length > 0 && strncmp(name, symbol->file, length) == 0 && name[length] == ':') {
        return name + length + 1;
    }
    return name;
}

// Gives one matching symbol for each address.
static GPtrArray *find_matches(const Image *image, const char *name, Matcher *matches,
                               bool procedures_only)
{
    GPtrArray *found = g_ptr_array_new();
    const Symbol *last = NULL;
    for (guint i = 0; i < image->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(image->symbols, Symbol, i);
        if ((last == NULL || last->address != symbol->address) &&
            matches(symbol, without_file(symbol, name)) &&
            (!procedures_only || procedure_of(image, symbol) != NULL)) {
            g_ptr_array_add(found, (void *)symbol);
            last = symbol;
        }
    }
    return found;
}

static char *list_candidates(const Image *image, const GPtrArray *symbols)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(symbols->len, MAX_CANDIDATES); i++) {
        const Symbol *symbol = symbols->pdata[i];
        const Procedure *procedure = procedure_of(image, symbol);
        g_string_append(list, i > 0 ? ", " : "");
        if (procedure != NULL && procedure->elf_name == symbol->elf_name) {
            g_string_append(list, procedure->name);
        } else if (symbol->file != NULL) {
            g_string_append_printf(list, "%s:%s", symbol->file, symbol->name);
        } else {
            g_string_append(list, symbol->name);
        }
    }
    if (symbols->len > MAX_CANDIDATES) {
        g_string_append_printf(list, " and %u more", symbols->len - MAX_CANDIDATES);
    }
    return g_string_free(list, FALSE);
}

static void fail_unknown(const Image *image, const char *name, bool procedures_only, GError **error)
{
    g_autoptr(GPtrArray) exact = find_matches(image, name, matches_exactly, false);
    g_autoptr(GPtrArray) similar = find_matches(image, name, resembles, procedures_only);
    g_autoptr(GString) hint = g_string_new(NULL);
    if (exact->len > 0) {
        g_string_append(hint, ": that is a variable or a label");
    } else if (similar->len > 0) {
        g_autofree char *list = list_candidates(image, similar);
        g_string_append_printf(hint, "; similar names: %s", list);
    } else if (image->symbols->len == 0) {
        g_string_append(hint, ": it has no symbols, so functions have names like sub_08000130");
    }
    image_fail(error, IMAGE_ERROR_UNKNOWN_NAME, "%s has no %s `%s`%s", image_name(image),
               procedures_only ? "function" : "symbol", name, hint->str);
}

static const Symbol *find(const Image *image, const char *name, bool procedures_only,
                          GError **error)
{
    for (guint i = 0; i < image->procedures->len; i++) {
        if (strcmp(g_array_index(image->procedures, Procedure, i).name, name) == 0) {
            return &g_array_index(image->procedure_symbols, Symbol, i);
        }
    }
    Matcher *const matchers[] = {matches_exactly, matches_but_for_spaces,
                                 matches_without_parameters};
    for (size_t i = 0; i < G_N_ELEMENTS(matchers); i++) {
        g_autoptr(GPtrArray) found = find_matches(image, name, matchers[i], procedures_only);
        if (found->len == 1) {
            return found->pdata[0];
        }
        if (found->len > 1) {
            g_autofree char *list = list_candidates(image, found);
            image_fail(error, IMAGE_ERROR_AMBIGUOUS_NAME, "`%s` is ambiguous in %s: it may be %s",
                       name, image_name(image), list);
            return NULL;
        }
    }
    fail_unknown(image, name, procedures_only, error);
    return NULL;
}

const Symbol *image_find_symbol(const Image *image, const char *name, GError **error)
{
    return find(image, name, false, error);
}

const Procedure *image_find_procedure(const Image *image, const char *name, GError **error)
{
    const Symbol *symbol = find(image, name, true, error);
    return symbol != NULL ? image_procedure_at(image, symbol->address) : NULL;
}
