/* Loading an object's symbols from whichever source it has, and looking them up. */
#include "object/elf_symbols.h"
#include "object/private.h"
#include "object/unpack.h"

/* Returns how many symbols the table has. */
static size_t add_table(struct object *object, const struct elf_file *file, uint32_t type)
{
    const struct elf_section *table = file ? elf_file_section_of_type(file, type) : NULL;
    if (!table)
        return 0;
    struct elf_placement placement = {
        object_has_file_offsets(object) ? object_layout(object) : NULL, object->shift};
    elf_symbols_add(file, table, placement, &object->symbols.entries, &object->modes);
    return elf_file_symbol_count(file, table);
}

/* MiniDebugInfo: a compressed file with the functions that the dynamic table lacks. */
static bool add_mini_debug_info(struct object *object, const struct elf_file *binary)
{
    const struct elf_section *section = elf_file_section(binary, ".gnu_debugdata");
    CLEANUP(buffer_release) struct buffer bytes = {0};
    if (section && unpack(section->bytes, &bytes))
        error_free(elf_file_adopt(&bytes, binary->path, &object->mini_debug));
    return add_table(object, object->mini_debug, SHT_SYMTAB) > 0;
}

bool object_add_elf_symbols(struct object *object)
{
    const struct elf_file *binary = object_elf(object);
    size_t count = add_table(object, binary, SHT_SYMTAB);
    if (!count)
        count = add_table(object, object_open_debug_file(object), SHT_SYMTAB);
    if (!binary)
        return count > 0;
    /* A full table repeats the dynamic one, unless it was cut down. */
    const struct elf_section *dynamic = elf_file_section_of_type(binary, SHT_DYNSYM);
    if (dynamic && count <= elf_file_symbol_count(binary, dynamic))
        add_table(object, binary, SHT_DYNSYM);
    if (object_has_file_offsets(object))
        elf_symbols_add_stubs(binary, &object->symbols.entries);
    return count > 0 || add_mini_debug_info(object, binary);
}

static void add_file_symbols(struct object *object)
{
    if (object_add_elf_symbols(object) || simpleperf_add_symbols(object))
        return;
    if (object->binary)
        object->problem = OBJECT_STRIPPED;
    else
        object->problem = object->search_problem ? object->search_problem : OBJECT_NOT_FOUND;
}

static void add_symbols(struct object *object)
{
    switch (object->kind) {
    case OBJECT_FILE:
    case OBJECT_VDSO:
        add_file_symbols(object);
        break;
    case OBJECT_ANONYMOUS:
    case OBJECT_JITDUMP:
        jit_add_symbols(object);
        break;
    case OBJECT_KERNEL:
        kernel_add_symbols(object);
        break;
    case OBJECT_MODULE:
        kernel_add_module_symbols(object);
        break;
    case OBJECT_KERNEL_CODE:
        vector_push(&object->symbols.entries,
                    (struct symbol_entry){.start = object->start,
                                          .name = object->path,
                                          .size = (uint32_t)(object->end - object->start)});
        break;
    default:
        break;
    }
}

void object_load_symbols(struct object *object)
{
    if (once_begin(&object->symbols_once)) {
        add_symbols(object);
        symbol_table_finish(&object->symbols);
        symbol_entries_sort(&object->modes);
        once_end(&object->symbols_once);
    }
}

const struct symbol *object_find_symbol(struct object *object, uint64_t offset)
{
    enum object_problem problem = object_problem(object);
    const struct symbol *symbol = object->is_superseded && problem == OBJECT_BUILD_ID_DIFFERS
                                      ? NULL
                                      : symbol_table_find(&object->symbols, offset);
    if (!symbol && problem && !object->has_refused)
        object->has_refused = true;
    return symbol;
}

const struct symbol *object_find_symbol_at_address(struct object *object, uint64_t address,
                                                   uint64_t *delta)
{
    uint64_t offset;
    const struct symbol *symbol = object_address_to_offset(object, address, &offset)
                                      ? object_find_symbol(object, offset)
                                      : NULL;
    *delta = symbol ? offset - symbol->start : 0;
    return symbol;
}

/* Code that is returned to although nothing called from it: its address was planted. */
static bool is_trampoline(const struct symbol *symbol)
{
    static const char *const names[] = {
        "__restore",
        "__restore_rt",
        "__start_context",
        "__startcontext",
        "return_to_handler",
        "ret_from_fork",
        "ret_from_fork_asm",
        "kretprobe_trampoline",
        "__kretprobe_trampoline",
        "arch_rethook_trampoline",
    };
    const char *name = symbol_linkage_name(symbol);
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        if (text_equal(name, names[i]))
            return true;
    return strstr(name, "sigreturn") || strstr(name, "sa_restorer") || strstr(name, "sigtramp");
}

/* The kernel's names for the padding before a function. */
static bool is_padding(const struct symbol *symbol)
{
    const char *name = symbol_linkage_name(symbol);
    return text_starts_with(name, "__pfx_") || text_starts_with(name, "__cfi_");
}

/* A frame-pointer walk that goes astray often finds pointers to functions, which no call precedes.
 */
static bool may_follow_call(struct object *object, uint64_t offset)
{
    if (!object_has_file_offsets(object) || !object_code(object, offset - 1).size)
        return true;
    enum instruction_set isa = object_instruction_set(object, offset - 1);
    return isa == ISA_UNKNOWN || object_call_before(object, isa, offset).size > 0;
}

static const struct symbol *find_caller(struct object *object, uint64_t offset)
{
    if (offset & 1) {
        struct machine machine = object_machine(object);
        offset -= machine.arch == ARCH_ARM && machine.abi == ABI_32; /* the Thumb bit */
    }
    const struct symbol *symbol = object_find_symbol(object, offset);
    if (symbol && (symbol->start < offset || symbol_is_label(symbol) || is_trampoline(symbol)))
        return symbol;
    const struct symbol *before = offset ? object_find_symbol(object, offset - 1) : NULL;
    return before && !is_padding(before) && may_follow_call(object, offset) ? before : symbol;
}

const struct symbol *location_symbol(struct location *location)
{
    const struct location_key *key = &location->key;
    /* The location's own address stands for "none". */
    const void *known = atomic_load_explicit(&location->symbol_cache, memory_order_acquire);
    if (!known) {
        if (key->object)
            known = key->is_return_address ? find_caller(key->object, key->offset)
                                           : object_find_symbol(key->object, key->offset);
        if (!known)
            known = location;
        atomic_store_explicit(&location->symbol_cache, known, memory_order_release);
    }
    return known == location ? NULL : known;
}

size_t object_symbol_count(struct object *object)
{
    object_load_symbols(object);
    return object->symbols.groups.count;
}

const struct symbol *object_symbol_at(struct object *object, size_t index)
{
    object_load_symbols(object);
    return symbol_table_at(&object->symbols, index);
}

const char *object_demangle(struct object *object, const char *linkage_name)
{
    return symbol_table_demangle(&object->symbols, linkage_name);
}
