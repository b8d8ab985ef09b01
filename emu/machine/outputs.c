// Refuses, before a run that may be long, the outputs that could not be written after it.
#include "emu/machine/internal.h"
#include "loader/procedures.h"
#include "profiler/output.h"

const char *machine_gmon_path(const Machine *machine)
{
    size_t count = 0;
    const Procedure *procedures = image_procedures(machine->image, &count);
    uint32_t hook = 0;
    bool instrumented = image_mcount_hook(machine->image, &hook);
    for (size_t i = 0; i < count; i++)
        instrumented |= procedures[i].kind == PROCEDURE_PLAIN_MCOUNT;
    if (machine->options->gmon_path)
        return machine->options->gmon_path;
    return instrumented && !machine->options->no_gmon ? "gmon.out" : NULL;
}

bool machine_check_output(const Machine *machine, const char *path, GError **error)
{
    size_t count = 0;
    const ImageFile *files = image_files(machine->image, &count);
    bool is_firmware = output_is_same_file(path, machine->options->firmware);
    for (size_t i = 0; i < count; i++)
        is_firmware |= output_is_same_file(path, files[i].name);
    if (is_firmware)
        return emu_fail(error, "cannot write %s: it is the firmware", path);
    for (unsigned i = 0; i < machine->board->files->len; i++) {
        if (output_is_same_file(path, machine->board->files->pdata[i]))
            return emu_fail(error, "cannot write %s: the run reads it", path);
    }
    if (g_str_equal(path, "-"))
        return emu_fail(error, "cannot write to '-': standard output is the firmware's console");
    return output_check(path, NULL, error);
}

bool machine_check_outputs(const Machine *machine, const char *further, GError **error)
{
    const RunOptions *options = machine->options;
    const char *paths[] = {options->profile_path, machine_gmon_path(machine), options->trace_path,
                           options->save_board, further};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (paths[i] && !machine_check_output(machine, paths[i], error))
            return false;
        for (size_t j = 0; paths[i] && j < i; j++) {
            if (paths[j] && output_is_same_file(paths[i], paths[j]))
                return emu_fail(error, "cannot write two outputs to %s", paths[i]);
        }
    }
    return true;
}

bool machine_finish_trace(Machine *machine, GError **error)
{
    return !machine->tracer || tracer_finish(machine->tracer, error);
}
