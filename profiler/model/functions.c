// The table of functions: making it from an image, and finding a row by name or address.
#include "profiler/model/parts.h"

#include <stdlib.h>

static void clear_function(void *element)
{
    Function *function = element;
    g_free(function->name);
    g_free(function->symbol);
    g_strfreev(function->aliases);
    g_free(function->clone_of);
}

GArray *function_array_new(void)
{
    GArray *functions = g_array_new(FALSE, TRUE, sizeof(Function));
    g_array_set_clear_func(functions, clear_function);
    return functions;
}

GHashTable *name_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

char *name_make_unique(GHashTable *taken, const char *name)
{
    guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name)) + 1;
    g_hash_table_insert(taken, g_strdup(name), GUINT_TO_POINTER(uses));
    return uses == 1 ? g_strdup(name) : g_strdup_printf("%s#%u", name, uses);
}

static FunctionKind kind_of(const Procedure *procedure)
{
    switch (procedure->kind) {
    case PROCEDURE_VENEER:
        return FUNCTION_VENEER;
    case PROCEDURE_MCOUNT_HOOK:
    case PROCEDURE_PLAIN_MCOUNT:
        return FUNCTION_HOOK;
    default:
        return FUNCTION_PLAIN;
    }
}

GArray *functions_describe(const Image *image, const Counts *counts)
{
    GArray *functions = function_array_new();
    size_t count;
    const Procedure *procedures = image_procedures(image, &count);
    for (size_t i = 0; i < count; i++) {
        const Procedure *procedure = &procedures[i];
        Function function = {
            .name = g_strdup(procedure->name),
            .symbol = g_strdup(procedure->elf_name),
            .aliases = g_strdupv((char **)procedure->aliases),
            .clone_of = g_strdup(procedure->clone_of),
            .kind = kind_of(procedure),
            .address = procedure->address,
            .size = procedure->size,
        };
        g_array_append_val(functions, function);
    }

    g_autoptr(GHashTable) taken = name_table_new();
    for (guint i = 0; i < counts->dynamic->len; i++) {
        const DynamicProcedure *dynamic = &g_array_index(counts->dynamic, DynamicProcedure, i);
        g_autofree char *stem = g_strdup_printf("dynamic_%08x", dynamic->address);
        char *name = name_make_unique(taken, stem);
        Function function = {
            .name = name,
            .symbol = g_strdup(name),
            .aliases = g_new0(char *, 1),
            .kind = FUNCTION_DYNAMIC,
            .address = dynamic->address,
            .size = (uint32_t)g_bytes_get_size(dynamic->code),
        };
        g_array_append_val(functions, function);
    }
    return functions;
}

const char *profile_function_name(const Profile *profile, uint32_t function)
{
    return function == COUNTS_NONE ? "<exception>" : profile->functions[function].name;
}

static int compare_entry(const void *address, const void *function)
{
    return compare_numbers(*(const uint32_t *)address, ((const Function *)function)->address);
}

// By address and not by number, as a saved profile keeps the numbers that it was made with.
static uint32_t function_of(const Profile *profile, const Procedure *procedure)
{
    size_t static_count = profile->function_count - profile->counts->dynamic->len;
    if (!procedure || static_count == 0)
        return COUNTS_NONE;
    const Function *found = bsearch(&procedure->address, profile->functions, static_count,
                                    sizeof(Function), compare_entry);
    return found ? (uint32_t)(found - profile->functions) : COUNTS_NONE;
}

uint32_t profile_find_function(const Profile *profile, const char *name, GError **error)
{
    uint32_t found = COUNTS_NONE;
    for (uint32_t i = 0; i < profile->function_count && found == COUNTS_NONE; i++) {
        if (g_str_equal(profile->functions[i].name, name))
            found = i;
    }
    if (found == COUNTS_NONE) {
        const Procedure *procedure = image_find_procedure(profile->image, name, error);
        if (!procedure)
            return COUNTS_NONE;
        found = function_of(profile, procedure);
    }
    if (found == COUNTS_NONE || profile->functions[found].kind == FUNCTION_HOOK) {
        profile_refuse(error, "'%s' is not a function of this profile", name);
        return COUNTS_NONE;
    }
    return found;
}

const DynamicProcedure *profile_dynamic_code(const Profile *profile, uint32_t function)
{
    const GArray *dynamic = profile->counts->dynamic;
    uint32_t first = profile->function_count - dynamic->len;
    return function < first ? NULL : &g_array_index(dynamic, DynamicProcedure, function - first);
}

static int compare_covered(const void *key, const void *row)
{
    uint32_t address = *(const uint32_t *)key;
    const InsnCount *insn = row;
    return address < insn->address ? -1 : address - insn->address >= insn->size;
}

const InsnCount *profile_instruction_at(const Profile *profile, uint32_t address)
{
    const GArray *rows = profile->counts->instructions;
    if (rows->len == 0)
        return NULL;
    return bsearch(&address, rows->data, rows->len, sizeof(InsnCount), compare_covered);
}

uint32_t profile_function_at(const Profile *profile, uint32_t address)
{
    const InsnCount *insn = profile_instruction_at(profile, address);
    if (insn)
        return insn->procedure;
    return function_of(profile, image_procedure_at(profile->image, address));
}
