// Connects libFuzzer to the target that THUMBPRINT_FUZZ_TARGET names.
#include "tests/fuzz/targets.h"

#include <signal.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

static const FuzzTarget *target = fuzz_targets;

// libFuzzer's own limit is on elapsed time. This lets `ulimit -t` end it in good order.
static void stop_fuzzing(int signal_number G_GNUC_UNUSED)
{
    raise(SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    while (target->name && g_strcmp0(target->name, g_getenv("THUMBPRINT_FUZZ_TARGET")) != 0)
        target++;
    if (!target->name)
        g_error("THUMBPRINT_FUZZ_TARGET names no target");
    fuzz_prepare();
    signal(SIGXCPU, stop_fuzzing);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    fuzz_run(target, input);
    return 0;
}

// libFuzzer's own mutations would try only one or two new instructions in each slow run.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    enum { LONGEST_RUN = 512 };
    if (!target->is_code || seed % 4 != 0)
        return LLVMFuzzerMutate(data, size, most);
    size_t start = rand_r(&seed) % (size + 1);
    size_t end = start + rand_r(&seed) % LONGEST_RUN;
    end = MIN(end, most);
    for (size_t i = start; i < end; i++)
        data[i] = (uint8_t)rand_r(&seed);
    return MAX(size, end);
}
