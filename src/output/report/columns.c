#include "output/report/columns.h"

#include "base/number.h"
#include "base/text.h"

enum { LEVEL_INDENT = 3 };
#define GAP "  "

struct table_text table_text_make(const struct report *report, const struct report_table *table,
                                  const struct report_style *style)
{
    struct table_text text = {report, table, style};
    for (unsigned i = 0; i < table->layout.column_count; i++) {
        const struct report_column *column = &table->layout.columns[i];
        unsigned forced = i < style->widths.count ? style->widths.items[i] : 0;
        unsigned heading = (unsigned)strlen(column->header);
        text.is_width_forced[i] = forced;
        if (column->metric) {
            unsigned each = forced ? forced : column->metric->width;
            text.widths[i] = MAX(heading, each * (unsigned)table->events.count);
        } else {
            unsigned needed = MAX(column->width, column->key->least_width);
            text.widths[i] = forced ? forced : MAX(heading, needed);
        }
    }
    return text;
}

static const char *gap_of(const struct table_text *text)
{
    return text->style->separator ? text->style->separator : GAP;
}

static bool is_right_aligned(const struct report_column *column)
{
    return column->metric ? !column->metric->is_left_aligned : column->key->is_right_aligned;
}

static void put_heading(struct buffer *out, const struct table_text *text, unsigned index)
{
    const struct report_column *column = &text->table->layout.columns[index];
    int width = (int)text->widths[index];
    buffer_format(out, "%*.*s", is_right_aligned(column) ? width : -width, width, column->header);
}

static unsigned hierarchy_indent(const struct table_text *text)
{
    return text->style->separator ? 0 : (text->table->layout.level_count - 1) * LEVEL_INDENT;
}

/* The width of the metrics' columns together, with the gaps between them. */
static unsigned metrics_width(const struct table_text *text)
{
    unsigned width = 0;
    for (unsigned i = 0; i < text->table->layout.column_count; i++) {
        if (text->table->layout.columns[i].metric)
            width += (width ? (unsigned)strlen(gap_of(text)) : 0) + text->widths[i];
    }
    return width;
}

static void put_hierarchy_headings(struct buffer *out, const struct table_text *text)
{
    const struct report_layout *layout = &text->table->layout;
    buffer_text(out, "# ");
    buffer_repeat(out, ' ', hierarchy_indent(text));
    for (unsigned i = 0; i < layout->column_count; i++) {
        if (layout->columns[i].metric) {
            put_heading(out, text, i);
            buffer_text(out, gap_of(text));
        }
    }
    const struct report_column *previous = NULL;
    size_t start = out->size, widest = 0, width = 0;
    LAYOUT_FOR_EACH (column, layout) {
        if (!column->key)
            continue;
        bool shares_level = previous && previous->level == column->level;
        buffer_text(out, shares_level ? "+" : previous ? " / " : "");
        buffer_text(out, column->header + strspn(column->header, " "));
        width = shares_level ? width + 1 : column->level * LEVEL_INDENT;
        width += text->widths[column - layout->columns];
        widest = MAX(widest, width);
        previous = column;
    }
    widest = MAX(widest, out->size - start);
    buffer_text(out, "\n# ");
    buffer_repeat(out, '.', hierarchy_indent(text) + metrics_width(text));
    buffer_text(out, gap_of(text));
    buffer_repeat(out, '.', widest);
    buffer_text(out, "\n#\n");
}

static void put_heading_line(struct buffer *out, const struct table_text *text, bool as_dots)
{
    const char *gap = "# ";
    for (unsigned i = 0; i < text->table->layout.column_count; i++) {
        if (text->table->layout.columns[i].is_hidden)
            continue;
        buffer_text(out, gap);
        if (as_dots)
            buffer_repeat(out, '.', text->widths[i]);
        else
            put_heading(out, text, i);
        gap = gap_of(text);
    }
    buffer_char(out, '\n');
}

