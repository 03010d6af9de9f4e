#include "disasm/function_code.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "disasm/references.h"
#include "object/data_map.h"

enum { WORD_SIZE = 4 };

struct decoder {
    struct function_code *code;
    struct disassembler *disassembler;
    unsigned worker;
    struct arena *arena;
    const struct data_map *data_map;
    struct span bytes;
    bool swaps_data, is_stripped;
    bool *is_data; /* by byte: what the code itself shows to be data, for stripped binaries */
};

static void mark_data(struct decoder *decoder, uint64_t at, uint64_t size)
{
    if (at < decoder->bytes.size)
        memset(decoder->is_data + at, true, MIN(size, decoder->bytes.size - at));
}

/* The table of a `tbb [pc, r]` or `tbh` follows it, and ends where its first case begins. */
static void mark_branch_table(struct decoder *decoder, size_t table, size_t entry_size)
{
    size_t end = decoder->bytes.size, at = table;
    for (; at + entry_size <= end; at += entry_size) {
        const uint8_t *entry = decoder->bytes.data + at;
        size_t target =
            table + 2 * (size_t)(entry_size == 1 ? *entry : load_u16(entry, decoder->swaps_data));
        if (target > at)
            end = MIN(end, target);
    }
    mark_data(decoder, table, at - table);
}

static void note_data_use(struct decoder *decoder, const struct code_item *item, size_t at)
{
    const struct function_code *code = decoder->code;
    if (item->effect.use == ADDRESS_LITERAL)
        mark_data(decoder, item->effect.addend - code->address, item->effect.size);
    else if (item->isa == ISA_T32 && text_starts_with(item->text, "tb") &&
             strstr(item->text, "[pc"))
        mark_branch_table(decoder, at + item->bytes.size, item->text[2] == 'h' ? 2 : 1);
}

static size_t add_data(struct decoder *decoder, size_t at, size_t room)
{
    uint64_t address = decoder->code->address + at;
    const uint8_t *bytes = decoder->bytes.data + at;
    struct code_item item = {address, {bytes, 1}, .is_data = true, .target_index = NO_INDEX};
    if (room >= WORD_SIZE && address % WORD_SIZE == 0) {
        item.bytes.size = WORD_SIZE;
        item.text = arena_format(decoder->arena, ".word 0x%08" PRIx32,
                                 load_u32(bytes, decoder->swaps_data));
    } else if (room >= 2 && address % 2 == 0) {
        item.bytes.size = 2;
        item.text =
            arena_format(decoder->arena, ".short 0x%04x", load_u16(bytes, decoder->swaps_data));
    } else {
        item.text = arena_format(decoder->arena, ".byte 0x%02x", *bytes);
    }
    vector_push(&decoder->code->items, item);
    return item.bytes.size;
}

/* Until a module is loaded, its references to other sections and to the kernel are blank. */
static void relocate(const struct decoder *decoder, struct code_item *item)
{
    const struct code_relocation *relocation =
        data_map_find_relocation(decoder->data_map, item->address, item->bytes);
    if (!relocation)
        return;
    item->effect.use = ADDRESS_UNUSED;
    if (!relocation->has_target || !instruction_is_direct_branch(&item->instruction)) {
        item->relocation = relocation->name;
        return;
    }
    item->instruction.target = relocation->target;
    if (item->isa == ISA_X86_64 || item->isa == ISA_X86_32)
        item->instruction.target += item->address + item->bytes.size - relocation->address;
}

static size_t add_instruction(struct decoder *decoder, enum instruction_set isa, size_t at,
                              size_t room)
{
    struct function_code *code = decoder->code;
    struct code_item item = {
        .address = code->address + at,
        .bytes = {decoder->bytes.data + at, room},
        .isa = isa,
        .target_index = NO_INDEX,
    };
    struct disassembly decoded;
    disassembler_decode(decoder->disassembler, decoder->worker, item.isa, item.bytes, item.address,
                        &decoded);
    item.bytes.size = decoded.instruction.size;
    item.text = arena_string(decoder->arena, decoded.text);
    item.target_at = decoded.target_at;
    item.instruction = decoded.instruction;
    if (decoded.is_valid) {
        item.effect = address_effect_of(item.isa, item.bytes, item.address, item.text);
        relocate(decoder, &item);
        note_data_use(decoder, &item, at);
    } else {
        item.effect.clobbered = UINT32_MAX;
    }
    vector_push(&code->items, item);
    return item.bytes.size;
}

/* Decodes up to `end`, before which no mapping symbol intervenes. */
static void decode_run(struct decoder *decoder, size_t at, size_t end, bool is_marked_data)
{
    enum instruction_set isa =
        object_instruction_set(decoder->code->object, decoder->code->start + at);
    while (at < end) {
        size_t data_size = is_marked_data ? end - at : 0;
        while (decoder->is_stripped && data_size < MIN(WORD_SIZE, end - at) &&
               decoder->is_data[at + data_size])
            data_size++;
        at += data_size ? add_data(decoder, at, data_size)
                        : add_instruction(decoder, isa, at, end - at);
    }
}

static void link_branches(struct function_code *code)
{
    VECTOR_FOR_EACH (item, &code->items) {
        if (instruction_is_direct_branch(&item->instruction) && !item->relocation)
            item->target_index = function_code_find(code, item->instruction.target);
    }
}

void function_code_decode(struct function_code *code, struct object *object, uint64_t start,
                          uint64_t end, struct disassembler *disassembler, unsigned worker,
                          struct arena *arena)
{
    *code = (struct function_code){object, start, start};
    object_offset_to_address(object, start, &code->address);
    struct span bytes = object_code(object, start);
    bytes.size = MIN(bytes.size, end - start);
    AUTO_FREE bool *is_data = NEW_ARRAY(bool, bytes.size);
    struct machine machine = object_machine(object);
    struct decoder decoder = {
        .code = code,
        .disassembler = disassembler,
        .worker = worker,
        .arena = arena,
        .data_map = object_data_map(object),
        .bytes = bytes,
        .swaps_data = machine.big_endian != HOST_IS_BIG_ENDIAN,
        .is_stripped = !object_symbols_elf(object),
        .is_data = is_data,
    };
    for (size_t at = 0; at < bytes.size;) {
        uint64_t change;
        bool is_marked_data = object_is_data(object, start + at, &change);
        size_t run_end = MIN(change - start, bytes.size);
        decode_run(&decoder, at, run_end, is_marked_data);
        at = run_end;
    }
    link_branches(code);
    references_resolve(code);
}

void function_code_release(struct function_code *code)
{
    vector_release(&code->items);
}

uint32_t function_code_find(const struct function_code *code, uint64_t address)
{
    const struct code_item *items = code->items.items;
    size_t after = PARTITION_POINT(at, code->items.count, items[at].address <= address);
    bool is_inside = after && address - items[after - 1].address < items[after - 1].bytes.size;
    return is_inside ? (uint32_t)after - 1 : NO_INDEX;
}
