#include "object/elf_segments.h"

#include <dwarf.h>

#include "base/number.h"

static struct span add_section(struct elf_file *file, const char *name, uint32_t type,
                               uint64_t address, uint64_t most_bytes)
{
    struct span bytes = elf_file_bytes_at_address(file, address);
    bytes.size = MIN(bytes.size, most_bytes);
    if (!bytes.size)
        return bytes;
    if (!file->sections.count)
        vector_push(&file->sections, (struct elf_section){""}); /* index 0 means "none" */
    GElf_Shdr header = {.sh_type = type,
                        .sh_flags = SHF_ALLOC,
                        .sh_addr = address,
                        .sh_offset = (uint64_t)(bytes.data - file->bytes.data),
                        .sh_size = bytes.size};
    vector_push(&file->sections, (struct elf_section){name, header, bytes});
    return bytes;
}

/* Nothing says where .eh_frame ends, so it gets the rest of its segment. */
static void add_eh_frame(struct elf_file *file, const GElf_Phdr *segment)
{
    struct span header =
        add_section(file, ".eh_frame_hdr", SHT_PROGBITS, segment->p_vaddr, segment->p_filesz);
    struct cursor cursor = cursor_over(header, file->swap);
    uint8_t version = cursor_u8(&cursor), encoding = cursor_u8(&cursor);
    cursor_u16(&cursor); /* how the search table is encoded */
    uint64_t here = segment->p_vaddr + sizeof(uint32_t);
    uint64_t address = here + (uint64_t)(int32_t)cursor_u32(&cursor);
    if (!cursor.failed && version == 1 && encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        add_section(file, ".eh_frame", SHT_PROGBITS, address, UINT64_MAX);
}

void elf_file_add_sections_of(struct elf_file *file, const GElf_Phdr *segment)
{
    if (segment->p_type == PT_GNU_EH_FRAME)
        add_eh_frame(file, segment);
    else if (segment->p_type == PT_ARM_EXIDX && file->header.e_machine == EM_ARM)
        add_section(file, ".ARM.exidx", SHT_ARM_EXIDX, segment->p_vaddr, segment->p_filesz);
}