void table_text_headings(struct buffer *out, const struct table_text *text)
{
    if (text->report->options.hierarchy) {
        put_hierarchy_headings(out, text);
        return;
    }
    put_heading_line(out, text, false);
    if (!text->style->separator) {
        put_heading_line(out, text, true);
        buffer_text(out, "#\n");
    }
}

static void put_metric(struct buffer *out, const struct table_text *text, unsigned index,
                       const struct report_row *row)
{
    const struct report_table *table = text->table;
    const struct report_metric *metric = table->layout.columns[index].metric;
    bool is_packed = text->style->separator || metric->is_left_aligned;
    int width = is_packed ? 0 : (int)(text->widths[index] / table->events.count) - 1;
    size_t start = out->size;
    for (size_t i = 0; i < table->events.count; i++) {
        if (i || !metric->is_left_aligned)
            buffer_char(out, ' ');
        start += report_metric_format(out, metric, &row->sums[i], table->events.items[i].period,
                                      width, text->style->has_color);
    }
    buffer_pad_to(out, start + text->widths[index]);
}

/* Cuts the text that began at `start` to `width` bytes, but not within a character. */
static void cut_to(struct buffer *out, size_t start, size_t width)
{
    if (out->size - start <= width)
        return;
    out->size = start + width;
    while (out->size > start && text_is_continuation(out->data[out->size]))
        out->size--;
}

static void put_cell(struct buffer *out, const struct table_text *text, unsigned index,
                     const struct report_row *row, bool is_last)
{
    const struct report_column *column = &text->table->layout.columns[index];
    const struct cell *cell = row->cells[column->cell];
    unsigned width = text->widths[index];
    size_t start = out->size;
    if (column->key->is_summed_weight)
        buffer_unsigned(out, ~cell->rank * row->sums[0].self.count, 0);
    else if (text->report->options.hierarchy)
        buffer_text(out, cell->text + strspn(cell->text, " "));
    else if (column->key->is_right_aligned)
        buffer_padded(out, cell->text, (int)width);
    else
        buffer_append(out, cell->text, cell->length);
    if (text->is_width_forced[index])
        cut_to(out, start, width);
    for (size_t i = start; text->style->separator && i < out->size; i++) {
        if (out->data[i] == text->style->separator[0])
            out->data[i] = '.';
    }
    if (!is_last || !column->key->is_ragged)
        buffer_pad_to(out, start + width);
}

/* Puts the shown columns that are metrics, keys of the row's level, or both. */
static void put_columns(struct buffer *out, const struct table_text *text,
                        const struct report_row *row, bool metrics, bool keys)
{
    const struct report_layout *layout = &text->table->layout;
    unsigned chosen[LAYOUT_MOST_COLUMNS], count = 0;
    for (unsigned i = 0; i < layout->column_count; i++) {
        const struct report_column *column = &layout->columns[i];
        if (column->metric ? metrics : keys && !column->is_hidden && column->level == row->level)
            chosen[count++] = i;
    }
    for (unsigned i = 0; i < count; i++) {
        if (i || !metrics || !text->style->separator)
            buffer_text(out, gap_of(text));
        if (layout->columns[chosen[i]].metric)
            put_metric(out, text, chosen[i], row);
        else
            put_cell(out, text, chosen[i], row, i + 1 == count);
    }
}

void table_text_row(struct buffer *out, const struct table_text *text, const struct report_row *row)
{
    if (text->report->options.hierarchy) {
        buffer_repeat(out, ' ', (size_t)row->level * LEVEL_INDENT);
        put_columns(out, text, row, true, false);
        buffer_repeat(out, ' ', hierarchy_indent(text));
        put_columns(out, text, row, false, true);
    } else {
        put_columns(out, text, row, true, true);
    }
    buffer_char(out, '\n');
}

void table_text_hidden_children(struct buffer *out, const struct table_text *text,
                                const struct report_row *row)
{
    size_t indent = (row->level + 1U) * LEVEL_INDENT + hierarchy_indent(text) + metrics_width(text);
    buffer_repeat(out, ' ', indent + 2 * strlen(GAP));
    buffer_format(out, "no entry >= %.2f%%\n", text->report->options.percent_limit);
}
