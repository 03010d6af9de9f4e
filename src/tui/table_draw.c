/* How the table screen looks. */
#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "tui/printout.h"
#include "tui/table_screen.h"

enum { LEVEL_INDENT = 3, NARROWEST_KEY = 10, DEEP_LINE_ROOM = 40, UNLIMITED_WIDTH = 1 << 12 };
#define GAP "  "

/* The columns that are shown. */
struct grid {
    const struct table_screen *screen;
    const struct report_table *table;
    const struct report_column *columns[LAYOUT_MOST_COLUMNS];
    int widths[LAYOUT_MOST_COLUMNS];
    unsigned count;
    bool is_hierarchy;
};

/* One long name must not push the later columns off the screen. */
static int key_width(const struct report_column *column, int screen_width)
{
    int heading = (int)strlen(column->header);
    int needed = (int)MAX(column->width, column->key->least_width);
    int most = MAX(screen_width / (column->key->is_ragged ? 3 : 5), (int)NARROWEST_KEY);
    return MAX(heading, MIN(needed, most));
}

static struct grid grid_make(const struct table_screen *screen, int width)
{
    const struct report_table *table = screen->outline.table;
    struct grid grid = {screen, table, .is_hierarchy = screen->outline.report->options.hierarchy};
    LAYOUT_FOR_EACH (column, &table->layout) {
        if (column->is_hidden || text_equal(column->name, "ipc_null"))
            continue;
        grid.widths[grid.count] =
            column->key
                ? key_width(column, width)
                : (int)MAX(strlen(column->header), column->metric->width * table->events.count);
        grid.columns[grid.count++] = column;
    }
    return grid;
}

static void put_headings(struct buffer *out, const struct grid *grid)
{
    const char *gap = GAP;
    for (unsigned i = 0; i < grid->count; i++) {
        const struct report_column *column = grid->columns[i];
        buffer_text(out, gap);
        if (column->key && grid->is_hierarchy) {
            buffer_text(out, column->header + strspn(column->header, " "));
            gap = " / ";
        } else {
            buffer_padded(out, column->header, column->metric ? grid->widths[i] : -grid->widths[i]);
        }
    }
}

static void put_metric(struct buffer *out, const struct grid *grid, unsigned index,
                       const struct report_row *row)
{
    const struct report_metric *metric = grid->columns[index]->metric;
    int events = (int)grid->table->events.count, each = grid->widths[index] / events;
    buffer_repeat(out, ' ', (size_t)(grid->widths[index] % events));
    for (int i = 0; i < events; i++) {
        buffer_char(out, ' ');
        report_metric_format(out, metric, &row->sums[i], grid->table->events.items[i].period,
                             each - 1 - (metric->form == METRIC_RATE), true);
    }
}

static void put_cell(struct buffer *out, const struct grid *grid, unsigned index,
                     const struct report_row *row)
{
    const struct report_column *column = grid->columns[index];
    const struct cell *cell = row->cells[column->cell];
    if (column->key->is_summed_weight)
        buffer_unsigned(out, ~cell->rank * row->sums[0].self.count, -grid->widths[index]);
    else if (grid->is_hierarchy)
        buffer_text(out, cell->text + strspn(cell->text, " "));
    else if (index + 1 == grid->count)
        buffer_text(out, cell->text);
    else
        draw_fit(out, cell->text, grid->widths[index]);
}

static void put_row(struct buffer *out, const struct grid *grid, const struct report_row *row)
{
    const char *gap = "";
    for (unsigned i = 0; i < grid->count; i++) {
        const struct report_column *column = grid->columns[i];
        if (column->key && column->level != row->level)
            continue;
        buffer_text(out, gap);
        (column->key ? put_cell : put_metric)(out, grid, i, row);
        gap = GAP;
    }
}

static void put_node(struct buffer *out, const struct grid *grid, const struct outline_line *line)
{
    const struct report *report = grid->screen->outline.report;
    const struct call_graph_options *options = &report->options.call_graph;
    struct profile_weight total = line->node->total;
    size_t start = out->size;
    if (options->value != CALL_VALUE_PERCENT) {
        buffer_unsigned(out, options->value == CALL_VALUE_COUNT ? total.count : total.period, 0);
    } else {
        uint64_t whole = options->style == CALL_GRAPH_FRACTAL ? line->parent_period
                                                              : grid->table->events.items[0].period;
        color_format_percent(out, percent_of(total.period, whole), 0, !line->goes_on);
    }
    if (line->goes_on)
        memset(out->data + start, ' ', out->size - start);
    buffer_char(out, ' ');
    call_labels_format(out, &report->labels, line->node->site);
    const struct object *object = names_function_at(report->names, line->node->site)->object;
    if (object && grid->screen->shows_binaries)
        buffer_format(out, GAP COLOR_FAINT "%s" COLOR_RESET, object_short_name(object));
}

