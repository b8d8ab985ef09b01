#include "profiler/advice/constants.h"

#include "loader/signature.h"
#include "loader/symbols.h"
#include "profiler/advice/arguments.h"
#include "profiler/code/code.h"

enum { WORD = 4 };

// A parameter that arrives in registers.
typedef struct {
    Parameter parameter;
    uint32_t index;
    uint32_t slot;
    bool declared; // and not merely a register that the code reads
} Argument;

typedef struct {
    Argument items[ARGUMENT_REGISTERS];
    uint32_t count;
} Arguments;

const char *argument_register(const ArgumentFinding *finding)
{
    static const char *const names[] = {"r0", "r1", "r2", "r3", "s0", "s1", "s2", "s3"};
    return names[finding->slot];
}

// By the procedure call standard, as far as that needs no knowledge of what a structure holds.
static Arguments place_declared(const Signature *signature, bool hard_float)
{
    Arguments arguments = {0};
    const Parameter *result = &signature->result;
    bool is_composite = result->kind == VALUE_COMPOSITE;
    if (is_composite && (hard_float || !signature->is_c))
        return arguments;
    uint32_t taken = is_composite && result->size > WORD; // slots, a bit for each
    for (uint32_t i = 0; i < signature->parameters->len; i++) {
        Parameter parameter = g_array_index(signature->parameters, Parameter, i);
        if (parameter.kind == VALUE_COMPOSITE || parameter.size == 0 || parameter.size > 2 * WORD)
            break;
        bool in_fpu = hard_float && parameter.kind == VALUE_FLOAT;
        uint32_t words = parameter.size > WORD ? 2 : 1;
        uint32_t mask = (1U << words) - 1;
        uint32_t slot = in_fpu ? ARGUMENT_S0 : 0;
        uint32_t end = in_fpu ? ARGUMENT_REGISTERS : ARGUMENT_S0;
        while (slot < end && (taken >> slot & mask))
            slot += words;
        // A core register that is skipped stays empty; an FPU register is filled later.
        taken |= in_fpu ? mask << slot : (1U << MIN(slot + words, end)) - 1;
        if (slot < end)
            arguments.items[arguments.count++] = (Argument){parameter, i, slot, true};
    }
    return arguments;
}

// Clang drops and moves the parameters of a static function without renaming it. So from the first
// that is not where the standard has it, only those stay that the debugging information vouches
// for.
static Arguments without_displaced(Arguments declared)
{
    Arguments kept = {0};
    bool doubted = false;
    for (const Argument *argument = declared.items; argument < declared.items + declared.count;
         argument++) {
        ParameterPlace place = argument->parameter.place;
        bool in_fpu = argument->slot >= ARGUMENT_S0;
        bool agrees = place == (in_fpu ? PLACE_FPU : PLACE_R0 + argument->slot);
        doubted |= !agrees && place != PLACE_UNKNOWN;
        if (!doubted || (agrees && !in_fpu))
            kept.items[kept.count++] = *argument;
    }
    return kept;
}

static Arguments place_used(const ArgumentUse *uses)
{
    Arguments arguments = {0};
    for (uint32_t slot = 0; slot < ARGUMENT_S0; slot++) {
        if (uses[slot].used)
            arguments.items[arguments.count++] = (Argument){{.size = WORD}, slot, slot, false};
    }
    return arguments;
}

static bool is_on_a_stack(const Profile *profile, uint32_t address)
{
    for (guint i = 0; i < profile->counts->stacks->len; i++) {
        const StackCount *stack = &g_array_index(profile->counts->stacks, StackCount, i);
        if (stack->top - address <= stack->peak)
            return true;
    }
    return false;
}

// The address of a local or of a block on the heap may never vary, and is still no constant.
static bool is_link_time_value(const Profile *profile, const Argument *argument, uint32_t value)
{
    enum { RAM = 0x20000000, PERIPHERALS = 0x40000000 };
    if (argument->declared && argument->parameter.kind != VALUE_POINTER)
        return true;
    uint32_t available;
    if (value == 0 || image_object_at(profile->image, value) ||
        image_bytes_at(profile->image, value, &available))
        return true;
    return !is_on_a_stack(profile, value) &&
           (value >= PERIPHERALS || (!argument->declared && value < RAM));
}

static void find_constant(const Profile *profile, const ArgumentCount *seen,
                          const Argument *argument, ArgumentFinding finding, GArray *found)
{
    for (uint32_t word = 0; word * WORD < argument->parameter.size; word++) {
        uint32_t slot = argument->slot + word;
        if (seen->ones[slot] & seen->zeros[slot])
            return;
        finding.value |= (uint64_t)seen->ones[slot] << 32 * word;
    }
    finding.size = argument->parameter.size;
    finding.is_float = argument->parameter.kind == VALUE_FLOAT;
    if (profile->functions[seen->procedure].calls.calls > 1 &&
        is_link_time_value(profile, argument, (uint32_t)finding.value))
        g_array_append_val(found, finding);
}

