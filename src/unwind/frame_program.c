/* Runs the program of a call-frame entry, which builds a rule step by step through a function. */
#include <dwarf.h>

#include "unwind/frame_table.h"

enum { MOST_REMEMBERED = 8, OPERAND_BITS = 0x3f };

struct interpreter {
    const struct frame_table *table;
    const struct frame_entry *entry;
    const struct register_layout *layout;
    struct cursor code; /* fails on any fault */
    uint64_t address;
    struct rule *rule;
    struct rule initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static unsigned slot_for(const struct interpreter *interpreter, uint64_t column)
{
    unsigned slot = slot_of_column(interpreter->layout, column);
    return slot == REGISTER_NONE && column == interpreter->entry->return_column ? SLOT_PC : slot;
}

static void set_place(struct interpreter *interpreter, uint64_t column, struct rule_place place)
{
    unsigned slot = slot_for(interpreter, column);
    if (slot != REGISTER_NONE)
        interpreter->rule->places[slot] = place;
}

static void restore(struct interpreter *interpreter, uint64_t column)
{
    unsigned slot = slot_for(interpreter, column);
    if (slot != REGISTER_NONE)
        interpreter->rule->places[slot] = interpreter->initial.places[slot];
}

static int64_t read_factored(struct interpreter *interpreter, bool is_signed)
{
    struct cursor *code = &interpreter->code;
    uint64_t number = is_signed ? (uint64_t)cursor_sleb128(code) : cursor_uleb128(code);
    return (int64_t)(number * (uint64_t)interpreter->entry->data_factor);
}

static unsigned read_slot(struct interpreter *interpreter)
{
    return slot_of_column(interpreter->layout, cursor_uleb128(&interpreter->code));
}

static struct rule_place read_expression(struct cursor *code, enum place_kind kind)
{
    struct span bytes = cursor_take(code, (uint16_t)cursor_uleb128(code));
    return (struct rule_place){
        .kind = kind, .offset = (int32_t)bytes.size, .expression = bytes.data};
}

/* The operations that start with a register's number. */
static void run_register_operation(struct interpreter *interpreter, uint8_t operation)
{
    struct cursor *code = &interpreter->code;
    uint64_t column = cursor_uleb128(code);
    struct rule_place place = {PLACE_SAME};
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        place = place_at(SLOT_CFA, read_factored(interpreter, operation != DW_CFA_offset_extended));
        break;
    case DW_CFA_GNU_negative_offset_extended:
        place = place_at(SLOT_CFA, (int64_t) - (uint64_t)read_factored(interpreter, false));
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        place = place_is(SLOT_CFA, read_factored(interpreter, operation != DW_CFA_val_offset));
        break;
    case DW_CFA_register:
        place = place_is(read_slot(interpreter), 0);
        break;
    case DW_CFA_expression:
        place = read_expression(code, PLACE_AT_EXPRESSION);
        break;
    case DW_CFA_val_expression:
        place = read_expression(code, PLACE_IS_EXPRESSION);
        break;
    case DW_CFA_undefined:
        place.kind = PLACE_UNKNOWN;
        break;
    case DW_CFA_same_value:
        break;
    case DW_CFA_restore_extended:
        restore(interpreter, column);
        return;
    default:
        cursor_fail(code);
    }
    set_place(interpreter, column, place);
}

