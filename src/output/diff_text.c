#include "output/diff_text.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/percent.h"
#include "base/text.h"

enum field_kind {
    FIELD_BASELINE,
    FIELD_PERIOD,
    FIELD_CHANGE,
    FIELD_FORMULA,
    FIELD_KEY,
    FIELD_NOISE, /* with a separator, in place of the mark */
};

struct field {
    enum field_kind kind;
    size_t index; /* of a recording or a key */
    const char *header;
    size_t width;
};

struct writer {
    struct buffer *out;
    const struct diff *diff;
    const struct diff_style *style;
    const struct diff_table *table;
    VECTOR(struct field) fields;
    struct buffer cell;
    struct arena arena;
};

#define NOISE_MARK '~'
enum { PERIOD_WIDTH = 14, FORMULA_WIDTH = 70 };

static const struct {
    const char *header;
    size_t width;
} change_columns[] = {
    [DIFF_DELTA_ABS] = {"Delta Abs"},
    [DIFF_DELTA] = {"Delta", 7},
    [DIFF_RATIO] = {"Ratio", 14},
    [DIFF_WEIGHTED] = {"Weighted diff", 14},
    [DIFF_CYCLES] = {"[Program Block Range] Cycles Diff", 70},
};

static void add_field(struct writer *writer, struct field field)
{
    if (field.kind != FIELD_KEY && writer->diff->recording_count > 2)
        field.header = arena_format(&writer->arena, "%s/%zu", field.header, field.index);
    field.width = MAX(field.width, strlen(field.header));
    vector_push(&writer->fields, field);
}

static void choose_fields(struct writer *writer)
{
    const struct diff_style *style = writer->style;
    const struct diff_table *table = writer->table;
    enum diff_method method = writer->diff->options.method;
    writer->fields.count = 0;
    add_field(writer, (struct field){FIELD_BASELINE, 0, "Baseline"});
    if (style->shows_period)
        add_field(writer, (struct field){FIELD_PERIOD, 0, "Base period", PERIOD_WIDTH});
    for (size_t i = 1; i < writer->diff->recording_count; i++) {
        add_field(writer, (struct field){FIELD_CHANGE, i, change_columns[method].header,
                                         change_columns[method].width});
        if (style->shows_formula)
            add_field(writer, (struct field){FIELD_FORMULA, i, "Formula", FORMULA_WIDTH});
        if (style->shows_period)
            add_field(writer, (struct field){FIELD_PERIOD, i, "Period", PERIOD_WIDTH});
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        size_t width = table->columns.items[i].least_width;
        VECTOR_FOR_EACH (row, &table->rows)
            width = MAX(width, strlen(row->cells[i]));
        add_field(writer, (struct field){FIELD_KEY, i, table->columns.items[i].header, width});
    }
    for (size_t i = 1; style->separator && !style->hides_noise && i < writer->diff->recording_count;
         i++)
        add_field(writer, (struct field){FIELD_NOISE, i, "Noise"});
}

static void format_change(struct buffer *out, enum diff_method method, struct diff_change change,
                          const struct diff_block *block)
{
    if (change.state != CHANGE_KNOWN)
        buffer_text(out, change.state == CHANGE_UNDEFINED ? "N/A" : "");
    else if (block)
        buffer_format(out, "[%s] %4.0f", block->range, (double)change.value + 0.0);
    else if (method == DIFF_RATIO)
        buffer_format(out, "%.6f", (double)change.value);
    else if (method == DIFF_WEIGHTED)
        buffer_format(out, "%.0Lf", change.value);
    else
        buffer_format(out, "%+.2f%%", (double)change.value);
}

static void format_formula(struct writer *writer, const struct diff_row *row, size_t recording)
{
    const struct diff_options *options = &writer->diff->options;
    const struct diff_total *totals = writer->table->totals;
    uint64_t old = row->weights[0].period, new = row->weights[recording].period;
    if (options->method == DIFF_RATIO)
        buffer_format(&writer->cell, "%" PRIu64 " / %" PRIu64, new, old);
    else if (options->method == DIFF_WEIGHTED)
        buffer_format(&writer->cell, "(%" PRIu64 " * %" PRIu64 ") - (%" PRIu64 " * %" PRIu64 ")",
                      new, options->weight, old, options->baseline_weight);
    else
        buffer_format(&writer->cell,
                      "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64 ")", new,
                      totals[recording].weight.period, old, totals[0].weight.period);
}

static struct diff_change change_in(const struct writer *writer, const struct diff_row *row,
                                    const struct diff_block *block, size_t recording)
{
    if (writer->diff->options.method != DIFF_CYCLES)
        return diff_change_of(writer->diff, writer->table, row, recording);
    return block ? diff_block_change(block, recording) : (struct diff_change){CHANGE_ABSENT};
}