static void find_promotion(const ArgumentUse *uses, const Argument *argument,
                           ArgumentFinding finding, GArray *found)
{
    if (argument->declared && argument->parameter.kind != VALUE_POINTER)
        return;
    const ArgumentUse *use = &uses[argument->slot];
    if (use->escapes || use->low < 0 || use->low == use->high ||
        use->high - use->low > PROMOTION_MAX_BYTES)
        return;
    finding.size = (uint32_t)(use->high - use->low);
    finding.value = (uint64_t)use->low;
    g_array_append_val(found, finding);
}

static void examine_function(const Profile *profile, const ArgumentCount *seen,
                             Constants *constants)
{
    const Function *function = &profile->functions[seen->procedure];
    g_autoptr(Signature) signature =
        function->clone_of ? NULL : image_signature(profile->image, function->procedure);
    ArgumentUse uses[ARGUMENT_S0];
    arguments_follow(profile, seen->procedure, !signature || signature->result.size > 0, uses);
    bool hard_float = image_attributes(profile->image)->hard_float_abi;
    Arguments arguments =
        signature ? without_displaced(place_declared(signature, hard_float && !signature->variadic))
                  : place_used(uses);
    for (const Argument *argument = arguments.items; argument < arguments.items + arguments.count;
         argument++) {
        ArgumentFinding finding = {.function = seen->procedure,
                                   .slot = argument->slot,
                                   .index = argument->index,
                                   .name = argument->parameter.name};
        find_constant(profile, seen, argument, finding, constants->constant);
        find_promotion(uses, argument, finding, constants->by_value);
    }
}

static void find_never_written(const Profile *profile, Constants *constants)
{
    for (guint i = 0; i < profile->counts->variables->len; i++) {
        const VariableCount *variable =
            &g_array_index(profile->counts->variables, VariableCount, i);
        const Symbol *symbol = image_object_at(profile->image, variable->address);
        if (variable->use != VARIABLE_READ || symbol == NULL)
            continue;
        NeverWritten found = {symbol->name, variable->address, variable->size};
        g_array_append_val(constants->never_written, found);
        constants->ram_freed += variable->size;
    }
}

static void measure_coverage(const Survey *survey, Constants *constants)
{
    for (uint32_t function = 0; function < survey->graph.function_count; function++) {
        if (survey->origins[function].fixed)
            continue;
        g_autoptr(GArray) all = code_decode(survey->profile, function);
        for (guint i = 0; i < all->len; i++) {
            const CodeInsn *code = &g_array_index(all, CodeInsn, i);
            constants->code_bytes += code->insn.size;
            constants->covered_bytes += code->count ? code->insn.size : 0;
        }
    }
}

static int compare_sizes(const void *a, const void *b)
{
    return compare_numbers(((const NeverWritten *)b)->size, ((const NeverWritten *)a)->size);
}

static int compare_calls(const void *a, const void *b, void *data)
{
    const Function *functions = data;
    return compare_numbers(functions[((const ArgumentFinding *)b)->function].calls.calls,
                           functions[((const ArgumentFinding *)a)->function].calls.calls);
}

Constants *constants_find(const Survey *survey, bool constants, bool promotion)
{
    const Profile *profile = survey->profile;
    const GArray *arguments = profile->counts->arguments;
    Constants *found = g_new(Constants, 1);
    *found = (Constants){
        .recorded = arguments->len > 0,
        .never_written = g_array_new(FALSE, FALSE, sizeof(NeverWritten)),
        .constant = g_array_new(FALSE, FALSE, sizeof(ArgumentFinding)),
        .by_value = g_array_new(FALSE, FALSE, sizeof(ArgumentFinding)),
    };
    if (!found->recorded)
        return found;
    measure_coverage(survey, found);
    for (guint i = 0; i < arguments->len; i++) {
        const ArgumentCount *seen = &g_array_index(arguments, ArgumentCount, i);
        const Origin *origin = &survey->origins[seen->procedure];
        if (!origin->fixed && origin->obstacle != REASON_HANDLER)
            examine_function(profile, seen, found);
    }
    if (constants)
        find_never_written(profile, found);
    else
        g_array_set_size(found->constant, 0);
    if (!promotion)
        g_array_set_size(found->by_value, 0);
    g_array_sort(found->never_written, compare_sizes);
    g_array_sort_with_data(found->constant, compare_calls, profile->functions);
    g_array_sort_with_data(found->by_value, compare_calls, profile->functions);
    return found;
}

void constants_free(Constants *constants)
{
    g_array_unref(constants->never_written);
    g_array_unref(constants->constant);
    g_array_unref(constants->by_value);
    g_free(constants);
}
