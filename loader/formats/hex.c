// Intel HEX.
#include "loader/formats/formats.h"
#include "loader/sorted.h"

#include <string.h>

typedef enum {
    RECORD_DATA,
    RECORD_END_OF_FILE,
    RECORD_EXTENDED_SEGMENT_ADDRESS,
    RECORD_START_SEGMENT_ADDRESS,
    RECORD_EXTENDED_LINEAR_ADDRESS,
    RECORD_START_LINEAR_ADDRESS,
} RecordType;

// A record is a byte count, a 16-bit offset, a type, the data and a checksum.
enum { RECORD_HEADER = 4, RECORD_OVERHEAD = 5, RECORD_MAX = 255 + RECORD_OVERHEAD };

// Consecutive bytes, kept at `offset` in the reader's pool.
typedef struct {
    uint32_t address;
    uint32_t size;
    uint32_t offset;
} Run;

typedef struct {
    const char *next;
    const char *end;
    unsigned line;
    uint32_t base;
    bool ended; // the last record was an end-of-file record
    GByteArray *pool;
    GArray *runs;
    FileHeader *header;
} HexReader;

static HexReader reader_for(GBytes *bytes)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    return (HexReader){.next = text, .end = text + size, .line = 1};
}

static bool is_line_end(char character)
{
    return character == '\n' || character == '\r';
}

// Passes white space, the comments that some programmers' tools add, byte-order marks, and the
// Ctrl-Z with which DOS tools end a file. `cat` leaves the last two in the middle.
static bool skip_to_record(HexReader *reader)
{
    bool in_comment = false;
    for (; reader->next < reader->end; reader->next++) {
        const char *at = reader->next;
        size_t left = reader->end - at;
        in_comment = (in_comment || *at == ';' || *at == '#') && !is_line_end(*at);
        reader->line += *at == '\n' || (*at == '\r' && (left == 1 || at[1] != '\n'));
        if (left >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0) {
            reader->next += 2;
        } else if (!in_comment && !g_ascii_isspace(*at) && *at != '\x1a') {
            return true;
        }
    }
    return false;
}

static bool read_byte(HexReader *reader, uint8_t *byte)
{
    const char *at = reader->next;
    if (reader->end - at < 2 || !g_ascii_isxdigit(at[0]) || !g_ascii_isxdigit(at[1])) {
        return false;
    }
    *byte = (uint8_t)(g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]));
    reader->next += 2;
    return true;
}

bool hex_file_matches(GBytes *bytes)
{
    HexReader reader = reader_for(bytes);
    uint8_t byte = 0;
    return skip_to_record(&reader) && *reader.next++ == ':' && read_byte(&reader, &byte) &&
           read_byte(&reader, &byte);
}

static bool read_record(HexReader *reader, uint8_t record[RECORD_MAX], GError **error)
{
    if (*reader->next++ != ':') {
        return image_fail(error, IMAGE_ERROR_FORMAT, "a record must begin with a colon");
    }
    uint8_t sum = 0;
    for (int i = 0; i < record[0] + RECORD_OVERHEAD; i++) {
        if (!read_byte(reader, &record[i])) {
            return image_fail(error, IMAGE_ERROR_FORMAT,
                              "the record is cut short, or holds more than hexadecimal digits");
        }
        sum += record[i];
    }
    if (reader->next < reader->end && g_ascii_isxdigit(*reader->next)) {
        return image_fail(error, IMAGE_ERROR_FORMAT, "the record is longer than its byte count");
    }
    if (sum != 0) {
        return image_fail(error, IMAGE_ERROR_FORMAT, "the record's checksum is wrong");
    }
    return true;
}