/* Returns whether the cell is to be marked as noise. */
static bool format_cell(struct writer *writer, const struct field *field,
                        const struct diff_row *row, const struct diff_block *block)
{
    struct buffer *cell = &writer->cell;
    if (field->kind == FIELD_KEY) {
        buffer_text(cell, row->cells[field->index]);
        return false;
    }
    if (!field->index) {
        struct profile_weight weight = row->weights[0];
        if (field->kind == FIELD_PERIOD)
            buffer_unsigned(cell, weight.period, 0);
        else if (weight.count)
            buffer_format(cell, writer->style->separator ? "%.2f" : "%.2f%%",
                          percent_of(weight.period, writer->table->totals[0].weight.period));
        return false;
    }
    struct diff_change change = change_in(writer, row, block, field->index);
    if (change.state == CHANGE_ABSENT)
        return false;
    if (field->kind == FIELD_CHANGE)
        format_change(cell, writer->diff->options.method, change, block);
    else if (field->kind == FIELD_FORMULA)
        format_formula(writer, row, field->index);
    else if (field->kind == FIELD_PERIOD)
        buffer_unsigned(cell, row->weights[field->index].period, 0);
    else if (change.is_noise)
        buffer_char(cell, NOISE_MARK);
    return field->kind == FIELD_CHANGE && change.is_noise && !writer->style->hides_noise;
}

static void write_separated(struct writer *writer, const char *text, bool is_last)
{
    const char *separator = writer->style->separator;
    for (const char *found; (found = strstr(text, separator)); text = found + strlen(separator)) {
        buffer_append(writer->out, text, (size_t)(found - text));
        buffer_char(writer->out, '.');
    }
    buffer_text(writer->out, text);
    buffer_text(writer->out, is_last ? "\n" : separator);
}

static void write_cell(struct writer *writer, const struct field *field, const char *text,
                       bool is_marked)
{
    bool is_last = field == vector_last(&writer->fields);
    if (writer->style->separator) {
        write_separated(writer, text, is_last);
        return;
    }
    int width = (int)MIN(field->width, (size_t)INT32_MAX);
    buffer_padded(writer->out, text, field->kind != FIELD_KEY ? width : is_last ? 0 : -width);
    if (is_marked)
        buffer_char(writer->out, NOISE_MARK);
    buffer_text(writer->out, is_last ? "\n" : is_marked ? " " : "  ");
}

static void write_line(struct writer *writer, const struct diff_row *row,
                       const struct diff_block *block)
{
    buffer_text(writer->out, writer->style->separator ? "" : "  ");
    VECTOR_FOR_EACH (field, &writer->fields) {
        writer->cell.size = 0;
        bool is_marked = format_cell(writer, field, row, block);
        write_cell(writer, field, buffer_string(&writer->cell), is_marked);
    }
}

static void write_row(struct writer *writer, const struct diff_row *row)
{
    bool has_blocks = false, has_samples = false;
    VECTOR_FOR_EACH (block, &row->blocks) {
        bool is_shared = false;
        for (size_t i = 1; i < writer->diff->recording_count; i++)
            is_shared |= diff_block_change(block, i).state == CHANGE_KNOWN;
        if (is_shared)
            write_line(writer, row, block);
        has_blocks |= is_shared;
    }
    for (size_t i = 0; i < writer->diff->recording_count; i++)
        has_samples |= row->weights[i].count > 0;
    if (!has_blocks && has_samples)
        write_line(writer, row, NULL);
}

static bool has_noise(const struct writer *writer)
{
    VECTOR_FOR_EACH (row, &writer->table->rows) {
        for (size_t i = 1; i < writer->diff->recording_count; i++) {
            if (change_in(writer, row, NULL, i).is_noise)
                return true;
        }
    }
    return false;
}

static void write_heading(struct writer *writer)
{
    const struct diff *diff = writer->diff;
    struct buffer *out = writer->out;
    buffer_format(out, "# Event '%s'\n#\n", writer->table->event);
    if (diff->recording_count > 2 || writer->style->lists_recordings) {
        buffer_text(out, "# Data files:\n");
        for (size_t i = 0; i < diff->recording_count; i++)
            buffer_format(out, "#  [%zu] %s%s\n", i, text_printable(&writer->arena, diff->names[i]),
                          i ? "" : " (Baseline)");
        buffer_text(out, "#\n");
    }
    if (!writer->style->hides_noise && !writer->style->separator && has_noise(writer))
        buffer_format(out, "# %c marks a change too small to tell from sampling noise\n#\n",
                      NOISE_MARK);
    buffer_text(out, "# ");
    VECTOR_FOR_EACH (field, &writer->fields)
        write_cell(writer, field, field->header, false);
    if (writer->style->separator)
        return;
    VECTOR_FOR_EACH (field, &writer->fields) {
        buffer_text(out, field == writer->fields.items ? "# " : "  ");
        buffer_repeat(out, '.', field->width);
    }
    buffer_text(out, "\n#\n");
}

void diff_text(struct buffer *out, const struct diff *diff, const struct diff_style *style)
{
    struct writer writer = {out, diff, style};
    VECTOR_FOR_EACH (table, &diff->tables) {
        writer.table = table;
        choose_fields(&writer);
        buffer_text(out, table == diff->tables.items ? "" : "\n");
        if (!style->is_bare)
            write_heading(&writer);
        VECTOR_FOR_EACH (row, &table->rows)
            write_row(&writer, row);
    }
    vector_release(&writer.fields);
    buffer_release(&writer.cell);
    arena_release(&writer.arena);
}
