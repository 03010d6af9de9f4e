/* An object's identity, files and code. object/naming.c has its symbols. */
#include "base/number.h"
#include "object/elf_symbols.h"
#include "object/private.h"

enum object_kind object_kind(const struct object *object)
{
    return object->kind;
}

uint32_t object_index(const struct object *object)
{
    return object->index;
}

const char *object_name(const struct object *object)
{
    return object->name;
}

const char *object_short_name(const struct object *object)
{
    return object->short_name;
}

const struct build_id *object_build_id(const struct object *object)
{
    return &object->build_id;
}

void object_free(struct object *object)
{
    for (size_t slot = OBJECT_SLOT_COUNT; slot-- > 0;)
        if (object->attachments[slot].value && object->attachments[slot].destroy)
            object->attachments[slot].destroy(object->attachments[slot].value);
    symbol_table_release(&object->symbols);
    vector_release(&object->modes);
    elf_file_free(object->binary);
    elf_file_free(object->debug);
    elf_file_free(object->mini_debug);
    jitdump_release(&object->jitdump);
    contents_release(&object->text);
    buffer_release(&object->live_code);
}

static struct elf_file *search(struct object *object)
{
    switch (object->kind) {
    case OBJECT_FILE:
        return search_binary(object);
    case OBJECT_VDSO:
        return search_vdso(object);
    case OBJECT_KERNEL:
        return kernel_search_image(object);
    case OBJECT_MODULE:
        return kernel_search_module(object);
    default:
        return NULL;
    }
}

const struct elf_file *object_elf(struct object *object)
{
    if (once_begin(&object->binary_once)) {
        object->binary = search(object);
        once_end(&object->binary_once);
    }
    return object->is_superseded && !object->is_same_inode ? NULL : object->binary;
}

const struct elf_file *object_open_debug_file(struct object *object)
{
    const struct elf_file *binary = object_elf(object);
    if (binary ? binary->has_debug_info : object->kind != OBJECT_FILE || object->is_superseded)
        return binary;
    if (once_begin(&object->debug_once)) {
        object->debug = search_debug_file(object, binary);
        if (object->debug && object->kind == OBJECT_MODULE)
            elf_symbols_lay_out_module(object->debug);
        if (object->debug && !binary)
            elf_file_infer_offsets(object->debug);
        once_end(&object->debug_once);
    }
    return object->debug;
}

const struct elf_file *object_dwarf_elf(struct object *object)
{
    const struct elf_file *file = object_open_debug_file(object);
    if (!file || !file->has_dwarf)
        file = object_elf(object);
    return file && file->has_dwarf ? file : NULL;
}

const struct elf_file *object_symbols_elf(struct object *object)
{
    const struct elf_file *file = object_elf(object);
    if (!file || !elf_file_section_of_type(file, SHT_SYMTAB))
        file = object_open_debug_file(object);
    return file && elf_file_section_of_type(file, SHT_SYMTAB) ? file : NULL;
}

const struct elf_file *object_layout(struct object *object)
{
    const struct elf_file *binary = object_elf(object);
    return binary ? binary : object_open_debug_file(object);
}

struct machine object_machine(struct object *object)
{
    const struct elf_file *file = object_layout(object);
    struct machine machine = file ? file->machine : object->store->machine;
    if (object->kind == OBJECT_JITDUMP && object_symbol_count(object)) {
        uint32_t number = object->jitdump.elf_machine;
        if (number == EM_386 || number == EM_ARM)
            machine.abi = ABI_32;
    }
    if (object->abi)
        machine.abi = object->abi;
    return machine;
}

bool object_has_file_offsets(const struct object *object)
{
    return object->kind == OBJECT_FILE || object->kind == OBJECT_VDSO;
}

bool object_offset_to_address(struct object *object, uint64_t offset, uint64_t *address)
{
    const struct elf_file *file = object_layout(object);
    if (!object_has_file_offsets(object)) {
        *address = offset - (file ? object->shift : 0);
        return true;
    }
    const GElf_Phdr *segment = file ? elf_file_segment_at_offset(file, offset) : NULL;
    if (segment)
        *address = offset - segment->p_offset + segment->p_vaddr;
    return segment;
}

