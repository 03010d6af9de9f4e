/* Keys about the code that ran. */
#include "base/number.h"
#include "view/report/report.h"
#include "view/source_line.h"

enum { ADDRESS_DIGITS = 16, ADDRESS_WIDTH = 18 };

int cell_compare(const struct cell *a, const struct cell *b)
{
    if (a == b)
        return 0;
    int order = COMPARE(a->rank, b->rank);
    if (!order)
        order = strcmp(a->text + a->margin, b->text + b->margin);
    if (!order)
        order = strcmp(a->text, b->text);
    if (order || !a->symbol || !b->symbol)
        return order ? order : COMPARE(!a->symbol, !b->symbol);
    order = object_compare(a->symbol->object, b->symbol->object);
    return order ? order : COMPARE(a->symbol->start, b->symbol->start);
}

static const struct site *site_of(const struct key_input *input)
{
    return &input->report->names->sites.items[input->site];
}

void key_format_mode(struct buffer *text, struct cell *cell, enum cpu_mode mode)
{
    static const char letters[8] = {'H', 'k', '.', 'H', 'g', 'u', 'H', 'H'};
    buffer_append(text, (char[]){'[', letters[mode % sizeof letters], ']', ' '}, 4);
    cell->margin = (uint32_t)text->size;
}

void key_format_address(struct buffer *text, uint64_t address)
{
    if (address)
        buffer_text(text, "0x");
    buffer_zero_padded_hex(text, address, ADDRESS_DIGITS);
}

void key_describe_binary(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct object *object = site_of(input)->location->object;
    if (!object)
        buffer_text(text, "[unknown]");
    else if (input->report->options.verbose)
        buffer_text(text, object_name(object));
    else
        buffer_text(text, object_short_name(object));
}

void key_describe_symbol(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct site *site = site_of(input);
    const struct function *function = names_function_at(input->report->names, input->site);
    uint64_t offset = site->symbol ? site->symbol->start : site->location->offset;
    if (input->report->options.verbose) {
        buffer_text(text, "0x");
        buffer_hex(text, offset, -(ADDRESS_DIGITS + (int)strlen(" ! ")));
    }
    key_format_mode(text, cell, site->location->cpu_mode);
    cell->symbol = site->symbol;
    if (function->name) {
        function_format(text, function);
        cell->width = cell->margin + (uint32_t)strlen(function->name);
    } else if (input->report->options.merges_unnamed) {
        buffer_text(text, "[unknown]");
    } else {
        key_format_address(text, offset);
        cell->width = cell->margin + ADDRESS_WIDTH;
        cell->rank = MAX(offset + 1, offset);
    }
}

void key_describe_offset(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct site *site = site_of(input);
    key_format_mode(text, cell, site->location->cpu_mode);
    cell->symbol = site->symbol;
    if (!site->symbol) {
        key_format_address(text, site->location->offset);
        return;
    }
    buffer_text(text, symbol_name(site->symbol));
    buffer_text(text, "+0x");
    buffer_hex(text, site->location->offset - site->symbol->start, 0);
}

void key_describe_line(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    site_format_line(text, site_of(input), input->report->options.full_source_path);
}

static void describe_file(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const char *file = site_file(site_of(input), input->report->options.full_source_path);
    buffer_text(text, file ? file : "");
}

static void describe_size(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct symbol *symbol = site_of(input)->symbol;
    if (symbol)
        buffer_unsigned(text, cell->rank = symbol->end - symbol->start, 0);
    else
        buffer_text(text, "unknown");
    cell->rank = ~cell->rank;
}

static void describe_ip(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    buffer_text(text, "0x");
    buffer_hex(text, cell->rank = input->context->ip, 0);
}

static void describe_parent(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct function *parent = report_parent_of(input->report, input->entry);
    buffer_text(text, parent ? parent->name : "[other]");
}

static void describe_no_ipc(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    buffer_text(text, "-      -");
}

const struct report_key code_keys[] = {
    {"dso", "Shared Object", KEY_OF_FRAME, key_describe_binary},
    {"symbol", "Symbol", KEY_OF_FRAME, key_describe_symbol, .is_ragged = true},
    {"parent", "Parent symbol", KEY_OF_ENTRY, describe_parent, PROFILE_STACK},
    {"srcline", "Source:Line", KEY_OF_FRAME, key_describe_line, .needs_source = true,
     .is_ragged = true},
    {"srcfile", "Source File", KEY_OF_FRAME, describe_file, .needs_source = true,
     .is_ragged = true},
    {"symbol_size", "Symbol size", KEY_OF_FRAME, describe_size, .is_right_aligned = true},
    {"symoff", "Symbol Offset", KEY_OF_FRAME, key_describe_offset, .is_ragged = true},
    {"addr", "Address", KEY_OF_CONTEXT, describe_ip, PROFILE_IP, ADDRESS_WIDTH},
    {"ipc_null", "IPC   [IPC Coverage]", KEY_OF_CONTEXT, describe_no_ipc},
    {0},
};
