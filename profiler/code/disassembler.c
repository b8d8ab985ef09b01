#include "profiler/code/disassembler.h"

#include <capstone/capstone.h>
#include <string.h>

struct Disassembler {
    csh thumb;
    csh arm;
    cs_insn *insn;
    bool m_profile;
    bool decoded; // `insn` is the last instruction given
    uint32_t next_address;
    char text[256];
};

Disassembler *disassembler_new(const Core *core)
{
    Disassembler *self = g_new0(Disassembler, 1);
    self->m_profile = !core || core_has(core, FEATURE_M);
    // Capstone knows FPv5 and load-acquire only as part of ARMv8.
    cs_mode thumb_mode = CS_MODE_THUMB | (self->m_profile ? CS_MODE_MCLASS | CS_MODE_V8 : 0);
    if (cs_open(CS_ARCH_ARM, thumb_mode, &self->thumb) != CS_ERR_OK ||
        cs_open(CS_ARCH_ARM, CS_MODE_ARM, &self->arm) != CS_ERR_OK)
        g_error("Capstone was built without ARM");
    cs_option(self->thumb, CS_OPT_SYNTAX, CS_OPT_SYNTAX_NOREGNAME);
    cs_option(self->arm, CS_OPT_SYNTAX, CS_OPT_SYNTAX_NOREGNAME);
    self->insn = cs_malloc(self->thumb);
    return self;
}

void disassembler_free(Disassembler *disassembler)
{
    cs_free(disassembler->insn, 1);
    cs_close(&disassembler->thumb);
    cs_close(&disassembler->arm);
    g_free(disassembler);
}

// The ARMv8-M special registers, by SYSm, that Capstone lacks.
static const char *v8m_special_register(uint32_t sysm)
{
    static const struct {
        uint8_t sysm;
        const char *name;
    } registers[] = {
        {0x0a, "msplim"},       {0x0b, "psplim"},     {0x88, "msp_ns"},     {0x89, "psp_ns"},
        {0x8a, "msplim_ns"},    {0x8b, "psplim_ns"},  {0x90, "primask_ns"}, {0x91, "basepri_ns"},
        {0x93, "faultmask_ns"}, {0x94, "control_ns"}, {0x98, "sp_ns"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        if (registers[i].sysm == sysm)
            return registers[i].name;
    }
    return NULL;
}

// Names the ARMv8-M instructions that Capstone 4 rejects or takes for others.
static bool name_v8m(char *text, size_t room, uint32_t encoding)
{
    static const char *const test_target[] = {"tt", "ttt", "tta", "ttat"};
    unsigned rn = encoding >> 16 & 15;
    unsigned rd = encoding >> 8 & 15;
    const char *special = v8m_special_register(encoding & 0xff);
    if ((encoding & 0xffffff07) == 0x4704)
        g_snprintf(text, room, "%s r%u", encoding & 0x80 ? "blxns" : "bxns", encoding >> 3 & 15);
    else if (encoding == 0xe97fe97f)
        g_snprintf(text, room, "sg");
    else if ((encoding & 0xfff0f03f) == 0xe840f000)
        g_snprintf(text, room, "%s r%u, r%u", test_target[encoding >> 6 & 3], rd, rn);
    else if ((encoding & 0xffe0ffff) == 0xec200a00)
        g_snprintf(text, room, "%s r%u", encoding & 1 << 20 ? "vlldm" : "vlstm", rn);
    else if ((encoding & 0xfffff000) == 0xf3ef8000 && special)
        g_snprintf(text, room, "mrs r%u, %s", rd, special);
    else if ((encoding & 0xfff0ff00) == 0xf3808800 && special)
        g_snprintf(text, room, "msr %s, r%u", special, rn);
    else
        return false;
    return true;
}

// ARMv8.1-M puts CSEL, the long shifts and MVE where older cores have UNPREDICTABLE forms of ORRS,
// or coprocessors 8, 9, 14 and 15. Capstone would show them as those.
static bool is_v81m(uint32_t encoding)
{
    bool orrs = (encoding & 0xfff00000) == 0xea500000;
    bool coprocessor = (encoding & 0xec000000) == 0xec000000;
    unsigned coprocessor_pair = encoding >> 9 & 7;
    return (orrs && (encoding & 0x8000 || (encoding & 0xd) == 0xd)) ||
           (coprocessor && (coprocessor_pair == 4 || coprocessor_pair == 7));
}

static bool decode(Disassembler *self, uint32_t address, uint32_t encoding, unsigned size,
                   bool thumb)
{
    uint32_t word = GUINT32_TO_LE(thumb && size == 4 ? encoding << 16 | encoding >> 16 : encoding);
    const uint8_t *code = (const uint8_t *)&word;
    size_t left = MIN(size, sizeof word);
    uint64_t at = address;
    return cs_disasm_iter(thumb ? self->thumb : self->arm, &code, &left, &at, self->insn) &&
           left == 0;
}

// Capstone remembers an IT block from call to call, and only instructions use it up.
static void pass_it_slots(Disassembler *self, int count)
{
    enum { NOP = 0xbf00 };
    for (int i = 0; i < count; i++)
        decode(self, 0, NOP, 2, true);
}

const char *disassemble(Disassembler *disassembler, uint32_t address, uint32_t encoding,
                        unsigned size, bool thumb)
{
    enum { LONGEST_IT_BLOCK = 4 };
    char *text = disassembler->text;
    size_t room = sizeof disassembler->text;
    if (thumb && address != disassembler->next_address)
        pass_it_slots(disassembler, LONGEST_IT_BLOCK);
    disassembler->next_address = address + size;

    bool m_profile = thumb && disassembler->m_profile;
    bool named = m_profile && name_v8m(text, room, encoding);
    bool beyond_capstone = named || (m_profile && is_v81m(encoding));
    if (beyond_capstone)
        pass_it_slots(disassembler, 1);
    disassembler->decoded =
        !beyond_capstone && decode(disassembler, address, encoding, size, thumb);

    const cs_insn *insn = disassembler->insn;
    if (disassembler->decoded)
        g_snprintf(text, room, "%s%s%s", insn->mnemonic, *insn->op_str ? " " : "", insn->op_str);
    else if (!named)
        g_snprintf(text, room, ".inst 0x%0*x", (int)size * 2, encoding);
    return text;
}

bool disassembler_target(const Disassembler *disassembler, uint32_t *target)
{
    if (!disassembler->decoded)
        return false;
    unsigned id = disassembler->insn->id;
    const char *immediate = strchr(disassembler->insn->op_str, '#');
    bool branch = id == ARM_INS_B || id == ARM_INS_BL || id == ARM_INS_BLX || id == ARM_INS_CBZ ||
                  id == ARM_INS_CBNZ;
    if (!branch || !immediate)
        return false;
    *target = (uint32_t)g_ascii_strtoull(immediate + 1, NULL, 0);
    return true;
}
