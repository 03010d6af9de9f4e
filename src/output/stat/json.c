/* One object a line, spaced as perf does it, since scripts match these lines as text too. */
#include <inttypes.h>
#include <math.h>

#include "base/json.h"
#include "base/text.h"
#include "output/stat/form.h"

static void print_quoted(struct buffer *out, const char *text)
{
    json_string(&(struct json){out}, NULL, text);
}

static void print_key(struct buffer *out, const char *key)
{
    buffer_text(out, out->data[out->size - 1] == '{' ? "" : ", ");
    print_quoted(out, key);
    buffer_text(out, " : ");
}

static PRINTF_LIKE(3) void print_string(struct buffer *out, const char *key, const char *format,
                                        ...)
{
    AUTO_FREE char *text = TEXT_FORMAT_ARGUMENTS(format);
    print_key(out, key);
    print_quoted(out, text);
}

static PRINTF_LIKE(3) void print_number(struct buffer *out, const char *key, const char *format,
                                        ...)
{
    AUTO_FREE char *text = TEXT_FORMAT_ARGUMENTS(format);
    print_key(out, key);
    buffer_text(out, text);
}

static void begin_object(const struct stat_page *page, const struct stat_row *row)
{
    struct buffer *out = page->out;
    struct place_style style = stat_place_style(row->place->kind);
    buffer_char(out, '{');
    if (page->time)
        print_number(out, "interval", "%s", page->time);
    if (row->place->kind == STAT_BY_CPU)
        print_string(out, style.title, "%d", row->place->key[0]);
    else if (style.title)
        print_string(out, style.title, "%s", row->place->label);
    if (style.shows_site_count)
        print_number(out, "counters", "%u", row->site_count);
}

static void print_ratio(struct buffer *out, const struct row_ratio *ratio)
{
    AUTO_FREE char *title = stat_ratio_title(ratio->ratio);
    print_string(out, "metric-value", "%f", ratio->value);
    print_string(out, "metric-unit", "%s", title);
}

static void print_row(const struct stat_page *page, const struct stat_row *row)
{
    struct buffer *out = page->out;
    begin_object(page, row);
    if (row->absence)
        print_string(out, "counter-value", "%s", row->absence);
    else
        print_string(out, "counter-value", "%f", row->value);
    print_string(out, "unit", "%s", row->counter->unit);
    print_string(out, "event", "%s", row->counter->name);
    if (row->counter->cgroup)
        print_string(out, "cgroup", "%s", row->counter->cgroup);
    if (page->run_count > 1)
        print_number(out, "variance", "%.2f", row->error_percent);
    print_number(out, "event-runtime", "%" PRIu64, row->running_ns);
    print_number(out, "pcnt-running", "%.2f", row->running_percent);
    for (size_t i = 0; i < row->ratio_count; i++) {
        if (i) {
            buffer_text(out, "}\n");
            begin_object(page, row);
        }
        print_ratio(out, &row->ratios[i]);
    }
    buffer_text(out, "}\n");
}

static void print_rows(const struct stat_page *page)
{
    VECTOR_FOR_EACH (row, &page->rows)
        print_row(page, row);
}

static void print_ratio_line(const struct stat_page *page, const struct stat_row *row,
                             const struct ratio_column *columns, const double *values, size_t count)
{
    begin_object(page, row);
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            print_string(page->out, columns[i].title, "none");
        else
            print_string(page->out, columns[i].title, "%.*f", stat_ratio_decimals(columns[i].ratio),
                         values[i]);
    }
    buffer_text(page->out, "}\n");
}

const struct stat_form stat_json_form = {print_rows, NULL, print_ratio_line};
