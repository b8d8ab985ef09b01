#include "profiler/report/procedures.h"

#include "loader/descriptors.h"
#include "profiler/json.h"
#include "profiler/table.h"

typedef struct {
    const Procedure *procedure;
    const Descriptor *descriptor;
    const char *kind;
} Row;

struct ProcedureList {
    GArray *rows;
    GPtrArray *images; // those that describe dynamic procedures
};

static void add_image(ProcedureList *list, const Image *image)
{
    size_t count = 0;
    const Procedure *procedures = image_procedures(image, &count);
    for (size_t i = 0; i < count; i++) {
        const Procedure *procedure = &procedures[i];
        Row row = {procedure, image_descriptor(image, procedure),
                   image_descriptor_kind(image, procedure)};
        if (procedure->kind != PROCEDURE_MCOUNT_HOOK && procedure->kind != PROCEDURE_PLAIN_MCOUNT)
            g_array_append_val(list->rows, row);
    }
}

static bool add_dynamic(ProcedureList *list, const Profile *profile, GError **error)
{
    for (uint32_t i = 0; i < profile->function_count; i++) {
        const DynamicProcedure *code = profile_dynamic_code(profile, i);
        if (!code || g_bytes_get_size(code->code) == 0)
            continue;
        Image *image = image_from_function(profile->functions[i].name, code->address, code->thumb,
                                           code->code, error);
        if (!image)
            return false;
        g_ptr_array_add(list->images, image);
        const Procedure *procedure = image_procedure_at(image, code->address);
        Row row = {procedure, image_descriptor(image, procedure), "dynamic"};
        g_array_append_val(list->rows, row);
    }
    return true;
}

ProcedureList *procedure_list_new(const Image *image, const Profile *profile, GError **error)
{
    g_autoptr(ProcedureList) list = g_new(ProcedureList, 1);
    list->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    list->images = g_ptr_array_new_with_free_func((GDestroyNotify)image_unref);
    add_image(list, image);
    return !profile || add_dynamic(list, profile, error) ? g_steal_pointer(&list) : NULL;
}

void procedure_list_free(ProcedureList *list)
{
    g_array_unref(list->rows);
    g_ptr_array_unref(list->images);
    g_free(list);
}

static void json_set_ranges(json_t *object, const char *key, const AddressRange *ranges,
                            uint32_t count)
{
    json_t *array = json_add_array(object, key);
    for (uint32_t i = 0; i < count; i++) {
        json_array_append_new(
            array, json_pack("[II]", (json_int_t)ranges[i].low, (json_int_t)ranges[i].high));
    }
}

json_t *procedure_list_json(const ProcedureList *list)
{
    json_t *root = json_object();
    json_t *array = json_add_array(root, "procedures");
    for (guint i = 0; i < list->rows->len; i++) {
        Row row = g_array_index(list->rows, Row, i);
        const Descriptor *descriptor = row.descriptor;
        json_t *object = json_append_object(array);
        json_set_text(object, "name", row.procedure->name);
        json_set_strings(object, "aliases", (char *const *)row.procedure->aliases);
        json_set_text(object, "clone_of", row.procedure->clone_of);
        json_set_text(object, "kind", row.kind);
        json_set_ranges(object, "ranges", row.procedure->ranges, row.procedure->range_count);
        json_set_ranges(object, "data", descriptor->data, descriptor->data_count);
        json_set_count(object, "prologue_end", descriptor->prologue_end);
        json_set_count(object, "frame_size", descriptor->frame_size);
        json_t *saved = json_add_object(object, "saved_registers");
        for (uint32_t k = 0; k < descriptor->saved_count; k++) {
            json_object_set_new(saved, descriptor_register_name(descriptor->saved[k].number),
                                json_integer(descriptor->saved[k].offset));
        }
    }
    return root;
}

// "r4-r7 lr d8".
static char *format_saved(const Descriptor *descriptor)
{
    GString *text = g_string_new(NULL);
    const SavedRegister *saved = descriptor->saved;
    for (uint32_t first = 0, last = 0; first < descriptor->saved_count; first = ++last) {
        char bank = descriptor_register_name(saved[first].number)[0];
        while (last + 1 < descriptor->saved_count &&
               saved[last + 1].number == saved[last].number + 1 &&
               descriptor_register_name(saved[last + 1].number)[0] == bank)
            last++;
        g_string_append_printf(text, "%s%s", first > 0 ? " " : "",
                               descriptor_register_name(saved[first].number));
        if (last > first)
            g_string_append_printf(text, "-%s", descriptor_register_name(saved[last].number));
    }
    return g_string_free(text, FALSE);
}

static char *format_name(const Procedure *procedure)
{
    enum { MOST_ALIASES = 3 };
    GString *text = g_string_new(procedure->name);
    guint aliases = g_strv_length((char **)procedure->aliases);
    for (guint i = 0; i < MIN(aliases, MOST_ALIASES); i++)
        g_string_append_printf(text, " = %s", procedure->aliases[i]);
    if (aliases > MOST_ALIASES)
        g_string_append_printf(text, " and %u more", aliases - MOST_ALIASES);
    for (uint32_t i = 1; i < procedure->range_count; i++) {
        g_string_append_printf(text, ", also at %08x-%08x", procedure->ranges[i].low,
                               procedure->ranges[i].high);
    }
    return g_string_free(text, FALSE);
}

char *procedure_list_text(const ProcedureList *list)
{
    TextTable *table = table_new("<Address|Size|Data|<Kind|Prologue|Frame|<Saves|<Name");
    for (guint i = 0; i < list->rows->len; i++) {
        Row row = g_array_index(list->rows, Row, i);
        const Descriptor *descriptor = row.descriptor;
        uint32_t data = 0;
        for (uint32_t k = 0; k < descriptor->data_count; k++)
            data += descriptor->data[k].high - descriptor->data[k].low;
        g_autofree char *name = format_name(row.procedure);
        table_printf(table, "%08x", row.procedure->address);
        table_count(table, row.procedure->size);
        table_count(table, data);
        table_text(table, row.kind);
        table_count(table, descriptor->prologue_end - row.procedure->address);
        table_printf(table, "%u%s", descriptor->frame_size, descriptor->variable_frame ? "+" : "");
        table_take(table, format_saved(descriptor));
        table_text(table, name);
    }
    GString *text = g_string_new(NULL);
    table_finish(table, text);
    return g_string_free(text, FALSE);
}
