#include "base/text.h"
#include "base/number.h"
#include "output/stat/form.h"

enum {
    TIME_WIDTH = 16,
    COMM_WIDTH = 16,
    COUNT_WIDTH = 18,
    LEAST_UNIT_WIDTH = 4,
    NAME_WIDTH = 32,
    CGROUP_WIDTH = 16,
    RATIO_WIDTH = 38,
    RATIO_COLUMN_WIDTH = 20,
};

/* A thread's label is aligned at the dash before its ID. */
static void print_place(struct buffer *out, enum stat_aggregation kind, const char *label,
                        const char *site_count)
{
    struct place_style style = stat_place_style(kind);
    if (!style.title)
        return;
    size_t start = out->size;
    if (kind == STAT_BY_THREAD)
        buffer_pad_to(out, start + COMM_WIDTH - MIN(COMM_WIDTH, strrchr(label, '-') - label));
    buffer_text(out, label);
    buffer_pad_to(out, start + (size_t)style.width);
    buffer_char(out, ' ');
    if (style.shows_site_count)
        buffer_format(out, "%4s ", site_count);
}

static void print_prefix(const struct stat_page *page, const struct stat_row *row)
{
    if (page->time)
        buffer_format(page->out, "%*s ", TIME_WIDTH, page->time);
    AUTO_FREE char *site_count = text_format("%u", row->site_count);
    print_place(page->out, row->place->kind, row->place->label, site_count);
}

static void print_prefix_titles(const struct stat_page *page)
{
    const char *title = page->aggregation == STAT_BY_THREAD
                            ? "comm-pid"
                            : stat_place_style(page->aggregation).title;
    if (page->time)
        buffer_format(page->out, "#%*s ", TIME_WIDTH - 1, "time");
    print_place(page->out, page->aggregation, title, "ctrs");
}

static void print_ratio(struct buffer *out, const struct row_ratio *ratio)
{
    AUTO_FREE char *title = stat_ratio_title(ratio->ratio);
    buffer_format(out, " # %8.*f %s", stat_ratio_decimals(ratio->ratio), ratio->value, title);
}

static void print_count(const struct stat_page *page, const struct stat_row *row)
{
    int decimals = stat_count_decimals(row->counter);
    if (row->absence)
        buffer_padded(page->out, row->absence, COUNT_WIDTH);
    else if (page->style->groups_digits)
        buffer_format(page->out, "%'*.*f", COUNT_WIDTH, decimals, row->value);
    else
        buffer_format(page->out, "%*.*f", COUNT_WIDTH, decimals, row->value);
}

static void print_row(const struct stat_page *page, const struct stat_row *row, int unit_width)
{
    struct buffer *out = page->out;
    print_prefix(page, row);
    size_t start = out->size;
    print_count(page, row);
    buffer_format(out, " %-*s %-*s", unit_width, row->counter->unit, NAME_WIDTH,
                  row->counter->name);
    if (page->has_cgroups)
        buffer_format(out, " %-*s", CGROUP_WIDTH, row->counter->cgroup ?: "");
    size_t ratio_start = out->size;
    if (row->ratio_count)
        print_ratio(out, &row->ratios[0]);
    buffer_pad_to(out, ratio_start + RATIO_WIDTH);
    if (row->error_percent != 0)
        buffer_format(out, "  ( +-%6.2f%% )", row->error_percent);
    if (row->running_percent != 100)
        buffer_format(out, "  (%.2f%%)", row->running_percent);
    buffer_char(out, '\n');
    for (size_t i = 1; i < row->ratio_count; i++) {
        print_prefix(page, row);
        buffer_repeat(out, ' ', ratio_start - start);
        print_ratio(out, &row->ratios[i]);
        buffer_char(out, '\n');
    }
}

static void print_rows(const struct stat_page *page)
{
    int unit_width = LEAST_UNIT_WIDTH;
    VECTOR_FOR_EACH (row, &page->rows)
        unit_width = MAX(unit_width, (int)strlen(row->counter->unit));
    if (page->time && page->has_heading) {
        print_prefix_titles(page);
        buffer_format(page->out, "%*s %*s events\n", COUNT_WIDTH, "counts", unit_width, "unit");
    }
    VECTOR_FOR_EACH (row, &page->rows)
        print_row(page, row, unit_width);
}

static int column_width(const struct ratio_column *column)
{
    return MAX(RATIO_COLUMN_WIDTH, (int)strlen(column->title));
}

static void print_ratio_heading(const struct stat_page *page, const struct ratio_column *columns,
                                size_t count)
{
    print_prefix_titles(page);
    for (size_t i = 0; i < count; i++)
        buffer_format(page->out, "%*s ", column_width(&columns[i]), columns[i].title);
    buffer_char(page->out, '\n');
}

static void print_ratio_line(const struct stat_page *page, const struct stat_row *row,
                             const struct ratio_column *columns, const double *values, size_t count)
{
    print_prefix(page, row);
    for (size_t i = 0; i < count; i++)
        buffer_format(page->out, i ? " %*.*f" : "%*.*f", column_width(&columns[i]),
                      stat_ratio_decimals(columns[i].ratio), values[i]);
    buffer_char(page->out, '\n');
}

const struct stat_form stat_text_form = {print_rows, print_ratio_heading, print_ratio_line};
