#include "profiler/advice/origin.h"

#include "loader/signature.h"
#include "loader/symbols.h"

// The toolchains' libraries, by the folders in which their sources lie when they are built.
static const char library_folders[] =
    "(^|[/\\\\])(newlib|libgloss|libgcc|libstdc\\+\\+-v3|picolibc[^/]*/"
    "(semihost|picocrt|libc|libm)|"
    "picocrt|semihost/machine|compiler-rt|libcxx|libcxxabi|libunwind|"
    "rustc/[0-9a-f]+/library)[/\\\\]";

bool origins_are_known(const Profile *profile)
{
    const Symbol *symbol = image_symbol_named(profile->image, "main");
    uint32_t address = symbol ? symbol->address : image_entry(profile->image) & ~1U;
    SourceLine line;
    return image_line_at(profile->image, address, &line);
}

static bool is_assembly(const ProcedureSource *source)
{
    return g_str_has_suffix(source->unit, ".s") || g_str_has_suffix(source->unit, ".S") ||
           (source->producer && g_str_has_prefix(source->producer, "GNU AS"));
}

// Names that begin with an underscore are the implementation's, unless they are mangled.
static bool is_reserved(const char *name)
{
    return name[0] == '_' && name[1] != 'Z' && name[1] != 'R';
}

static Origin classify(const Profile *profile, const Function *function, GRegex *libraries,
                       bool known)
{
    ProcedureSource source;
    if (function->kind != FUNCTION_PLAIN || !function->procedure ||
        !function->procedure->has_symbol)
        return (Origin){REASON_ASSEMBLY, true, NULL};
    if (!image_procedure_source(profile->image, function->procedure, &source)) {
        bool foreign = known || is_reserved(function->symbol);
        return (Origin){foreign ? REASON_LIBRARY : REASON_NONE, foreign, NULL};
    }
    if (g_regex_match(libraries, source.unit, 0, NULL))
        return (Origin){REASON_LIBRARY, true, source.unit};
    g_autoptr(Signature) signature = image_signature(profile->image, function->procedure);
    if (is_assembly(&source) || signature == NULL)
        return (Origin){REASON_ASSEMBLY, true, source.unit};

    // C++ makes its inline functions and templates weak, and those can be inlined.
    const Symbol *symbol = image_symbol_named(profile->image, function->symbol);
    if (signature->is_c && symbol && symbol->weak)
        return (Origin){REASON_WEAK, false, source.unit};
    return (Origin){signature->variadic ? REASON_VARIADIC : REASON_NONE, false, source.unit};
}

static void mark_handler(const Profile *profile, Origin *origins, uint32_t function)
{
    if (function < profile->function_count)
        origins[function].obstacle = REASON_HANDLER;
}

static void mark_handlers(const Profile *profile, Origin *origins)
{
    const GArray *interrupts = profile->counts->interrupts;
    for (guint i = 0; i < interrupts->len; i++)
        mark_handler(profile, origins, g_array_index(interrupts, InterruptCount, i).procedure);
    size_t count;
    const VectorTable *tables = image_vector_tables(profile->image, &count);
    for (const VectorTable *table = tables; table < tables + count; table++) {
        uint32_t vector = 0;
        for (uint32_t i = 1; i < table->count; i++) {
            if (image_read(profile->image, table->address + 4 * i, &vector, 4) && (vector & 1))
                mark_handler(profile, origins, profile_function_at(profile, vector - 1));
        }
    }
}

Origin *origins_find(const Profile *profile)
{
    g_autoptr(GRegex) libraries = g_regex_new(library_folders, 0, 0, NULL);
    bool known = origins_are_known(profile);
    Origin *origins = g_new0(Origin, profile->function_count + 1);
    for (uint32_t i = 0; i < profile->function_count; i++) {
        origins[i] = classify(profile, &profile->functions[i], libraries, known);
        if (g_str_equal(profile->functions[i].symbol, "main"))
            origins[i].obstacle = REASON_MAIN;
    }
    mark_handlers(profile, origins);
    return origins;
}
