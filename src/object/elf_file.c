#include "object/elf_file.h"

#include <linux/fs.h>
#include <sys/ioctl.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "object/elf_segments.h"
#include "object/unpack.h"

/* Bounds the work of finding a segment, which is done for every section and many addresses. */
enum { MOST_SEGMENTS = 4096 };

static struct span bytes_within(struct span bytes, uint64_t offset, uint64_t size)
{
    struct cursor cursor = cursor_within(bytes, offset, size, false);
    return (struct span){cursor.at, cursor_remaining(&cursor)};
}

struct build_id elf_notes_build_id(struct span notes, bool swap)
{
    struct cursor cursor = cursor_over(notes, swap);
    while (cursor_remaining(&cursor)) {
        uint32_t name_size = cursor_u32(&cursor), size = cursor_u32(&cursor);
        uint32_t type = cursor_u32(&cursor);
        struct span name = cursor_take(&cursor, align_up(name_size, 4));
        struct span value = cursor_take(&cursor, size);
        if (!cursor.failed && type == NT_GNU_BUILD_ID && name_size == sizeof ELF_NOTE_GNU &&
            memcmp(name.data, ELF_NOTE_GNU, name_size) == 0)
            return build_id_from(value);
        cursor_skip(&cursor, align_up(size, 4) - size);
    }
    return (struct build_id){0};
}

static void read_sections(struct elf_file *file, Elf *elf)
{
    size_t count, names_index;
    if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names_index) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        struct elf_section section = {0};
        if (!gelf_getshdr(elf_getscn(elf, i), &section.header))
            break;
        if (section.header.sh_type != SHT_NOBITS)
            section.bytes =
                bytes_within(file->bytes, section.header.sh_offset, section.header.sh_size);
        vector_push(&file->sections, section);
    }
    struct span names = {0};
    if (names_index < file->sections.count)
        names = file->sections.items[names_index].bytes;
    VECTOR_FOR_EACH (section, &file->sections)
        section->name = elf_string(names, section->header.sh_name);
    file->has_debug_info =
        elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
    file->has_dwarf = file->has_debug_info || elf_file_section(file, ".debug_frame") ||
                      elf_file_section(file, ".debug_line");
    const struct elf_section *note = elf_file_section(file, ".note.gnu.build-id");
    if (!note)
        note = elf_file_section_of_type(file, SHT_NOTE);
    if (note)
        file->build_id = elf_notes_build_id(note->bytes, file->swap);
}

static struct error *read_segments(struct elf_file *file, Elf *elf)
{
    size_t count;
    if (elf_getphdrnum(elf, &count) != 0)
        return NULL;
    if (count > MOST_SEGMENTS)
        return error_new("%s: has more than %d program headers, which is perch's limit", file->path,
                         MOST_SEGMENTS);
    GElf_Phdr segment;
    for (int i = 0; (size_t)i < count && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            vector_push(&file->segments, segment);
        if (segment.p_type == PT_NOTE && !file->build_id.size)
            file->build_id = elf_notes_build_id(
                bytes_within(file->bytes, segment.p_offset, segment.p_filesz), file->swap);
    }
    if (file->sections.count)
        return NULL;
    for (int i = 0; (size_t)i < count && gelf_getphdr(elf, i, &segment); i++)
        elf_file_add_sections_of(file, &segment);
    return NULL;
}

static struct error *read_headers(struct elf_file *file)
{
    elf_version(EV_CURRENT);
    Elf *elf = file->bytes.size ? elf_memory((char *)file->bytes.data, file->bytes.size) : NULL;
    bool is_elf = elf && elf_kind(elf) == ELF_K_ELF && gelf_getehdr(elf, &file->header);
    struct error *error = NULL;
    if (is_elf) {
        bool big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
        file->swap = big_endian != HOST_IS_BIG_ENDIAN;
        file->is_64_bit = file->header.e_ident[EI_CLASS] == ELFCLASS64;
        file->machine = machine_from_elf(file->header.e_machine, file->header.e_flags,
                                         file->is_64_bit, big_endian);
        read_sections(file, elf);
        error = read_segments(file, elf);
    }
    elf_end(elf);
    return is_elf ? error : error_new("%s: not an ELF file", file->path);
}

