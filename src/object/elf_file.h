/*
 * An ELF file in memory, of any class and byte order, with its headers read once into plain arrays.
 * It never changes after it is opened, so any thread may use it.
 */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "arch/machine.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"
#include "sample/build_id.h"

struct elf_section {
    const char *name;
    GElf_Shdr header;
    struct span bytes; /* empty if the file does not hold them */
};

struct elf_file {
    char *path;
    struct span bytes;
    struct stat status;  /* zero unless it came from a file */
    uint32_t generation; /* of the inode; 0 if unknown */
    GElf_Ehdr header;
    struct machine machine;
    bool swap, is_64_bit;
    bool has_dwarf;      /* of any kind, if only unwind or line tables */
    bool has_debug_info; /* the section that describes functions */
    struct build_id build_id;
    VECTOR(GElf_Phdr) segments; /* the loadable ones */
    VECTOR(struct elf_section) sections;
    struct span mapping; /* what owns `bytes`: this or `storage` */
    struct buffer storage;
};

/* A file compressed with xz, zstd or gzip, as kernel modules are, is unpacked. */
struct error *elf_file_open(const char *path, struct elf_file **result);

/* `bytes` must outlive the file. */
struct error *elf_file_open_memory(struct span bytes, const char *name, struct elf_file **result);

/* Takes the buffer's bytes, even on failure. */
struct error *elf_file_adopt(struct buffer *bytes, const char *name, struct elf_file **file);

void elf_file_free(struct elf_file *file);
DEFINE_CLEANUP(elf_file)

/* The first section that fits and has contents, or NULL. */
const struct elf_section *elf_file_section(const struct elf_file *file, const char *name);
const struct elf_section *elf_file_section_of_type(const struct elf_file *file, uint32_t type);

/* The section that `section` links to, or NULL. */
const struct elf_section *elf_file_linked_section(const struct elf_file *file,
                                                  const struct elf_section *section);

/* Gives a debug file's segments the offsets that they had in its binary, which is not at hand. */
void elf_file_infer_offsets(struct elf_file *file);

/* The loadable segment that holds a place, or NULL. */
const GElf_Phdr *elf_file_segment_at_offset(const struct elf_file *file, uint64_t offset);
const GElf_Phdr *elf_file_segment_at_address(const struct elf_file *file, uint64_t address);

/* The bytes from `address` to the end of their segment. */
struct span elf_file_bytes_at_address(const struct elf_file *file, uint64_t address);

/* The terminated text at `offset` in a string table; "" if there is none. */
static inline const char *elf_string(struct span strings, uint64_t offset)
{
    bool is_valid = offset < strings.size && strings.data[strings.size - 1] == '\0';
    return is_valid ? (const char *)strings.data + offset : "";
}

static inline uint64_t elf_file_read_word(const struct elf_file *file, struct cursor *cursor)
{
    return file->is_64_bit ? cursor_u64(cursor) : cursor_u32(cursor);
}

static inline size_t elf_file_symbol_count(const struct elf_file *file,
                                           const struct elf_section *table)
{
    return table->bytes.size / (file->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
}

/* `index` must be below the table's symbol count. */
GElf_Sym elf_file_symbol(const struct elf_file *file, const struct elf_section *table,
                         size_t index);

/* The build ID among a run of notes; its size is 0 if there is none. */
struct build_id elf_notes_build_id(struct span notes, bool swap);
