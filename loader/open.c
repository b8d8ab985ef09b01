// Reads firmware files from disk or from pipes.
#include "loader/input.h"
#include "loader/internal.h"
#include "loader/sorted.h"

#include <string.h>
#include <sys/stat.h>

// Splits FILE@ADDRESS, unless a file has that very name.
static bool split_base(char *path, ImageFile *file, GError **error)
{
    char *at = strrchr(path, '@');
    if (at == NULL || !g_ascii_isdigit(at[1]) || g_file_test(path, G_FILE_TEST_EXISTS) ||
        strchr(at, '/') != NULL) {
        return true;
    }
    bool hexadecimal = g_ascii_strncasecmp(at + 1, "0x", 2) == 0;
    // 08000000 is surely meant as hexadecimal, but does not say so.
    bool leading_zero = !hexadecimal && at[1] == '0' && at[2] != '\0';
    guint64 base = 0;
    if (leading_zero ||
        !g_ascii_string_to_unsigned(at + (hexadecimal ? 3 : 1), hexadecimal ? 16 : 10, 0,
                                    UINT32_MAX, &base, NULL)) {
        return image_fail(error, IMAGE_ERROR_FILE,
                          "%s: no such file, and `%s` is no 32-bit address such as 0x08000000",
                          path, at + 1);
    }
    *at = '\0';
    file->has_base = true;
    file->base = (uint32_t)base;
    return true;
}

static bool read_file(const char *argument, ImageFile *file, GError **error)
{
    char *path = g_strdup(argument);
    file->name = path;
    if (!split_base(path, file, error)) {
        return false;
    }
    // A terminal would be waited on, and other devices never end.
    struct stat status;
    if (stat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))) {
        return image_fail(error, IMAGE_ERROR_FILE, "%s: a device, not a firmware file", path);
    }
    file->bytes =
        input_read(path, file->has_base ? IMAGE_MAX_LOADED_SIZE : IMAGE_MAX_FILE_SIZE, error);
    return file->bytes != NULL;
}

static void clear_file(void *element)
{
    ImageFile *file = element;
    g_free((char *)file->name);
    g_bytes_unref(file->bytes);
}

Image *image_open_all(const char *const *paths, size_t count, GError **error)
{
    g_autoptr(GArray) files = ARRAY_OF(ImageFile);
    g_array_set_clear_func(files, clear_file);
    g_array_set_size(files, (guint)count);
    for (size_t i = 0; i < count && count <= IMAGE_MAX_FILES; i++) {
        if (!read_file(paths[i], &g_array_index(files, ImageFile, i), error)) {
            return NULL;
        }
    }
    return image_new((const ImageFile *)files->data, count, error);
}
