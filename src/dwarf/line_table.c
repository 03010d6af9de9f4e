#include "dwarf/line_table.h"

#include "object/dwarf_framing.h"

struct line_header {
    struct encoding encoding;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    struct span operand_counts;
};

struct line_state {
    uint64_t address, sequence_start;
    struct line_row row;
    bool in_sequence, is_unsorted;
};

static void read_old_file_lists(struct line_table *table, struct cursor *cursor)
{
    vector_push(&table->directories, NULL);
    for (const char *name; *(name = cursor_text(cursor));)
        vector_push(&table->directories, name);
    vector_push(&table->files, (struct line_file){0});
    for (const char *name; *(name = cursor_text(cursor));) {
        vector_push(&table->files, (struct line_file){name, cursor_uleb128(cursor)});
        cursor_uleb128(cursor); /* its time and size */
        cursor_uleb128(cursor);
    }
}

/* Version 5 describes the columns of a list before its items. */
static void read_described_list(struct line_table *table, const struct unit *unit,
                                struct encoding encoding, struct cursor *cursor, bool of_files)
{
    struct {
        uint64_t content;
        uint16_t form;
    } columns[UINT8_MAX];
    unsigned column_count = cursor_u8(cursor);
    for (unsigned i = 0; i < column_count; i++) {
        columns[i].content = cursor_uleb128(cursor);
        columns[i].form = (uint16_t)cursor_uleb128(cursor);
        if (form_size(columns[i].form, encoding) == 0)
            cursor_fail(cursor);
    }
    for (uint64_t left = cursor_uleb128(cursor); left && column_count && !cursor->failed; left--) {
        struct line_file file = {0};
        for (unsigned i = 0; i < column_count; i++) {
            struct attribute_value value = form_read(cursor, columns[i].form, encoding);
            if (columns[i].content == DW_LNCT_path)
                file.name = unit_text(unit, value);
            else if (columns[i].content == DW_LNCT_directory_index)
                file.directory = value.number;
        }
        if (of_files)
            vector_push(&table->files, file);
        else
            vector_push(&table->directories, file.name);
    }
}

/* Leaves `cursor` at the program. */
static bool read_header(struct line_table *table, const struct unit *unit, struct cursor *cursor,
                        struct line_header *header)
{
    uint16_t version = cursor_u16(cursor);
    header->encoding.version = (uint8_t)version;
    if (version >= 5)
        cursor_skip(cursor, 2); /* the sizes of addresses and segments */
    uint64_t size = cursor_sized(cursor, header->encoding.offset_size);
    struct cursor fields = cursor_over(cursor_take(cursor, size), cursor->swap);
    header->instruction_size = cursor_u8(&fields);
    cursor_skip(&fields, version >= 4 ? 2 : 1); /* for VLIW, and the default of is_stmt */
    header->line_base = (int8_t)cursor_u8(&fields);
    header->line_range = cursor_u8(&fields);
    header->opcode_base = cursor_u8(&fields);
    header->operand_counts = cursor_take(&fields, (uint8_t)(header->opcode_base - 1));
    if (fields.failed || version < 2 || version > 5 || !header->line_range || !header->opcode_base)
        return false;
    if (version < 5) {
        read_old_file_lists(table, &fields);
    } else {
        read_described_list(table, unit, header->encoding, &fields, false);
        read_described_list(table, unit, header->encoding, &fields, true);
    }
    return true;
}

/* Of several rows at one address the last counts, and a row that changes nothing is left out. */
static inline void add_row(struct line_table *table, struct line_state *state)
{
    if (UNLIKELY(!state->in_sequence)) {
        state->in_sequence = true;
        state->sequence_start = state->address;
        state->row.offset = 0;
        vector_push(&table->rows, state->row);
    } else {
        struct line_row *last = vector_last(&table->rows);
        state->row.offset = (uint32_t)(state->address - state->sequence_start);
        state->is_unsorted |= state->row.offset < last->offset;
        if (last->offset == state->row.offset)
            *last = state->row;
        else if (last->line != state->row.line || last->file != state->row.file ||
                 last->discriminator != state->row.discriminator)
            vector_push(&table->rows, state->row);
    }
    state->row.discriminator = 0;
}

static void end_sequence(struct line_table *table, const struct unit *unit,
                         struct line_state *state)
{
    struct address_range range = {state->sequence_start, state->address,
                                  table->sequence_bounds.count - 1};
    if (state->in_sequence && !state->is_unsorted && range.start < range.end &&
        debug_file_holds_code(unit->file, range.start)) {
        vector_push(&table->sequences, range);
        vector_push(&table->sequence_bounds, table->rows.count);
    }
    table->rows.count = *vector_last(&table->sequence_bounds);
    *state = (struct line_state){.row = {.line = 1, .file = 1}};
}

