#include "emu/numbers.h"

#include "emu/error.h"
#include "loader/input.h"

#include <math.h>
#include <string.h>

enum { LONGEST_WORD = 127, MOST_WARNINGS = 8 };

// Without `_` and in lower case. False if that is longer than any number.
static bool copy_digits(const char *text, char copy[LONGEST_WORD + 1])
{
    size_t length = 0;
    for (; *text && length < LONGEST_WORD; text++) {
        if (*text != '_')
            copy[length++] = g_ascii_tolower(*text);
    }
    copy[length] = '\0';
    return *text == '\0';
}

bool parse_word(const char *text, uint32_t *word)
{
    char copy[LONGEST_WORD + 1];
    if (!copy_digits(text, copy))
        return false;
    const char *digits = g_strstrip(copy);
    bool negative = digits[0] == '-';
    digits += negative || digits[0] == '+';

    unsigned base = g_str_has_prefix(digits, "0x") ? 16 : g_str_has_prefix(digits, "0b") ? 2 : 10;
    guint64 magnitude = 0;
    if (!g_ascii_string_to_unsigned(digits + (base == 10 ? 0 : 2), base, 0,
                                    negative ? 1U << 31 : UINT32_MAX, &magnitude, NULL))
        return false;
    *word = (uint32_t)(negative ? -magnitude : magnitude);
    return true;
}

bool parse_address(const char *text, uint32_t *address, GPtrArray *warnings, GError **error)
{
    if (!parse_word(text, address))
        return emu_fail(error, "'%s' is not an address, such as 0x08000000", text);
    const char *digits = text + strspn(text, " \t");
    // Up to 9, it makes no difference.
    if (digits[0] == '0' && g_ascii_isdigit(digits[1]) && *address > 9 &&
        warnings->len < MOST_WARNINGS)
        g_ptr_array_add(warnings,
                        g_strdup_printf("the address %s has no 0x, so it is decimal: 0x%08x",
                                        digits, *address));
    return true;
}

// NumPy and spreadsheets write 12 as 12.0 or 1.2e+01. But 12.000 is twelve thousand to some.
static bool parse_whole_real(const char *text, uint32_t *word)
{
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    if (*end != '\0' || strpbrk(text, "xX") || g_str_has_suffix(text, ".000") ||
        value != floor(value) || value < INT32_MIN || value > UINT32_MAX)
        return false;
    *word = (uint32_t)(int64_t)value;
    return true;
}

// A spreadsheet may quote each cell. One that holds a separator, as "1,000" does, stays a mistake.
static const char *without_quotes(char *token)
{
    size_t length = strlen(token);
    if (length < 2 || token[0] != '"' || token[length - 1] != '"')
        return token;
    token[length - 1] = '\0';
    return token + 1;
}

// Taken for a comment, one of these would silently drop the rest of its row.
static bool is_spreadsheet_error(const char *text)
{
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
        if (g_str_has_prefix(text, errors[i]))
            return true;
    }
    return false;
}

static bool parse_line(char *line, GArray *words, GError **error)
{
    char *comment = strchr(line, '#');
    if (comment && !is_spreadsheet_error(comment))
        *comment = '\0';
    for (char *cell; (cell = strsep(&line, " \t,;"));) {
        const char *token = without_quotes(cell);
        uint32_t word = 0;
        if (*token == '\0')
            continue;
        if (!parse_word(token, &word) && !parse_whole_real(token, &word))
            return emu_fail(error, "'%.40s' is not a whole number of 32 bits", token);
        g_array_append_val(words, word);
    }
    return true;
}

GArray *read_words(const char *path, GError **error)
{
    g_autofree char *text = input_read_text(path, NUMBERS_MAX_FILE_SIZE, error);
    if (!text)
        return NULL;
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    char *rest = text;
    unsigned number = 1;
    for (char *line; (line = input_take_line(&rest)); number++) {
        if (!parse_line(line, words, error)) {
            g_prefix_error(error, "%s:%u: ", path, number);
            return NULL;
        }
    }
    if (words->len > 0)
        return g_steal_pointer(&words);
    emu_fail(error, "%s: holds no numbers", path);
    return NULL;
}