struct error *elf_file_open(const char *path, struct elf_file **result)
{
    AUTO_CLOSE int fd = -1;
    TRY(file_open_regular(path, &fd));
    CLEANUP(elf_file_freep) struct elf_file *file = NEW(struct elf_file);
    file->path = text_copy(path);
    TRY(file_map_open(fd, path, &file->mapping));
    fstat(fd, &file->status);
    /* The request is declared with a long, but file systems store an int. */
    uint32_t generation[2] = {0};
    if (ioctl(fd, FS_IOC_GETVERSION, generation) == 0)
        file->generation = generation[0];
    file->bytes = file->mapping;
    if (unpack(file->mapping, &file->storage))
        file->bytes = buffer_bytes(&file->storage);
    TRY(read_headers(file));
    *result = TAKE(file);
    return NULL;
}

struct error *elf_file_open_memory(struct span bytes, const char *name, struct elf_file **result)
{
    CLEANUP(elf_file_freep) struct elf_file *file = NEW(struct elf_file);
    file->path = text_copy(name);
    file->bytes = bytes;
    TRY(read_headers(file));
    *result = TAKE(file);
    return NULL;
}

struct error *elf_file_adopt(struct buffer *bytes, const char *name, struct elf_file **file)
{
    struct error *error = elf_file_open_memory(buffer_bytes(bytes), name, file);
    if (error)
        buffer_release(bytes);
    else
        (*file)->storage = *bytes;
    *bytes = (struct buffer){0};
    return error;
}

void elf_file_free(struct elf_file *file)
{
    if (!file)
        return;
    vector_release(&file->segments);
    vector_release(&file->sections);
    file_unmap(&file->mapping);
    buffer_release(&file->storage);
    free(file->path);
    free(file);
}

const struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
    VECTOR_FOR_EACH (section, &file->sections)
        if (section->bytes.size && text_equal(section->name, name))
            return section;
    return NULL;
}

const struct elf_section *elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
    VECTOR_FOR_EACH (section, &file->sections)
        if (section->bytes.size && section->header.sh_type == type)
            return section;
    return NULL;
}

const struct elf_section *elf_file_linked_section(const struct elf_file *file,
                                                  const struct elf_section *section)
{
    size_t index = section->header.sh_link;
    return index && index < file->sections.count ? &file->sections.items[index] : NULL;
}

/* Linkers put each segment at the next offset that is aligned as its address is. */
void elf_file_infer_offsets(struct elf_file *file)
{
    uint64_t next = 0;
    if (elf_file_section(file, ".text"))
        return;
    VECTOR_FOR_EACH (segment, &file->segments) {
        segment->p_offset = next + (segment->p_vaddr - next) % MAX(segment->p_align, 1);
        segment->p_filesz = segment->p_memsz;
        next = segment->p_offset + segment->p_memsz;
    }
}

const GElf_Phdr *elf_file_segment_at_offset(const struct elf_file *file, uint64_t offset)
{
    VECTOR_FOR_EACH (segment, &file->segments)
        if (offset - segment->p_offset < segment->p_filesz)
            return segment;
    return NULL;
}

const GElf_Phdr *elf_file_segment_at_address(const struct elf_file *file, uint64_t address)
{
    VECTOR_FOR_EACH (segment, &file->segments)
        if (address - segment->p_vaddr < MAX(segment->p_memsz, segment->p_filesz))
            return segment;
    return NULL;
}

struct span elf_file_bytes_at_address(const struct elf_file *file, uint64_t address)
{
    const GElf_Phdr *segment = elf_file_segment_at_address(file, address);
    if (!segment || address - segment->p_vaddr >= segment->p_filesz)
        return (struct span){0};
    uint64_t skipped = address - segment->p_vaddr;
    return bytes_within(file->bytes, segment->p_offset + skipped, segment->p_filesz - skipped);
}

#define LOAD_FIELD(bits, type, field) load_u##bits(data + offsetof(type, field), file->swap)
#define LOAD_SYMBOL(type, word_bits) \
    ({ \
        const uint8_t *data = table->bytes.data + index * sizeof(type); \
        (GElf_Sym){ \
            .st_name = LOAD_FIELD(32, type, st_name), \
            .st_info = data[offsetof(type, st_info)], \
            .st_other = data[offsetof(type, st_other)], \
            .st_shndx = LOAD_FIELD(16, type, st_shndx), \
            .st_value = LOAD_FIELD(word_bits, type, st_value), \
            .st_size = LOAD_FIELD(word_bits, type, st_size), \
        }; \
    })

GElf_Sym elf_file_symbol(const struct elf_file *file, const struct elf_section *table, size_t index)
{
    return file->is_64_bit ? LOAD_SYMBOL(Elf64_Sym, 64) : LOAD_SYMBOL(Elf32_Sym, 32);
}
