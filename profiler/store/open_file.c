#include "profiler/store/open_file.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    sqlite3_file base;
    OpenFile *owner;
} Handle;

static OpenFile *owner_of(sqlite3_file *handle)
{
    return ((Handle *)handle)->owner;
}

static int fail(sqlite3_file *handle, int code)
{
    owner_of(handle)->problem = errno;
    return code;
}

static int read_at(sqlite3_file *handle, void *bytes, int size, sqlite3_int64 offset)
{
    ssize_t done = pread(owner_of(handle)->descriptor, bytes, size, offset);
    if (done < 0)
        return fail(handle, SQLITE_IOERR_READ);
    memset((char *)bytes + done, 0, size - done);
    return done == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int write_at(sqlite3_file *handle, const void *bytes, int size, sqlite3_int64 offset)
{
    for (ssize_t done = 0, step = 0; done < size; done += step) {
        step = pwrite(owner_of(handle)->descriptor, (const char *)bytes + done, size - done,
                      offset + done);
        if (step <= 0)
            return fail(handle, SQLITE_IOERR_WRITE);
    }
    return SQLITE_OK;
}

static int truncate_to(sqlite3_file *handle, sqlite3_int64 size)
{
    bool done = ftruncate(owner_of(handle)->descriptor, size) == 0;
    return done ? SQLITE_OK : fail(handle, SQLITE_IOERR_TRUNCATE);
}

static int measure(sqlite3_file *handle, sqlite3_int64 *size)
{
    *size = lseek(owner_of(handle)->descriptor, 0, SEEK_END);
    return *size >= 0 ? SQLITE_OK : fail(handle, SQLITE_IOERR_FSTAT);
}

// Nobody else can see the file, and its owner syncs and closes it.
static int leave_alone(sqlite3_file *handle G_GNUC_UNUSED)
{
    return SQLITE_OK;
}

static int leave_alone_with(sqlite3_file *handle G_GNUC_UNUSED, int how G_GNUC_UNUSED)
{
    return SQLITE_OK;
}

static int is_reserved(sqlite3_file *handle G_GNUC_UNUSED, int *result)
{
    *result = false;
    return SQLITE_OK;
}

static int control(sqlite3_file *handle G_GNUC_UNUSED, int op G_GNUC_UNUSED,
                   void *argument G_GNUC_UNUSED)
{
    return SQLITE_NOTFOUND;
}

static int open_handle(sqlite3_vfs *vfs, const char *name G_GNUC_UNUSED, sqlite3_file *handle,
                       int flags, int *granted)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = leave_alone,
        .xRead = read_at,
        .xWrite = write_at,
        .xTruncate = truncate_to,
        .xSync = leave_alone_with,
        .xFileSize = measure,
        .xLock = leave_alone_with,
        .xUnlock = leave_alone_with,
        .xCheckReservedLock = is_reserved,
        .xFileControl = control,
        .xDeviceCharacteristics = leave_alone,
    };
    *(Handle *)handle = (Handle){{flags & SQLITE_OPEN_MAIN_DB ? &methods : NULL}, vfs->pAppData};
    if (granted)
        *granted = flags;
    return handle->pMethods ? SQLITE_OK : SQLITE_CANTOPEN;
}

// There is no journal or log beside it.
static int find_nothing(sqlite3_vfs *vfs G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                        int flags G_GNUC_UNUSED, int *result)
{
    *result = false;
    return SQLITE_OK;
}

void open_file_attach(OpenFile *file, int descriptor)
{
    *file = (OpenFile){.descriptor = descriptor, .vfs = *sqlite3_vfs_find(NULL)};
    file->vfs.zName = g_strdup_printf("open file %d", descriptor);
    file->vfs.pAppData = file;
    file->vfs.szOsFile = sizeof(Handle);
    file->vfs.xOpen = open_handle;
    file->vfs.xAccess = find_nothing;
    sqlite3_vfs_register(&file->vfs, false);
    sqlite3_open_v2("/database", &file->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                    file->vfs.zName);
}

void open_file_detach(OpenFile *file)
{
    sqlite3_close(file->db);
    sqlite3_vfs_unregister(&file->vfs);
    g_free((char *)file->vfs.zName);
}
