// ELF files, with their attributes, symbols, unwind tables and DWARF.
#include "tests/fuzz/targets.h"
#include "tests/loader/exercise.h"

bool fuzz_elf(GBytes *input)
{
    g_autoptr(Image) image = image_new(&(ImageFile){.name = "input", .bytes = input}, 1, NULL);
    if (image != NULL)
        exercise_image(image);
    return image != NULL;
}