static uint32_t big_endian16(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static bool add_data(HexReader *reader, const uint8_t *record, GError **error)
{
    Run run = {reader->base + big_endian16(record + 1), record[0], reader->pool->len};
    if (run.size > UINT32_MAX - run.address) {
        return image_fail(error, IMAGE_ERROR_FORMAT, "data past the end of the address space");
    }
    g_byte_array_append(reader->pool, record + RECORD_HEADER, run.size);
    GArray *runs = reader->runs;
    Run *last = runs->len > 0 ? &g_array_index(runs, Run, runs->len - 1) : NULL;
    if (last != NULL && last->address + last->size == run.address) {
        last->size += run.size;
    } else if (run.size > 0) {
        g_array_append_val(runs, run);
    }
    return true;
}

static bool apply_record(HexReader *reader, const uint8_t *record, GError **error)
{
    static const uint8_t data_sizes[] = {0, 0, 2, 4, 2, 4};
    RecordType type = record[3];
    const uint8_t *data = record + RECORD_HEADER;
    if (type > RECORD_START_LINEAR_ADDRESS) {
        return image_fail(error, IMAGE_ERROR_FORMAT, "unknown record type %02X", type);
    }
    if (type != RECORD_DATA && record[0] != data_sizes[type]) {
        return image_fail(error, IMAGE_ERROR_FORMAT, "a record of type %02X must hold %d bytes",
                          type, data_sizes[type]);
    }
    reader->ended = type == RECORD_END_OF_FILE;
    switch (type) {
    case RECORD_DATA:
        return add_data(reader, record, error);
    case RECORD_END_OF_FILE:
        reader->base = 0; // another file may follow, joined on by `cat`
        break;
    case RECORD_EXTENDED_SEGMENT_ADDRESS:
        reader->base = big_endian16(data) << 4;
        break;
    case RECORD_EXTENDED_LINEAR_ADDRESS:
        reader->base = big_endian16(data) << 16;
        break;
    case RECORD_START_SEGMENT_ADDRESS:
    case RECORD_START_LINEAR_ADDRESS:
        if (!reader->header->has_entry) {
            int shift = type == RECORD_START_LINEAR_ADDRESS ? 16 : 4;
            reader->header->entry = (big_endian16(data) << shift) + big_endian16(data + 2);
            reader->header->has_entry = true;
        }
        break;
    }
    return true;
}

// Records come in any order, and may repeat bytes as long as they agree.
static bool add_segments(Image *image, const HexReader *reader, GError **error)
{
    sorted_sort(reader->runs);
    const Run *runs = (const Run *)reader->runs->data;
    uint8_t *bytes = image_keep(image, g_malloc(reader->pool->len));
    for (guint i = 0; i < reader->runs->len;) {
        uint32_t address = runs[i].address;
        uint32_t size = 0;
        for (; i < reader->runs->len && runs[i].address <= address + size; i++) {
            const uint8_t *data = reader->pool->data + runs[i].offset;
            uint32_t offset = runs[i].address - address;
            if (memcmp(bytes + offset, data, MIN(size - offset, runs[i].size)) != 0) {
                return image_fail(error, IMAGE_ERROR_FORMAT,
                                  "records give different data for the bytes from 0x%08x on",
                                  runs[i].address);
            }
            memcpy(bytes + offset, data, runs[i].size);
            size = MAX(size, offset + runs[i].size);
        }
        if (!file_add_bytes(image, address, bytes, size, error)) {
            return false;
        }
        bytes += size;
    }
    return true;
}

bool hex_file_read(Image *image, GBytes *bytes, FileHeader *header, GError **error)
{
    g_autoptr(GByteArray) pool = g_byte_array_new();
    g_autoptr(GArray) runs = ARRAY_OF(Run);
    HexReader reader = reader_for(bytes);
    reader.pool = pool;
    reader.runs = runs;
    reader.header = header;
    while (skip_to_record(&reader)) {
        uint8_t record[RECORD_MAX] = {0};
        if (!read_record(&reader, record, error) || !apply_record(&reader, record, error)) {
            g_prefix_error(error, "line %u: ", reader.line);
            return false;
        }
    }
    if (!reader.ended) {
        return image_fail(error, IMAGE_ERROR_FORMAT,
                          "the file is cut short: it has no end-of-file record");
    }
    return add_segments(image, &reader, error);
}
