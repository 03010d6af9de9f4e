#include "object/section_cache.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/log.h"
#include "base/number.h"
#include "base/text.h"

enum {
    ELF_COMPRESSION_ZSTD = 2,
    LARGEST_INFLATION = 1032, /* the most that deflate can reach; real sections stay below 20 */
    HUGE_PAGE_SIZE = 2 << 20,
};

struct cached_section cached_section_named(const struct elf_file *file, const char *name)
{
    if (!file)
        return (struct cached_section){0};
    AUTO_FREE char *old_name = text_format(".z%s", name + 1);
    return (struct cached_section){file, elf_file_section(file, name)
                                             ?: elf_file_section(file, old_name)};
}

void cached_section_release(struct cached_section *cached)
{
    free(cached->allocation);
}

static bool has_old_style_compression(const struct elf_section *section)
{
    return text_starts_with(section->name, ".zdebug_");
}

/* Small pages would cost as much in faults as the inflating does. NULL if there is no room. */
static void *allocate_for_inflating(size_t size)
{
    if (size < HUGE_PAGE_SIZE / 2)
        return malloc(size + 1);
    size = align_up(size, HUGE_PAGE_SIZE);
    void *memory = aligned_alloc(HUGE_PAGE_SIZE, size);
    if (memory)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static bool inflate_into(void *out, size_t size, uint32_t method, struct span packed)
{
    if (method == ELF_COMPRESSION_ZSTD)
        return ZSTD_decompress(out, size, packed.data, packed.size) == size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool done = inflater && method == ELFCOMPRESS_ZLIB &&
                libdeflate_zlib_decompress(inflater, packed.data, packed.size, out, size, NULL) ==
                    LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

static void inflate_section(struct cached_section *cached)
{
    const struct elf_file *file = cached->file;
    struct cursor cursor = cursor_over(cached->section->bytes, file->swap);
    uint32_t method = cursor_u32(&cursor);
    uint64_t size;
    if (has_old_style_compression(cached->section)) { /* "ZLIB", then a big-endian size */
        method = ELFCOMPRESS_ZLIB;
        cursor.swap = !HOST_IS_BIG_ENDIAN;
        size = cursor_u64(&cursor);
    } else {
        cursor_skip(&cursor, file->is_64_bit ? sizeof method : 0);
        size = elf_file_read_word(file, &cursor);
        elf_file_read_word(file, &cursor); /* its alignment */
    }
    struct span packed = cursor_take(&cursor, cursor_remaining(&cursor));
    if (size / LARGEST_INFLATION < packed.size && size < SIZE_MAX / 2)
        cached->allocation = allocate_for_inflating((size_t)size);
    if (cached->allocation && inflate_into(cached->allocation, (size_t)size, method, packed))
        cached->contents = (struct span){cached->allocation, (size_t)size};
    else
        log_warning("%s: cannot decompress %s; install or build the file again", file->path,
                    cached->section->name);
}

/* The bytes that an absolute relocation sets, or 0 for any other kind. */
static unsigned relocation_size(unsigned machine, unsigned type)
{
    static const struct {
        uint16_t machine, narrow, wide;
    } kinds[] = {
        {EM_X86_64, R_X86_64_32, R_X86_64_64},
        {EM_386, R_386_32},
        {EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64},
        {EM_ARM, R_ARM_ABS32},
        {EM_S390, R_390_32, R_390_64},
        {EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64},
    };
    for (size_t i = 0; type && i < ARRAY_COUNT(kinds); i++) {
        if (kinds[i].machine == machine)
            return type == kinds[i].narrow ? 4 : type == kinds[i].wide ? 8 : 0;
    }
    return 0;
}

static uint64_t symbol_address(const struct elf_file *file, const struct elf_section *table,
                               uint64_t index)
{
    /* Far from the code that stays loaded, in either word size. */
    const uint64_t unloaded_code = UINT64_C(1) << 31;
    if (index >= elf_file_symbol_count(file, table))
        return 0;
    GElf_Sym symbol = elf_file_symbol(file, table, index);
    if (symbol.st_shndx >= file->sections.count)
        return symbol.st_value;
    const GElf_Shdr *home = &file->sections.items[symbol.st_shndx].header;
    bool is_unloaded = home->sh_flags & SHF_EXECINSTR && !(home->sh_flags & SHF_ALLOC);
    return symbol.st_value + (is_unloaded ? unloaded_code : home->sh_addr);
}

static void relocate(struct cached_section *cached, const struct elf_section *relocations)
{
    const struct elf_file *file = cached->file;
    const struct elf_section *symbols = elf_file_linked_section(file, relocations);
    /* On RISC-V, lengths are relocations too, and perch does not work those out. */
    if (!symbols || file->machine.arch == ARCH_RISCV) {
        cached->contents.size = 0;
        return;
    }
    if (!cached->allocation)
        cached->allocation = memory_copy(cached->contents.data, cached->contents.size);
    cached->contents.data = cached->allocation;
    unsigned symbol_shift = file->is_64_bit ? 32 : 8;
    for (struct cursor cursor = cursor_over(relocations->bytes, file->swap);
         cursor_remaining(&cursor);) {
        uint64_t offset = elf_file_read_word(file, &cursor);
        uint64_t info = elf_file_read_word(file, &cursor);
        unsigned size =
            relocation_size(file->header.e_machine, bits_extract(info, 0, symbol_shift));
        struct cursor place = cursor_within(cached->contents, offset, size, file->swap);
        uint64_t value = relocations->header.sh_type == SHT_RELA ? elf_file_read_word(file, &cursor)
                                                                 : cursor_sized(&place, size);
        value += symbol_address(file, symbols, info >> symbol_shift);
        uint8_t *bytes = cached->allocation;
        for (unsigned i = 0; i < size && !place.failed; i++, value >>= 8)
            bytes[offset + (file->machine.big_endian ? size - 1 - i : i)] = (uint8_t)value;
    }
}

static void load(struct cached_section *cached)
{
    const struct elf_file *file = cached->file;
    if (cached->section->header.sh_flags & SHF_COMPRESSED ||
        has_old_style_compression(cached->section))
        inflate_section(cached);
    else
        cached->contents = cached->section->bytes;
    if (file->header.e_type != ET_REL || !cached->contents.size)
        return;
    VECTOR_FOR_EACH (other, &file->sections) {
        if ((other->header.sh_type == SHT_RELA || other->header.sh_type == SHT_REL) &&
            other->header.sh_info == (size_t)(cached->section - file->sections.items)) {
            relocate(cached, other);
            return;
        }
    }
}

struct span cached_section_contents(struct cached_section *cached)
{
    if (cached->section && once_begin(&cached->once)) {
        load(cached);
        once_end(&cached->once);
    }
    return cached->contents;
}

void cached_section_prepare(struct cached_section *cached)
{
    if (cached->section && once_try_begin(&cached->once)) {
        load(cached);
        once_end(&cached->once);
    }
}