static void run_extended_operation(struct interpreter *interpreter, uint8_t operation)
{
    const struct frame_entry *entry = interpreter->entry;
    struct cursor *code = &interpreter->code;
    struct rule_place *cfa = &interpreter->rule->places[SLOT_CFA];
    switch (operation) {
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* on AArch64: the return address is signed, which walks detect */
        break;
    case DW_CFA_GNU_args_size:
        cursor_uleb128(code);
        break;
    case DW_CFA_set_loc:
        interpreter->address = frame_table_read_pointer(
            interpreter->table, code, entry->pointer_encoding, entry->address_size);
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        interpreter->address +=
            cursor_sized(code, 1U << (operation - DW_CFA_advance_loc1)) * entry->code_factor;
        break;
    case DW_CFA_remember_state:
        if (interpreter->remembered_count == MOST_REMEMBERED)
            cursor_fail(code);
        else
            interpreter->remembered[interpreter->remembered_count++] = *interpreter->rule;
        break;
    case DW_CFA_restore_state:
        if (interpreter->remembered_count == 0)
            cursor_fail(code);
        else
            *interpreter->rule = interpreter->remembered[--interpreter->remembered_count];
        break;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        cfa->base = (uint8_t)read_slot(interpreter);
        *cfa = place_is(cfa->base, operation == DW_CFA_def_cfa ? (int64_t)cursor_uleb128(code)
                                                               : read_factored(interpreter, true));
        break;
    case DW_CFA_def_cfa_register:
        *cfa = place_is(read_slot(interpreter), cfa->kind == PLACE_IS ? cfa->offset : 0);
        break;
    case DW_CFA_def_cfa_offset:
        *cfa = place_is(cfa->base, (int64_t)cursor_uleb128(code));
        break;
    case DW_CFA_def_cfa_offset_sf:
        *cfa = place_is(cfa->base, read_factored(interpreter, true));
        break;
    case DW_CFA_def_cfa_expression:
        *cfa = read_expression(code, PLACE_IS_EXPRESSION);
        cfa->base = REGISTER_NONE;
        break;
    default:
        run_register_operation(interpreter, operation);
    }
}

static bool run(struct interpreter *interpreter, struct span program, uint64_t address)
{
    interpreter->code = cursor_over(program, interpreter->table->entries.file->swap);
    while (cursor_remaining(&interpreter->code) && interpreter->address <= address) {
        uint8_t operation = cursor_u8(&interpreter->code), operand = operation & OPERAND_BITS;
        switch (operation & ~OPERAND_BITS) {
        case DW_CFA_advance_loc:
            interpreter->address += operand * interpreter->entry->code_factor;
            break;
        case DW_CFA_offset:
            set_place(interpreter, operand, place_at(SLOT_CFA, read_factored(interpreter, false)));
            break;
        case DW_CFA_restore:
            restore(interpreter, operand);
            break;
        default:
            run_extended_operation(interpreter, operation);
        }
    }
    return !interpreter->code.failed;
}

/* Adds what the ABI implies: where the caller's program counter and stack pointer are. */
static void complete(const struct interpreter *interpreter, struct machine machine)
{
    const struct register_layout *layout = interpreter->layout;
    struct rule *rule = interpreter->rule;
    unsigned return_slot = slot_for(interpreter, interpreter->entry->return_column);
    struct rule_place pc = rule->places[return_slot];
    if (pc.kind == PLACE_SAME)
        pc = place_is(return_slot == SLOT_PC ? REGISTER_NONE : return_slot, 0);
    rule->places[SLOT_PC] = pc;
    rule->kind = pc.kind == PLACE_UNKNOWN              ? RULE_OUTERMOST
                 : interpreter->entry->is_signal_frame ? RULE_SIGNAL
                                                       : RULE_EXACT;
    struct rule_place *sp = &rule->places[layout->stack_pointer];
    if (machine.arch == ARCH_S390 && rule->kind != RULE_SIGNAL) /* its CFA is past a save area */
        *sp = place_is(SLOT_CFA, layout->word_size == 8 ? -160 : -96);
    else if (sp->kind == PLACE_SAME)
        *sp = place_is(SLOT_CFA, 0);
}

bool frame_entry_rule(const struct frame_table *table, const struct frame_entry *entry,
                      uint64_t address, struct rule *rule)
{
    struct machine machine = table->entries.file->machine;
    struct interpreter interpreter; /* its remembered rules are too large to clear */
    interpreter.table = table;
    interpreter.entry = entry;
    interpreter.layout = register_layout_of(machine);
    interpreter.address = entry->start;
    interpreter.rule = rule;
    interpreter.remembered_count = 0;
    interpreter.initial = *rule = (struct rule){0};
    if (!interpreter.layout || !run(&interpreter, entry->common_program, address))
        return false;
    interpreter.initial = *rule;
    if (!run(&interpreter, entry->program, address))
        return false;
    complete(&interpreter, machine);
    return true;
}
