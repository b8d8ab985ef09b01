#include "profiler/gates/diff.h"

#include "profiler/cuts.h"
#include "profiler/gates/gate.h"
#include "profiler/units.h"

#include <string.h>

static const char *const metric_names[METRICS] = {"cycles", "instructions", "stack", "size"};

bool metric_parse(const char *text, Metric *metric, GError **error)
{
    int choice = units_parse_choice(text, "metric", metric_names, METRICS, error);
    if (choice >= 0)
        *metric = (Metric)choice;
    return choice >= 0;
}

const char *metric_name(Metric metric)
{
    return metric_names[metric];
}

static bool is_cost(Metric metric)
{
    return metric == METRIC_CYCLES || metric == METRIC_INSTRUCTIONS;
}

static uint64_t cost_in(Cost cost, Metric metric)
{
    return metric == METRIC_CYCLES ? cost.cycles : cost.instructions;
}

// The bytes to be programmed.
static uint64_t image_size(const Image *image)
{
    size_t count;
    const Section *sections = image_sections(image, &count);
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += sections[i].has_contents ? sections[i].size : 0;
    return size;
}

static uint64_t run_value(const Profile *profile, Metric metric)
{
    if (is_cost(metric))
        return cost_in(profile->counts->total, metric);
    if (metric == METRIC_SIZE)
        return image_size(profile->image);
    const StackCount *stack = profile_deepest_stack(profile);
    return stack ? stack->peak : 0;
}

static uint64_t function_value(const Function *function, Metric metric, Cost cost)
{
    if (is_cost(metric))
        return cost_in(cost, metric);
    return metric == METRIC_STACK ? function->peak_stack : function->size;
}

// In whole numbers, so that growth of exactly the tolerance passes.
static bool exceeds(const Judgement *judgement, uint64_t tolerance)
{
    enum { WHOLE = 1000000 };
    unsigned __int128 before = (unsigned __int128)judgement->sums[OLD] * judgement->calls[NEW];
    unsigned __int128 after = (unsigned __int128)judgement->sums[NEW] * judgement->calls[OLD];
    unsigned __int128 allowed;
    if (__builtin_mul_overflow(before / WHOLE, tolerance, &allowed))
        return false;
    return after > before && after - before > allowed + before % WHOLE * tolerance / WHOLE;
}

static void judge(Diff *diff, Judgement *judgement)
{
    Metric metric = diff->request.metric;
    for (int side = OLD; side < SIDES; side++) {
        const Profile *profile = diff->request.profiles[side];
        judgement->calls[side] = 1;
        if (judgement->functions[side] == COUNTS_NONE) {
            judgement->sums[side] = run_value(profile, metric);
            continue;
        }
        const Function *function = &profile->functions[judgement->functions[side]];
        judgement->sums[side] = function_value(function, metric, function->whole.total);
        if (is_cost(metric))
            judgement->calls[side] = MAX(function->whole.calls, 1);
    }
    judgement->breach = diff->request.gated && exceeds(judgement, diff->request.tolerance);
}

// The '=' of OLD=NEW, or NULL. A name may hold one too, as `operator=(T)` does.
static const char *find_rename(const Profile *old, const char *text)
{
    if (profile_find_function(old, text, NULL) != COUNTS_NONE)
        return NULL;
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
        g_autofree char *name = g_strndup(text, equals - text);
        if (profile_find_function(old, name, NULL) != COUNTS_NONE)
            return equals;
    }
    return strchr(text, '=');
}

// Whether another function that it reaches calls it. A profile does not say how often that nested.
static bool recurses_through_others(const Profile *profile, uint32_t function)
{
    const Arcs *arcs = &profile->arcs[ARCS_EXACT];
    g_autofree bool *reached = g_new0(bool, profile->function_count);
    arcs_mark_callees(profile, arcs, function, reached);
    IndexList into = arcs_into(arcs, function);
    for (uint32_t i = 0; i < into.count; i++) {
        uint32_t caller = arcs->items[into.items[i]].caller;
        if (caller != COUNTS_NONE && caller != function && reached[caller])
            return true;
    }
    return false;
}

static bool judge_function(Diff *diff, const char *text, GError **error)
{
    const DiffRequest *request = &diff->request;
    const char *equals = find_rename(request->profiles[OLD], text);
    g_autofree char *old_name =
        g_strstrip(equals ? g_strndup(text, equals - text) : g_strdup(text));
    g_autofree char *new_name = g_strstrip(g_strdup(equals ? equals + 1 : text));
    Judgement judgement;
    for (int side = OLD; side < SIDES; side++) {
        judgement.functions[side] =
            gate_find_function(request->profiles[side], request->paths[side],
                               side == OLD ? old_name : new_name, error);
        if (judgement.functions[side] == COUNTS_NONE)
            return false;
    }
    if (is_cost(request->metric) &&
        recurses_through_others(request->profiles[NEW], judgement.functions[NEW]))
        g_ptr_array_add(diff->caveats,
                        g_strdup_printf("'%s' may recurse through other functions, and its mean "
                                        "cannot show that recursion growing; judge its caller",
                                        new_name));
    judge(diff, &judgement);
    g_array_append_val(diff->judgements, judgement);
    return true;
}

