/*
 * An object is something that was mapped: a binary, the kernel, a module, a vdso, JIT code. It is
 * shared by every process that mapped it. Its files are found and read on first use, once; any
 * thread may call anything here. Offsets are those of sample/location.h. Names are printable.
 */
#pragma once

#include "arch/instruction.h"
#include "sample/build_id.h"
#include "sample/location.h"

enum object_kind {
    OBJECT_FILE,
    OBJECT_VDSO,
    OBJECT_ANONYMOUS, /* named by /tmp/perf-PID.map if there is one */
    OBJECT_SPECIAL,   /* [vsyscall], [vectors], [stack] and the like */
    OBJECT_JITDUMP,
    OBJECT_KERNEL,
    OBJECT_MODULE,
    OBJECT_KERNEL_CODE, /* a BPF program or trampoline, announced by a KSYMBOL record */
};

/* Why an object gives no names. */
enum object_problem {
    OBJECT_USABLE,
    OBJECT_NOT_FOUND,
    OBJECT_BUILD_ID_DIFFERS,
    OBJECT_FROM_ANOTHER_MACHINE,
    OBJECT_UNREADABLE,
    OBJECT_STRIPPED, /* it may still have dynamic symbols */
    OBJECT_NO_JIT_MAP,
};

struct symbol {
    struct object *object;
    uint64_t start, end; /* offsets */
};

struct object;

enum object_kind object_kind(const struct object *object);
uint32_t object_index(const struct object *object);         /* dense, in order of first mapping */
const char *object_name(const struct object *object);       /* as `perf script` shows it */
const char *object_short_name(const struct object *object); /* as `perf report` does */
const struct build_id *object_build_id(const struct object *object); /* as recorded */

/* These find and open the object's file. */
struct machine object_machine(struct object *object);
enum object_problem object_problem(struct object *object);

/* "cause; remedy", without the object's name. NULL if it is usable. */
const char *object_problem_text(struct object *object);

/* Converts to and from the addresses that objdump, DWARF and unwind tables use for this file. */
bool object_offset_to_address(struct object *object, uint64_t offset, uint64_t *address);
bool object_address_to_offset(struct object *object, uint64_t address, uint64_t *offset);

/* The bytes from `offset` to the end of their segment; empty if they are not to be had. */
struct span object_code(struct object *object, uint64_t offset);

/* Chosen by the machine, mapping symbols and the Thumb bit. */
enum instruction_set object_instruction_set(struct object *object, uint64_t offset);

/* The call that ends at `offset`, or a plain instruction of size 0 if the code has none there. */
struct instruction object_call_before(struct object *object, enum instruction_set isa,
                                      uint64_t offset);

/* Whether a $d mapping symbol covers `offset`. `end` gets where that next may change. */
bool object_is_data(struct object *object, uint64_t offset, uint64_t *end);

/*
 * The object's verified files, or NULL: the binary, and whichever of it and its debug file has
 * DWARF or the full symbol table. A module's is laid out as it was loaded.
 */
const struct elf_file *object_elf(struct object *object);
const struct elf_file *object_dwarf_elf(struct object *object);
const struct elf_file *object_symbols_elf(struct object *object);

/* A symbol's address is its identity. NULL where there is none. */
const struct symbol *object_find_symbol(struct object *object, uint64_t offset);
const struct symbol *location_symbol(struct location *location);

/* The function or variable at one of the file's own addresses, and how far into it that is. */
const struct symbol *object_find_symbol_at_address(struct object *object, uint64_t address,
                                                   uint64_t *delta);

/* All symbols, by rising offset. */
size_t object_symbol_count(struct object *object);
const struct symbol *object_symbol_at(struct object *object, size_t index);

const char *symbol_name(const struct symbol *symbol); /* demangled, once */
const char *symbol_linkage_name(const struct symbol *symbol);

/* A printable name, demangled as this object's symbols are, that lives as long as the object. */
const char *object_demangle(struct object *object, const char *linkage_name);

/*
 * The file with this ID that the object's debug file refers to by `path`, as to a dwz file; NULL if
 * it is nowhere. Release it with elf_file_free().
 */
struct elf_file *object_open_related_file(struct object *object, const struct build_id *id,
                                          const char *path);

/* For an OBJECT_JITDUMP: the source line that its compiler logged, or NULL. See object/jitdump.h.
 */
const struct jit_line *object_jit_line(struct object *object, uint64_t offset);

/* What a higher layer derives from an object: made once, by the first caller, and freed with it. */
enum object_slot { OBJECT_SLOT_UNWIND, OBJECT_SLOT_SOURCE, OBJECT_SLOT_DATA, OBJECT_SLOT_COUNT };
void *object_attachment(struct object *object, enum object_slot slot,
                        void *(*make)(struct object *object), void (*destroy)(void *attachment));
