#include "loader/dwarf/hazards.h"
#include "loader/bytes.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

// The registers of the core and its FPU have numbers below 400.
enum { MAX_REGISTER = 1023, MAX_REMEMBERED_STATES = 64 };
enum { CFA_PRIMARY_OPCODE = 0xc0, FDE_RANGE_BYTES = 8 };

void hazards_hide_other_file(Elf *elf)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); gelf_getshdr(section, &header) != NULL;
         section = elf_nextscn(elf, section)) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name != NULL && strstr(name, "gnu_debugaltlink") != NULL) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

// A letter for each operand: a register, another LEB128 number, a block, or that many bytes.
// NULL for an opcode that is not known.
static const char *operands_of(uint32_t opcode)
{
    static const char *const extended[CFA_PRIMARY_OPCODE] = {
        [DW_CFA_nop] = "",
        [DW_CFA_set_loc] = "4",
        [DW_CFA_advance_loc1] = "1",
        [DW_CFA_advance_loc2] = "2",
        [DW_CFA_advance_loc4] = "4",
        [DW_CFA_offset_extended] = "rn",
        [DW_CFA_restore_extended] = "r",
        [DW_CFA_undefined] = "r",
        [DW_CFA_same_value] = "r",
        [DW_CFA_register] = "rr",
        [DW_CFA_remember_state] = "",
        [DW_CFA_restore_state] = "",
        [DW_CFA_def_cfa] = "rn",
        [DW_CFA_def_cfa_register] = "r",
        [DW_CFA_def_cfa_offset] = "n",
        [DW_CFA_def_cfa_expression] = "b",
        [DW_CFA_expression] = "rb",
        [DW_CFA_offset_extended_sf] = "rn",
        [DW_CFA_def_cfa_sf] = "rn",
        [DW_CFA_def_cfa_offset_sf] = "n",
        [DW_CFA_val_offset] = "rn",
        [DW_CFA_val_offset_sf] = "rn",
        [DW_CFA_val_expression] = "rb",
        [DW_CFA_GNU_args_size] = "n",
        [DW_CFA_GNU_negative_offset_extended] = "rn",
    };
    uint32_t primary = opcode & CFA_PRIMARY_OPCODE;
    return primary == 0 ? extended[opcode] : primary == DW_CFA_offset ? "n" : "";
}

static bool pass_operand(ByteCursor *code, char kind)
{
    enum { LONGEST_LEB128 = 10 }; // libdw reads no further, and would lose step with this reader
    if (g_ascii_isdigit(kind)) {
        bytes_take(code, kind - '0');
        return true;
    }
    const uint8_t *start = code->next;
    uint32_t value = bytes_read_uleb128(code);
    bool well_formed = code->next - start <= LONGEST_LEB128;
    bytes_take(code, kind == 'b' ? value : 0);
    return well_formed && (kind != 'r' || value <= MAX_REGISTER);
}

static bool instructions_are_modest(ByteCursor code)
{
    int remembered = 0;
    while (bytes_left(code) > 0) {
        uint32_t opcode = bytes_read(&code, 1);
        remembered += (opcode == DW_CFA_remember_state) - (opcode == DW_CFA_restore_state);
        const char *operands = operands_of(opcode);
        if (operands == NULL || remembered > MAX_REMEMBERED_STATES) {
            return false;
        }
        for (; *operands != '\0'; operands++) {
            if (!pass_operand(&code, *operands)) {
                return false;
            }
        }
    }
    return true;
}

static bool cie_is_modest(const unsigned char *ident, Elf_Data *frames, Dwarf_Off at)
{
    Dwarf_CFI_Entry entry;
    Dwarf_Off next = 0;
    if (dwarf_next_cfi(ident, frames, false, at, &next, &entry) != 0 || !dwarf_cfi_cie_p(&entry)) {
        return true; // libdw passes over its descriptions
    }
    // Any other augmentation would move their instructions.
    const Dwarf_CIE *cie = &entry.cie;
    return (cie->augmentation[0] == '\0' || g_str_has_prefix(cie->augmentation, "armcc")) &&
           instructions_are_modest(
               (ByteCursor){cie->initial_instructions, cie->initial_instructions_end});
}

bool hazards_frames_are_modest(Elf *elf, Elf_Data *frames)
{
    const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
    g_autoptr(GHashTable) cies = g_hash_table_new(NULL, NULL);
    Dwarf_CFI_Entry entry;
    Dwarf_Off next = 0;
    int status = 0;
    for (Dwarf_Off at = 0; (status = dwarf_next_cfi(ident, frames, false, at, &next, &entry)) == 0;
         at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            continue;
        }
        ByteCursor code = {entry.fde.start, entry.fde.end};
        bytes_take(&code, FDE_RANGE_BYTES);
        Dwarf_Off cie = entry.fde.CIE_pointer;
        bool is_new = g_hash_table_add(cies, GSIZE_TO_POINTER(cie));
        if (!instructions_are_modest(code) || (is_new && !cie_is_modest(ident, frames, cie))) {
            return false;
        }
    }
    return status > 0;
}
