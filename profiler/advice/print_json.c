#include "profiler/advice/print.h"

static json_t *append_site(json_t *array, const Survey *survey, uint32_t index, Reason reason)
{
    const PlanSite *site = &survey->graph.sites[index];
    json_t *row = json_append_object(array);
    json_set_text(row, "caller", survey->profile->functions[site->caller].name);
    json_set_text(row, "callee", survey->profile->functions[site->callee].name);
    json_set_count(row, "address", survey->facts[index].address);
    json_set_count(row, "calls", survey->facts[index].calls);
    json_set_count(row, "cycles_saved", site->cycles_saved);
    bool marked = reason_inlines(reason) && survey->facts[index].needs_lto;
    g_autofree char *text = g_strconcat(reason_text(reason), marked ? "; needs LTO" : "", NULL);
    json_set_text(row, "reason", text);
    return row;
}

static void add_sites(json_t *root, const Advice *advice)
{
    const Survey *survey = advice->survey;
    json_t *sites = json_add_array(root, "sites");
    json_t *not_followed = json_add_array(root, "not_followed");
    for (uint32_t i = 0; i < survey->graph.site_count; i++) {
        uint32_t site = advice->plan->ranking[i];
        const Decision *decision = &advice->plan->decisions[site];
        json_t *row = append_site(sites, survey, site, decision->reason);
        json_object_set_new(row, "size_growth", json_integer(decision->growth.instructions));
        json_object_set_new(row, "byte_growth", json_integer(decision->growth.bytes));
        json_object_set_new(row, "inline", json_boolean(reason_inlines(decision->reason)));
        json_object_set_new(row, "last_use", json_boolean(decision->last_use));
        json_object_set_new(row, "needs_lto", json_boolean(survey->facts[site].needs_lto));
        if (advice_not_followed(advice, site))
            append_site(not_followed, survey, site, advice_not_followed(advice, site));
    }
}

// `value_key` names what ArgumentFinding.value is.
static void add_findings(json_t *array, const Profile *profile, const GArray *findings,
                         const char *value_key)
{
    for (guint i = 0; i < findings->len; i++) {
        const ArgumentFinding *finding = &g_array_index(findings, ArgumentFinding, i);
        json_t *row = json_append_object(array);
        json_set_text(row, "function", profile->functions[finding->function].name);
        json_set_count(row, "argument", finding->index);
        json_set_text(row, "name", finding->name);
        json_set_text(row, "register", argument_register(finding));
        json_set_count(row, "calls", profile->functions[finding->function].calls.calls);
        json_set_count(row, "size", finding->size);
        json_object_set_new(row, value_key, json_integer((json_int_t)finding->value));
    }
}

static void add_constants(json_t *root, const Profile *profile, const Constants *constants)
{
    json_t *names = json_add_array(root, "never_written");
    for (guint i = 0; i < constants->never_written->len; i++)
        json_append_text(names, g_array_index(constants->never_written, NeverWritten, i).name);
    add_findings(json_add_array(root, "constant_arguments"), profile, constants->constant, "value");
    add_findings(json_add_array(root, "by_value_arguments"), profile, constants->by_value,
                 "offset");
    if (!constants->recorded) {
        json_object_set_new(root, "values", json_null());
        return;
    }
    json_t *values = json_add_object(root, "values");
    json_set_count(values, "ram_freed", constants->ram_freed);
    json_set_count(values, "code_bytes", constants->code_bytes);
    json_set_count(values, "covered_bytes", constants->covered_bytes);
}

json_t *advice_json(const Advice *advice)
{
    const Profile *profile = advice->survey->profile;
    json_t *root = json_object();
    json_t *total = json_add_object(root, "total");
    json_set_count(total, "sites", advice->plan->inlined);
    json_set_count(total, "cycles_saved", advice->plan->cycles_saved);
    json_object_set_new(total, "byte_growth", json_integer(advice->plan->bytes));
    json_t *order = json_add_array(root, "order");
    for (uint32_t i = 0; i < profile->function_count; i++) {
        const Function *function = &profile->functions[advice->plan->order[i]];
        if (function->kind == FUNCTION_PLAIN || function->kind == FUNCTION_DYNAMIC)
            json_append_text(order, function->name);
    }
    add_sites(root, advice);
    add_constants(root, profile, advice->constants);
    return root;
}