static void put_line(struct buffer *out, const struct grid *grid, const struct outline_line *line)
{
    buffer_repeat(out, ' ', (size_t)line->depth * LEVEL_INDENT);
    buffer_text(out, line->fold == FOLD_OPEN ? "- " : line->fold == FOLD_CLOSED ? "+ " : "  ");
    if (line->node)
        put_node(out, grid, line);
    else
        put_row(out, grid, line->row);
}

static void put_title(struct buffer *out, const struct table_screen *self)
{
    const struct report *report = self->explorer->report;
    const struct report_table *table = self->outline.table;
    if (!table) {
        buffer_text(out, "Waiting for samples");
        return;
    }
    uint64_t samples = 0;
    VECTOR_FOR_EACH (event, &table->events)
        samples += event->samples;
    buffer_format(out, "%" PRIu64 " samples of '%s'", samples, table->title);
    if (report->tables.count > 1)
        buffer_format(out, " (%zu of %zu; Tab)",
                      MIN(self->explorer->table + 1, report->tables.count), report->tables.count);
    explorer_describe(self->explorer, out);
    if (report->options.relative_percentages)
        buffer_text(out, ", relative");
    if (report->options.percent_limit > 0)
        buffer_format(out, ", from %g%%", report->options.percent_limit);
    if (report->has_call_graphs)
        buffer_text(out, self->outline.calls == ROW_CALLERS   ? ", callers"
                         : self->outline.calls == ROW_CALLEES ? ", callees"
                                                              : ", paths from the root");
    if (report->session->totals.lost_samples)
        buffer_format(out, ", %" PRIu64 " lost", report->session->totals.lost_samples);
}

static void draw_lines(struct table_screen *self, int y)
{
    const struct terminal *terminal = &self->screen.browser->terminal;
    struct grid grid = grid_make(self, COLS);
    CLEANUP(buffer_release) struct buffer text = {0};
    if (!self->hides_headings) {
        put_headings(&text, &grid);
        draw_text(terminal, (struct strip){y++, 0, COLS, A_BOLD, self->list.skipped},
                  buffer_string(&text));
    }
    size_t end = list_settle(&self->list, LINES - 1 - y);
    if (!end) {
        draw_line(terminal, y, A_NORMAL, GAP "No rows are left");
        return;
    }
    /* The view follows the cursor down a deep tree. */
    int indent = table_screen_line(self)->depth * LEVEL_INDENT;
    int shift = MAX(indent - MAX(COLS - DEEP_LINE_ROOM, COLS / 2), 0);
    for (size_t i = self->list.top; i < end; i++) {
        text.size = 0;
        put_line(&text, &grid, &self->outline.lines.items[i]);
        struct strip strip = list_strip(&self->list, i, y);
        strip.skipped += self->outline.lines.items[i].node ? shift : 0;
        draw_text(terminal, strip, buffer_string(&text));
    }
}

void table_screen_draw(struct screen *screen, struct buffer *status)
{
    struct table_screen *self = table_screen_of(screen);
    const struct terminal *terminal = &screen->browser->terminal;
    struct live_controls *live = self->options.live;
    CLEANUP(buffer_release) struct buffer title = {0};
    int y = 0;
    if (live) {
        buffer_format(&title, "%s%s%s", live->is_frozen ? "[frozen] " : "",
                      live->forgets ? "[zeroing] " : "", buffer_string(&live->activity));
        draw_line(terminal, y++, draw_bar_style(terminal), buffer_string(&title));
        title.size = 0;
    }
    put_title(&title, self);
    draw_line(terminal, y++, draw_bar_style(terminal), buffer_string(&title));
    if (self->outline.table)
        draw_lines(self, y);
    buffer_format(status, "? help  %sa annotate  g flame graph  / filter  o order  q quit",
                  self->explorer->report->has_call_graphs ? "+ unfold  " : "");
}

void table_screen_print(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    if (!self->outline.table)
        return;
    struct grid grid = grid_make(self, UNLIMITED_WIDTH);
    CLEANUP(buffer_release) struct buffer text = {0}, line = {0};
    put_headings(&text, &grid);
    buffer_char(&text, '\n');
    VECTOR_FOR_EACH (shown, &self->outline.lines) {
        line.size = 0;
        put_line(&line, &grid, shown);
        draw_plain(&text, buffer_string(&line));
        buffer_char(&text, '\n');
    }
    printout_save(screen->browser, "perf.hist", true, &text);
}
