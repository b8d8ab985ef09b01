// gmon.out, as GNU gprof reads it: a histogram of cycles with a bin for each halfword, and arcs.
//
// A bin holds 16 bits and an arc 32, but gprof adds up records that cover the same addresses, so
// large figures are written as several records. It adds bins in 32 bits, which is what the unit
// of the histogram is scaled to fit.
#include "profiler/export/export.h"
#include "profiler/export/gprof_view.h"

enum {
    TAG_HISTOGRAM = 0,
    TAG_ARC = 1,
    BIN_BYTES = 2,
    MAX_GAP = 32, // bytes of empty bins that are cheaper than another record's header
};

// These bound the file at a few megabytes.
#define MAX_HISTOGRAM_SUM (UINT64_C(1) << 34)
#define MAX_CALLS (UINT64_C(1) << 50)

typedef struct {
    uint32_t address;
    uint64_t value;
} Bin;

typedef struct {
    const Profile *profile;
    uint32_t *stand_ins;
    GString *out;
    unsigned __int128 calls; // of the arcs so far
} Gmon;

static void put_u16(GString *out, uint16_t value)
{
    g_string_append_c(out, (char)(value & 0xff));
    g_string_append_c(out, (char)(value >> 8));
}

static void put_u32(GString *out, uint32_t value)
{
    put_u16(out, (uint16_t)value);
    put_u16(out, (uint16_t)(value >> 16));
}

// Where gprof must find an address of the function for it to be charged rightly.
static uint32_t shown_address(const Gmon *gmon, uint32_t function, uint32_t address)
{
    uint32_t stand_in = gmon->stand_ins[function];
    if (stand_in == function || stand_in == COUNTS_NONE)
        return address;
    return gmon->profile->functions[stand_in].address;
}

static int compare_bins(const void *a, const void *b)
{
    return compare_numbers(((const Bin *)a)->address, ((const Bin *)b)->address);
}

static void add_bin(void *sum, const void *more)
{
    ((Bin *)sum)->value += ((const Bin *)more)->value;
}

static GArray *collect_bins(const Gmon *gmon)
{
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(Bin));
    for (guint i = 0; i < gmon->profile->counts->instructions->len; i++) {
        const InsnCount *insn = profile_instruction(gmon->profile, i);
        Bin bin = {shown_address(gmon, insn->procedure, insn->address) & ~1U, insn_cycles(insn)};
        g_array_append_val(bins, bin);
    }
    array_coalesce(bins, compare_bins, add_bin);
    return bins;
}

// Divides by a power of 1,000 if it must, and gives the unit. Remainders carry to the next bin.
static const char *scale_bins(GArray *bins)
{
    static const char *const units[] = {"cycles",  "kcycles", "Mcycles",
                                        "Gcycles", "Tcycles", "Pcycles"};
    unsigned __int128 sum = 0;
    uint64_t most = 0;
    for (guint i = 0; i < bins->len; i++) {
        sum += g_array_index(bins, Bin, i).value;
        most = MAX(most, g_array_index(bins, Bin, i).value);
    }
    size_t unit = 0;
    uint64_t divisor = 1;
    while ((most / divisor >= UINT32_MAX || sum / divisor > MAX_HISTOGRAM_SUM) &&
           unit + 1 < G_N_ELEMENTS(units)) {
        divisor *= 1000;
        unit++;
    }
    uint64_t carry = divisor / 2;
    for (guint i = 0; i < bins->len; i++) {
        Bin *bin = &g_array_index(bins, Bin, i);
        carry += bin->value % divisor;
        bin->value = bin->value / divisor + carry / divisor;
        carry %= divisor;
    }
    return units[unit];
}

// Writes one record, taking from each bin what fits. Gives whether anything is left.
static bool put_histogram(GString *out, Bin *bins, size_t count, const char *unit)
{
    uint32_t low = bins[0].address;
    uint32_t high = bins[count - 1].address + BIN_BYTES;
    char unit_field[15] = {0};
    g_strlcpy(unit_field, unit, sizeof unit_field);
    g_string_append_c(out, TAG_HISTOGRAM);
    put_u32(out, low);
    put_u32(out, high);
    put_u32(out, (high - low) / BIN_BYTES);
    put_u32(out, 1); // a count is one unit
    g_string_append_len(out, unit_field, sizeof unit_field);
    g_string_append_c(out, unit[0]);

    bool more = false;
    for (uint32_t address = low; address != high; address += BIN_BYTES) {
        uint16_t part = 0;
        if (bins->address == address) {
            part = (uint16_t)MIN(bins->value, UINT16_MAX);
            bins->value -= part;
            more |= bins->value > 0;
            bins++;
        }
        put_u16(out, part);
    }
    return more;
}

