#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "output/stat/form.h"

/* Appends the text and a separator. */
static PRINTF_LIKE(2) void print_field(const struct stat_page *page, const char *format, ...)
{
    AUTO_FREE char *text = TEXT_FORMAT_ARGUMENTS(format);
    buffer_text(page->out, text);
    buffer_text(page->out, page->style->separator);
}

static void print_prefix(const struct stat_page *page, const struct stat_row *row)
{
    if (page->time)
        print_field(page, "%s", page->time);
    else if (page->is_summary && !page->style->omits_summary_label)
        print_field(page, "summary");
    struct place_style style = stat_place_style(row->place->kind);
    if (style.title)
        print_field(page, "%s", row->place->label);
    if (style.shows_site_count)
        print_field(page, "%u", row->site_count);
}

static void print_ratio_value(const struct stat_page *page, const struct ratio *ratio, double value)
{
    if (!isnan(value))
        buffer_format(page->out, "%.*f", stat_ratio_decimals(ratio), value);
    buffer_text(page->out, page->style->separator);
}

/* The last two fields of a line. `ratio` may be NULL. */
static void end_line(const struct stat_page *page, const struct row_ratio *ratio)
{
    AUTO_FREE char *title = ratio ? stat_ratio_title(ratio->ratio) : NULL;
    print_ratio_value(page, ratio ? ratio->ratio : NULL, ratio ? ratio->value : NAN);
    buffer_format(page->out, "%s\n", title ?: "");
}

static void print_row(const struct stat_page *page, const struct stat_row *row)
{
    const struct stat_counter *counter = row->counter;
    print_prefix(page, row);
    if (row->absence)
        print_field(page, "%s", row->absence);
    else
        print_field(page, "%.*f", stat_count_decimals(counter), row->value);
    print_field(page, "%s", counter->unit);
    print_field(page, "%s", counter->name);
    if (page->has_cgroups)
        print_field(page, "%s", counter->cgroup ?: "");
    if (page->run_count > 1)
        print_field(page, "%.2f%%", row->error_percent);
    print_field(page, "%" PRIu64, row->running_ns);
    print_field(page, "%.2f", row->running_percent);
    end_line(page, row->ratio_count ? row->ratios : NULL);

    int fields_before_ratio = 5 + page->has_cgroups + (page->run_count > 1);
    for (size_t i = 1; i < row->ratio_count; i++) {
        print_prefix(page, row);
        for (int field = 0; field < fields_before_ratio; field++)
            buffer_text(page->out, page->style->separator);
        end_line(page, &row->ratios[i]);
    }
}

static void print_rows(const struct stat_page *page)
{
    VECTOR_FOR_EACH (row, &page->rows)
        print_row(page, row);
}

static void print_ratio_heading(const struct stat_page *page, const struct ratio_column *columns,
                                size_t count)
{
    struct place_style style = stat_place_style(page->aggregation);
    if (page->time)
        print_field(page, "time");
    if (style.title)
        print_field(page, "%s", style.title);
    if (style.shows_site_count)
        print_field(page, "ctrs");
    for (size_t i = 0; i < count; i++)
        print_field(page, "%s", columns[i].title);
    buffer_char(page->out, '\n');
}

static void print_ratio_line(const struct stat_page *page, const struct stat_row *row,
                             const struct ratio_column *columns, const double *values, size_t count)
{
    print_prefix(page, row);
    for (size_t i = 0; i < count; i++)
        print_ratio_value(page, columns[i].ratio, values[i]);
    buffer_char(page->out, '\n');
}

const struct stat_form stat_csv_form = {print_rows, print_ratio_heading, print_ratio_line};
