#include "object/jitdump_elf.h"

#include <gelf.h>
#include <sys/stat.h>

#include "base/file.h"

#define SECTION_NAMES "\0.text\0.symtab\0.strtab"

/* Where each name is in SECTION_NAMES. The symbol's own name follows them. */
enum { NAME_TEXT = 1, NAME_SYMBOLS = 7, NAME_STRINGS = 15 };
enum { SECTION_TEXT = 1, SECTION_SYMBOLS, SECTION_STRINGS };

/* The code's offset and address: past the headers of either class. */
enum { CODE_START = 128 };

static Elf_Data *add_section(Elf *elf, GElf_Shdr header, const void *bytes, Elf_Type type)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data || !gelf_update_shdr(section, &header))
        return NULL;
    *data = (Elf_Data){(void *)bytes, type, EV_CURRENT, header.sh_size, 0, header.sh_addralign};
    return data;
}

static bool write_elf(Elf *elf, const struct jitdump *dump, const struct jit_code *code)
{
    bool is_narrow = dump->elf_machine == EM_386 || dump->elf_machine == EM_ARM;
    GElf_Ehdr header;
    if (!gelf_newehdr(elf, is_narrow ? ELFCLASS32 : ELFCLASS64) || !gelf_newphdr(elf, 1) ||
        !gelf_getehdr(elf, &header))
        return false;
    header.e_ident[EI_DATA] = dump->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    header.e_type = ET_DYN;
    header.e_machine = (uint16_t)dump->elf_machine;
    header.e_shstrndx = SECTION_STRINGS;

    CLEANUP(buffer_release) struct buffer strings = {0};
    buffer_append(&strings, SECTION_NAMES, sizeof SECTION_NAMES);
    buffer_append(&strings, code->name, strlen(code->name) + 1);
    size_t size = code->bytes.size, symbol_size = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
    Elf64_Sym symbol_storage[2] = {0};
    GElf_Sym symbol = {sizeof SECTION_NAMES, GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
                       STV_DEFAULT,          SECTION_TEXT,
                       CODE_START,           size};
    GElf_Phdr segment = {PT_LOAD, PF_R | PF_X, CODE_START, CODE_START, CODE_START, size, size, 1};
    GElf_Shdr text = {NAME_TEXT,  SHT_PROGBITS,    SHF_ALLOC | SHF_EXECINSTR,
                      CODE_START, .sh_size = size, .sh_addralign = CODE_START};
    GElf_Shdr symbols = {NAME_SYMBOLS,
                         SHT_SYMTAB,
                         .sh_size = 2 * symbol_size,
                         .sh_link = SECTION_STRINGS,
                         .sh_info = 1,
                         .sh_addralign = sizeof(uint64_t),
                         .sh_entsize = symbol_size};
    GElf_Shdr names = {NAME_STRINGS, SHT_STRTAB, .sh_size = strings.size, .sh_addralign = 1};
    return gelf_update_ehdr(elf, &header) && gelf_update_phdr(elf, 0, &segment) &&
           add_section(elf, text, code->bytes.data, ELF_T_BYTE) &&
           gelf_update_sym(add_section(elf, symbols, symbol_storage, ELF_T_SYM), 1, &symbol) &&
           add_section(elf, names, strings.data, ELF_T_BYTE) && elf_update(elf, ELF_C_WRITE) > 0;
}

struct error *jitdump_write_elf(const struct jitdump *dump, const struct jit_code *code,
                                const char *path, uint64_t *code_offset)
{
    /* The directory is named by the recording, so whatever has this name there is not followed. */
    unlink(path);
    CLEANUP(output_file_release) struct output_file file = {0};
    TRY(output_file_open(&file, path, S_IRUSR | S_IWUSR));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file.fd, ELF_C_WRITE, NULL);
    bool is_written = elf && write_elf(elf, dump, code);
    elf_end(elf);
    *code_offset = CODE_START;
    return is_written ? output_file_commit(&file)
                      : error_new("%s: cannot write it: %s", path, elf_errmsg(-1));
}