// Bins of one class need a similar number of records, so that repeating them together wastes
// little.
static unsigned heat_class(const Bin *bin)
{
    return bin->value <= UINT16_MAX ? 0 : g_bit_storage(bin->value) / 3;
}

static void put_histograms(const Gmon *gmon)
{
    g_autoptr(GArray) array = collect_bins(gmon);
    const char *unit = scale_bins(array);
    Bin *bins = (Bin *)array->data;
    guint end;
    for (guint start = 0; start < array->len; start = end) {
        for (end = start + 1; end < array->len; end++) {
            if (bins[end].address - bins[end - 1].address > MAX_GAP ||
                heat_class(&bins[end]) != heat_class(&bins[start]))
                break;
        }
        while (put_histogram(gmon->out, bins + start, end - start, unit))
            continue;
    }
}

// gprof drops an arc from outside every function, and its count with it. So what has no caller, as
// a handler has none among the exact arcs, is shown as called from the entry point.
static void put_arc(Gmon *gmon, uint32_t caller, uint32_t from, uint32_t callee, uint64_t count)
{
    const Profile *profile = gmon->profile;
    if (gmon->stand_ins[callee] == COUNTS_NONE)
        return; // it would add to the calls of the symbol before
    uint32_t to = profile->functions[gmon->stand_ins[callee]].address;
    if (caller == COUNTS_NONE)
        from = image_entry(profile->image) & ~1U;
    else if (caller != callee && gmon->stand_ins[callee] == caller)
        return; // a function going on in its own split-off part
    else
        from = shown_address(gmon, caller, from);

    gmon->calls += count;
    while (count > 0 && gmon->calls <= MAX_CALLS) {
        uint32_t part = (uint32_t)MIN(count, UINT32_MAX);
        g_string_append_c(gmon->out, TAG_ARC);
        put_u32(gmon->out, from);
        put_u32(gmon->out, to);
        put_u32(gmon->out, part);
        count -= part;
    }
}

static void put_mcount_arcs(Gmon *gmon)
{
    const Profile *profile = gmon->profile;
    for (guint i = 0; i < profile->counts->mcount_arcs->len; i++) {
        const McountArc *arc = &g_array_index(profile->counts->mcount_arcs, McountArc, i);
        uint32_t callee = profile_function_at(profile, arc->to);
        if (callee != COUNTS_NONE)
            put_arc(gmon, profile_function_at(profile, arc->from), arc->from, callee, arc->calls);
    }
}

// Exact arcs are written by call site, which `gprof -l` shows, wherever they have one.
static void put_graph_arcs(Gmon *gmon, ArcSource source)
{
    const Profile *profile = gmon->profile;
    for (guint i = 0; source == ARCS_EXACT && i < profile->counts->sites->len; i++) {
        const SiteCount *site = &g_array_index(profile->counts->sites, SiteCount, i);
        if (site->caller != COUNTS_NONE)
            put_arc(gmon, site->caller, site->address, site->callee, site->calls.calls);
    }
    for (uint32_t i = 0; i < profile->arcs[source].count; i++) {
        const Arc *arc = &profile->arcs[source].items[i];
        if (arc->caller == COUNTS_NONE)
            put_arc(gmon, COUNTS_NONE, 0, arc->callee, arc->calls);
        else if (source != ARCS_EXACT)
            put_arc(gmon, arc->caller, profile->functions[arc->caller].address, arc->callee,
                    arc->calls);
    }
}

bool export_gmon(const Profile *profile, ArcSource arcs, GString *out, GError **error)
{
    static const char header[20] = "gmon\1";
    g_autofree uint32_t *stand_ins = gprof_stand_ins(profile);
    Gmon gmon = {profile, stand_ins, out, 0};
    g_string_append_len(out, header, sizeof header);
    put_histograms(&gmon);
    if (arcs == ARCS_MCOUNT)
        put_mcount_arcs(&gmon);
    else
        put_graph_arcs(&gmon, arcs);
    return gmon.calls <= MAX_CALLS ||
           profile_refuse(error, "the profile has more calls than gmon data can hold");
}