// Gives each name a number, which both runs share. A renamed function shares its old name's.
typedef struct {
    GHashTable *numbers[SIDES];
    uint32_t count;
} Names;

static uint32_t name_number(Names *names, int side, const char *name)
{
    void *number;
    if (g_hash_table_lookup_extended(names->numbers[side], name, NULL, &number))
        return GPOINTER_TO_UINT(number);
    number = GUINT_TO_POINTER(names->count++);
    for (int either = OLD; either < SIDES; either++) {
        if (!g_hash_table_contains(names->numbers[either], name))
            g_hash_table_insert(names->numbers[either], (char *)name, number);
    }
    return GPOINTER_TO_UINT(number);
}

static void add_renames(Names *names, const Diff *diff)
{
    for (guint i = 0; i < diff->judgements->len; i++, names->count++) {
        const Judgement *judgement = &g_array_index(diff->judgements, Judgement, i);
        for (int side = OLD; side < SIDES; side++)
            g_hash_table_insert(
                names->numbers[side],
                diff->request.profiles[side]->functions[judgement->functions[side]].name,
                GUINT_TO_POINTER(names->count));
    }
}

static void set_change(GArray *changes, uint32_t index, int side, uint32_t id, uint64_t value)
{
    const Change absent = {.ids = {COUNTS_NONE, COUNTS_NONE}};
    while (changes->len <= index)
        g_array_append_val(changes, absent);
    Change *change = &g_array_index(changes, Change, index);
    change->ids[side] = id;
    change->values[side] += value;
}

static void add_functions(Diff *diff, Names *names, int side)
{
    const Profile *profile = diff->request.profiles[side];
    for (uint32_t i = 0; i < profile->function_count; i++) {
        const Function *function = &profile->functions[i];
        if (function->kind != FUNCTION_HOOK)
            set_change(diff->functions, name_number(names, side, function->name), side, i,
                       function_value(function, diff->request.metric, function->self));
    }
}

static bool is_judged(const Diff *diff, int side, uint32_t function)
{
    for (guint i = 0; i < diff->judgements->len; i++) {
        if (g_array_index(diff->judgements, Judgement, i).functions[side] == function)
            return true;
    }
    return diff->judgements->len == 0;
}

static void add_paths(Diff *diff, Names *names, PairMap *paths, int side)
{
    const Profile *profile = diff->request.profiles[side];
    const Tree *tree = &profile->tree;
    g_autofree uint32_t *indexes = g_new(uint32_t, tree->count);
    g_autofree bool *wanted = g_new(bool, tree->count);
    for (uint32_t i = 0; i < tree->count; i++) {
        const Context *node = &tree->nodes[i];
        bool root = node->parent == COUNTS_NONE;
        uint32_t name = name_number(names, side, profile_context_name(profile, node));
        indexes[i] = pair_map_intern(paths, root ? COUNTS_NONE : indexes[node->parent], name,
                                     diff->paths->len);
        wanted[i] = (!root && wanted[node->parent]) || is_judged(diff, side, node->function);
        set_change(diff->paths, indexes[i], side, i,
                   wanted[i] ? cost_in(node->self, diff->request.metric) : 0);
    }
}

static uint64_t magnitude(const Change *change)
{
    const uint64_t *values = change->values;
    return MAX(values[OLD], values[NEW]) - MIN(values[OLD], values[NEW]);
}

static int compare_largest_first(const void *a, const void *b)
{
    return compare_numbers(magnitude(b), magnitude(a));
}

static void keep_differences(GArray *changes)
{
    guint kept = 0;
    for (guint i = 0; i < changes->len; i++) {
        if (magnitude(&g_array_index(changes, Change, i)) > 0)
            g_array_index(changes, Change, kept++) = g_array_index(changes, Change, i);
    }
    g_array_set_size(changes, kept);
    g_array_sort(changes, compare_largest_first);
}

// For the stack, the one path that matters is the deepest.
static void add_deepest_path(Diff *diff, const Judgement *judgement)
{
    uint32_t index = diff->paths->len;
    for (int side = OLD; side < SIDES; side++) {
        const Profile *profile = diff->request.profiles[side];
        const StackCount *stack = profile_deepest_stack(profile);
        uint32_t deepest = stack ? stack->deepest : COUNTS_NONE;
        if (judgement->functions[side] != COUNTS_NONE)
            deepest = g_array_index(profile->counts->procedures, ProcedureCount,
                                    judgement->functions[side])
                          .peak_deepest;
        set_change(diff->paths, index, side, deepest, judgement->sums[side]);
    }
}