bool object_address_to_offset(struct object *object, uint64_t address, uint64_t *offset)
{
    const struct elf_file *file = object_layout(object);
    if (!object_has_file_offsets(object)) {
        *offset = address + (file ? object->shift : 0);
        return true;
    }
    const GElf_Phdr *segment = file ? elf_file_segment_at_address(file, address) : NULL;
    if (segment)
        *offset = address - segment->p_vaddr + segment->p_offset;
    return segment;
}

struct span object_code(struct object *object, uint64_t offset)
{
    if (object->kind == OBJECT_JITDUMP)
        return jitdump_object_code(object, offset);
    struct span code = object_is_in_kernel(object) ? kcore_code(object, offset) : (struct span){0};
    const struct elf_file *binary = object_elf(object);
    uint64_t address;
    if (!code.size && binary && object_offset_to_address(object, offset, &address))
        code = elf_file_bytes_at_address(binary, address);
    return code;
}

struct instruction object_call_before(struct object *object, enum instruction_set isa,
                                      uint64_t offset)
{
    enum { SHORTEST_CALL = 2, LONGEST_CALL = 8 };
    unsigned step = isa == ISA_X86_64 || isa == ISA_X86_32 ? 1 : 2;
    struct instruction call = {0};
    for (unsigned size = SHORTEST_CALL; size <= LONGEST_CALL && size <= offset; size += step) {
        struct instruction found =
            instruction_classify(isa, object_code(object, offset - size), offset - size);
        if (found.size == size && found.kind == INSTRUCTION_INDIRECT_CALL)
            call = found;
        /* On x86, the tail of one instruction can look like another; a call has a real target. */
        if (found.size == size && found.kind == INSTRUCTION_CALL &&
            object_code(object, found.target).size)
            return found;
    }
    return call;
}

/* How many mapping symbols lie at or before `offset`. */
static size_t modes_up_to(struct object *object, uint64_t offset)
{
    object_load_symbols(object);
    return PARTITION_POINT(i, object->modes.count, object->modes.items[i].start <= offset);
}

bool object_is_data(struct object *object, uint64_t offset, uint64_t *end)
{
    size_t count = modes_up_to(object, offset);
    *end = count < object->modes.count ? object->modes.items[count].start : UINT64_MAX;
    return count && object->modes.items[count - 1].name[0] == 'd';
}

static bool is_thumb(struct object *object, uint64_t offset)
{
    enum { MOST_DATA_RUNS = 16 };
    size_t count = modes_up_to(object, offset);
    for (size_t step = 1; step <= MIN(count, (size_t)MOST_DATA_RUNS); step++)
        if (object->modes.items[count - step].name[0] != 'd')
            return object->modes.items[count - step].name[0] == 't';
    const struct elf_file *file = object_layout(object);
    return file && (file->header.e_entry & 1);
}

enum instruction_set object_instruction_set(struct object *object, uint64_t offset)
{
    struct machine machine = object_machine(object);
    bool is_narrow = machine.abi == ABI_32;
    switch (machine.arch) {
    case ARCH_X86:
        return is_narrow ? ISA_X86_32 : ISA_X86_64;
    case ARCH_ARM:
        if (!is_narrow)
            return ISA_A64;
        return is_thumb(object, offset) ? ISA_T32 : ISA_A32;
    case ARCH_RISCV:
        return is_narrow ? ISA_RISCV32 : ISA_RISCV64;
    case ARCH_S390:
        return ISA_S390;
    case ARCH_POWERPC:
        return machine.big_endian ? ISA_POWERPC_BIG_ENDIAN : ISA_POWERPC;
    default:
        return ISA_UNKNOWN;
    }
}

void *object_attachment(struct object *object, enum object_slot slot,
                        void *(*make)(struct object *object), void (*destroy)(void *attachment))
{
    if (once_begin(&object->attachments[slot].once)) {
        object->attachments[slot].value = make(object);
        object->attachments[slot].destroy = destroy;
        once_end(&object->attachments[slot].once);
    }
    return object->attachments[slot].value;
}
