/* What each instruction is, where it branches to and what it refers to. */
#include "base/number.h"
#include "object/data_map.h"
#include "view/annotate/listing_parts.h"

enum { LONGEST_SHOWN_STRING = 40 };

static bool is_entry(const struct code_item *item, uint64_t symbol_offset)
{
    enum { POWERPC_LOCAL_ENTRY = 8 }; /* callers in the same module skip setting the TOC up */
    bool is_powerpc = item->isa == ISA_POWERPC || item->isa == ISA_POWERPC_BIG_ENDIAN;
    return symbol_offset == 0 || (is_powerpc && symbol_offset == POWERPC_LOCAL_ENTRY);
}

static enum listing_kind find_target(struct listing *listing, const struct function_code *code,
                                     const struct code_item *item, struct listing_target *target)
{
    bool links = item->instruction.kind == INSTRUCTION_CALL;
    enum listing_kind leaving = links ? LISTING_CALL : LISTING_TAIL_CALL;
    if (item->relocation) {
        target->symbol = object_demangle(code->object, item->relocation);
        return leaving;
    }
    target->has_address = true;
    target->address = item->instruction.target;
    if (item->target_index != NO_INDEX) {
        target->function = listing->function;
        target->symbol = listing->name;
        target->symbol_offset = target->address - code->address;
        if (links && is_entry(item, target->symbol_offset))
            return LISTING_CALL;
        target->index = item->target_index;
        return LISTING_JUMP;
    }
    struct place place = {code->object, function_code_offset(code, target->address)};
    struct code_function function;
    if (!code_function_at(place, &function))
        return leaving;
    target->function = function;
    /* An unwind table's range may span several functions, such as the stubs of a PLT. */
    if (!function.symbol)
        return leaving;
    target->symbol = symbol_name(function.symbol);
    target->symbol_offset = place.offset - function.start;
    return is_entry(item, target->symbol_offset) ? leaving : LISTING_JUMP;
}

static enum listing_kind kind_without_target(const struct code_item *item)
{
    switch (item->instruction.kind) {
    case INSTRUCTION_INDIRECT_JUMP:
        return LISTING_INDIRECT_JUMP;
    case INSTRUCTION_INDIRECT_CALL:
        return LISTING_INDIRECT_CALL;
    case INSTRUCTION_RETURN:
    case INSTRUCTION_SYSCALL_RETURN:
    case INSTRUCTION_EXCEPTION_RETURN:
        return LISTING_RETURN;
    case INSTRUCTION_SYSCALL:
        return LISTING_SYSCALL;
    default:
        return item->is_data ? LISTING_DATA : LISTING_PLAIN;
    }
}

static void append_symbol(struct buffer *out, const struct function_code *code, uint64_t address)
{
    struct data_name name;
    if (data_map_name(object_data_map(code->object), address, &name)) {
        buffer_text(out, " <");
        code_name_format(out, object_demangle(code->object, name.name), name.offset);
        buffer_text(out, name.is_table_slot ? "@got>" : ">");
        return;
    }
    uint64_t offset;
    const struct symbol *symbol = object_find_symbol_at_address(code->object, address, &offset);
    if (symbol) {
        buffer_text(out, " <");
        code_name_format(out, symbol_name(symbol), offset);
        buffer_char(out, '>');
    }
}

/* Only what looks like text: a few printable characters, and nothing else before the end. */
static void append_string(struct buffer *out, struct span bytes)
{
    enum { SHORTEST_STRING = 2 };
    const char *text = (const char *)bytes.data;
    size_t limit = MIN(bytes.size, LONGEST_SHOWN_STRING), length = 0;
    while (length < limit && ((text[length] >= ' ' && text[length] <= '~') || text[length] == '\n'))
        length++;
    if (length < SHORTEST_STRING || length == bytes.size || (length < limit && text[length]))
        return;
    buffer_text(out, " \"");
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\n' || text[i] == '"' || text[i] == '\\')
            buffer_char(out, '\\');
        buffer_char(out, (char)(text[i] == '\n' ? 'n' : text[i]));
    }
    buffer_text(out, text[length] ? "\"..." : "\"");
}

static void append_reference(struct buffer *out, const struct function_code *code,
                             const struct code_item *item)
{
    const struct data_map *map = object_data_map(code->object);
    buffer_text(out, "0x");
    buffer_hex(out, item->reference, 0);
    if (item->has_literal) {
        buffer_text(out, " = 0x");
        buffer_hex(out, item->literal, 0);
        if (!data_map_has_fixed_addresses(map) || code->adds_pc_to_literals)
            return;
    }
    uint64_t address = item->has_literal ? item->literal : item->reference;
    append_symbol(out, code, address);
    if (item->has_literal || item->effect.use == ADDRESS_TAKEN)
        append_string(out, data_map_constants(map, address));
}

static const char *make_comment(struct listing *listing, const struct function_code *code,
                                const struct code_item *item, struct buffer *scratch)
{
    if (item->relocation && !instruction_is_direct_branch(&item->instruction))
        return arena_format(&listing->arena, "<%s>",
                            object_demangle(code->object, item->relocation));
    if (!item->has_reference)
        return NULL;
    scratch->size = 0;
    append_reference(scratch, code, item);
    return arena_text(&listing->arena, scratch->data, scratch->size);
}

static void mark_blocks(struct listing *listing)
{
    struct listing_instruction *all = listing->instructions.items;
    for (size_t i = 0; i < listing->instructions.count; i++) {
        if (all[i].target.index != NO_INDEX)
            all[all[i].target.index].is_jump_target = all[all[i].target.index].starts_block = true;
        enum listing_kind before = i ? all[i - 1].kind : LISTING_JUMP;
        all[i].starts_block |= before != LISTING_PLAIN && before != LISTING_CALL &&
                               before != LISTING_INDIRECT_CALL && before != LISTING_SYSCALL;
    }
}

void listing_add_instructions(struct listing *listing, const struct function_code *code)
{
    CLEANUP(buffer_release) struct buffer scratch = {0};
    vector_reserve(&listing->instructions, code->items.count);
    VECTOR_FOR_EACH (item, &code->items) {
        struct listing_instruction instruction = {
            .address = item->address,
            .bytes = item->bytes,
            .isa = item->isa,
            .text = item->text,
            .comment = make_comment(listing, code, item, &scratch),
            .kind = kind_without_target(item),
            .is_conditional = item->instruction.is_conditional,
            .target.index = NO_INDEX,
            .line = NO_INDEX,
            .weights = listing_new_weights(listing),
        };
        if (instruction_is_direct_branch(&item->instruction)) {
            instruction.kind = find_target(listing, code, item, &instruction.target);
            if (item->target_at)
                instruction.text = arena_text(&listing->arena, item->text, item->target_at - 1U);
        }
        vector_push(&listing->instructions, instruction);
    }
    mark_blocks(listing);
}