static void find_changes(Diff *diff)
{
    g_autoptr(GHashTable) old_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) new_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) paths = pair_map_new();
    Names names = {{old_numbers, new_numbers}, 0};
    add_renames(&names, diff);
    for (int side = OLD; side < SIDES; side++) {
        add_functions(diff, &names, side);
        if (is_cost(diff->request.metric))
            add_paths(diff, &names, paths, side);
    }
    if (diff->request.metric == METRIC_STACK) {
        for (guint i = 0; i < diff->judgements->len; i++)
            add_deepest_path(diff, &g_array_index(diff->judgements, Judgement, i));
        if (diff->judgements->len == 0)
            add_deepest_path(diff, &diff->total);
    }
    keep_differences(diff->functions);
    keep_differences(diff->paths);
}

// What a gate refuses, a plain comparison only mentions.
static bool refuse_or_note(Diff *diff, GError *problem, GError **error)
{
    if (problem && diff->request.gated) {
        g_propagate_error(error, problem);
        return false;
    }
    if (problem)
        g_ptr_array_add(diff->caveats, g_strdup(problem->message));
    g_clear_error(&problem);
    return true;
}

// A run that never sleeps fills the time that `--for` gives it, however fast its code is.
static bool fills_its_time(const Profile *profile)
{
    return profile->run->stop == STOP_FOR && profile->counts->sleep_cycles == 0;
}

static bool total_says_nothing(const DiffRequest *request)
{
    return is_cost(request->metric) && !(request->functions && request->functions[0]) &&
           fills_its_time(request->profiles[OLD]) && fills_its_time(request->profiles[NEW]);
}

// No verdict depends on the paths, but they are listed.
static void note_missing_paths(Diff *diff, int side)
{
    uint32_t cut = diff->request.profiles[side]->counts->cut;
    g_auto(GStrv) cuts = cuts_describe(cut & COUNTS_CUT_CONTEXTS);
    if (*cuts)
        g_ptr_array_add(diff->caveats, g_strconcat(diff->request.paths[side], ": ", *cuts, NULL));
}

// Exiting is a proper end, unless the same options took the other run to a goal.
static bool reaches_same_goal(const DiffRequest *request, int side, GError **error)
{
    const RunInfo *run = request->profiles[side]->run;
    const RunInfo *other = request->profiles[side == OLD ? NEW : OLD]->run;
    bool has_goal = other->stop == STOP_UNTIL || (other->stop == STOP_MATCH && other->status == 0);
    if (run->stop == STOP_EXIT && has_goal && g_str_equal(run->options, other->options))
        return profile_refuse(error,
                              "%s: the firmware exited before the goal that the other run reached",
                              request->paths[side]);
    return true;
}

static bool vet_runs(Diff *diff, GError **error)
{
    const DiffRequest *request = &diff->request;
    for (int side = OLD; side < SIDES; side++) {
        GError *problem = NULL;
        if (gate_accepts_run(request->profiles[side], request->paths[side], &problem))
            reaches_same_goal(request, side, &problem);
        if (!refuse_or_note(diff, problem, error))
            return false;
        note_missing_paths(diff, side);
    }
    const RunInfo *old = request->profiles[OLD]->run;
    const RunInfo *new = request->profiles[NEW]->run;
    if (old->stop != new->stop || old->status != new->status)
        g_ptr_array_add(
            diff->caveats,
            g_strdup_printf("the runs ended differently: %s with status %d, and %s with status %d",
                            stop_reason_name(old->stop), old->status, stop_reason_name(new->stop),
                            new->status));
    if (!g_str_equal(old->options, new->options) || !g_str_equal(old->arguments, new->arguments) ||
        old->runs != new->runs)
        g_ptr_array_add(diff->caveats, g_strdup("the runs had different options or arguments"));
    if (total_says_nothing(request))
        g_ptr_array_add(diff->caveats,
                        g_strdup("both runs were busy until --for ended them, so the total cannot "
                                 "show a regression; judge a --function"));
    GError *problem = NULL;
    gate_accepts_pair(old, new, &problem);
    return refuse_or_note(diff, problem, error);
}

Diff *diff_new(const DiffRequest *request, GError **error)
{
    g_autoptr(Diff) diff = g_new(Diff, 1);
    *diff = (Diff){
        .request = *request,
        .total = {.functions = {COUNTS_NONE, COUNTS_NONE}},
        .judgements = g_array_new(FALSE, FALSE, sizeof(Judgement)),
        .functions = g_array_new(FALSE, FALSE, sizeof(Change)),
        .paths = g_array_new(FALSE, FALSE, sizeof(Change)),
        .caveats = g_ptr_array_new_null_terminated(1, g_free, TRUE),
    };
    if (!vet_runs(diff, error))
        return NULL;
    for (char *const *name = request->functions; name && *name; name++) {
        if (!judge_function(diff, *name, error))
            return NULL;
    }
    judge(diff, &diff->total);
    diff->total.breach &= diff->judgements->len == 0;
    diff->breach = diff->total.breach;
    for (guint i = 0; i < diff->judgements->len; i++)
        diff->breach |= g_array_index(diff->judgements, Judgement, i).breach;
    find_changes(diff);
    return g_steal_pointer(&diff);
}

void diff_free(Diff *diff)
{
    g_array_unref(diff->judgements);
    g_array_unref(diff->functions);
    g_array_unref(diff->paths);
    g_ptr_array_unref(diff->caveats);
    g_free(diff);
}