static void run_extended(struct line_table *table, const struct unit *unit, struct cursor *program,
                         struct line_state *state)
{
    struct cursor operation =
        cursor_over(cursor_take(program, cursor_short_uleb128(program)), program->swap);
    switch (cursor_u8(&operation)) {
    case DW_LNE_end_sequence:
        end_sequence(table, unit, state);
        break;
    case DW_LNE_set_address:
        state->address = cursor_sized(&operation, (unsigned)cursor_remaining(&operation));
        break;
    case DW_LNE_set_discriminator:
        state->row.discriminator = (uint32_t)cursor_short_uleb128(&operation);
        break;
    default:
        break;
    }
}

static void run_program(struct line_table *table, const struct unit *unit,
                        const struct line_header *header, struct cursor program)
{
    struct {
        uint16_t address;
        int16_t line;
    } steps[UINT8_MAX + 1];
    for (unsigned i = 0; i + header->opcode_base <= UINT8_MAX; i++) {
        steps[i + header->opcode_base].address = i / header->line_range * header->instruction_size;
        steps[i + header->opcode_base].line =
            (int16_t)(header->line_base + (int)(i % header->line_range));
    }
    struct line_state state = {.row = {.line = 1, .file = 1}};
    while (cursor_remaining(&program)) {
        uint8_t opcode = cursor_u8(&program);
        if (opcode >= header->opcode_base) {
            state.address += steps[opcode].address;
            state.row.line += (uint32_t)steps[opcode].line;
            add_row(table, &state);
            continue;
        }
        switch (opcode) {
        case 0:
            run_extended(table, unit, &program, &state);
            break;
        case DW_LNS_copy:
            add_row(table, &state);
            break;
        case DW_LNS_advance_pc:
            state.address += cursor_short_uleb128(&program) * header->instruction_size;
            break;
        case DW_LNS_advance_line:
            state.row.line += (uint32_t)cursor_sleb128(&program);
            break;
        case DW_LNS_set_file:
            state.row.file = (uint32_t)cursor_short_uleb128(&program);
            break;
        case DW_LNS_const_add_pc:
            state.address += steps[UINT8_MAX].address;
            break;
        case DW_LNS_fixed_advance_pc:
            state.address += cursor_u16(&program);
            break;
        default:
            for (unsigned left = header->operand_counts.data[opcode - 1]; left; left--)
                cursor_short_uleb128(&program);
        }
    }
}

void line_table_read(struct line_table *table, struct unit *unit)
{
    struct entry root;
    unit_read_root(unit, &root);
    if (!entry_has(&root, ATTRIBUTE_LINE_TABLE))
        return;
    table->unit_directory = entry_text(unit, &root, ATTRIBUTE_DIRECTORY);
    struct cursor section =
        debug_file_cursor(unit->file, DEBUG_LINE, entry_number(&root, ATTRIBUTE_LINE_TABLE));
    struct line_header header = {.encoding = unit->encoding};
    struct cursor cursor = cursor_dwarf_piece(&section, &header.encoding.offset_size);
    if (!debug_file_spend(unit->file, cursor_remaining(&cursor)) ||
        !read_header(table, unit, &cursor, &header))
        return;
    vector_push(&table->sequence_bounds, 0);
    run_program(table, unit, &header, cursor);
    range_table_sort(&table->sequences);
}

void line_table_release(struct line_table *table)
{
    vector_release(&table->directories);
    vector_release(&table->files);
    vector_release(&table->rows);
    vector_release(&table->sequence_bounds);
    vector_release(&table->sequences);
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t address)
{
    const struct address_range *sequence = range_table_find(&table->sequences, address);
    if (!sequence)
        return NULL;
    const size_t *bounds = &table->sequence_bounds.items[sequence->value];
    const struct line_row *rows = &table->rows.items[bounds[0]];
    uint64_t offset = address - sequence->start;
    return &rows[PARTITION_POINT(i, bounds[1] - bounds[0], rows[i].offset <= offset) - 1];
}

/* An absolute part replaces what came before it, from `start` on. */
static void append_path_part(struct buffer *path, size_t start, const char *part)
{
    if (!part || !*part)
        return;
    if (*part == '/')
        path->size = start;
    if (path->size > start && path->data[path->size - 1] != '/')
        buffer_char(path, '/');
    buffer_text(path, part);
}

bool line_table_path(const struct line_table *table, uint64_t file, struct buffer *path)
{
    if (file >= table->files.count || !table->files.items[file].name)
        return false;
    uint64_t number = table->files.items[file].directory;
    const char *directory =
        number < table->directories.count ? table->directories.items[number] : NULL;
    size_t start = path->size;
    /* Directory 0 is the unit's own. */
    if (number || !directory || !*directory)
        append_path_part(path, start, table->unit_directory);
    append_path_part(path, start, directory);
    append_path_part(path, start, table->files.items[file].name);
    return true;
}
