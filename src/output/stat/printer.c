#include "output/stat/printer.h"

#include <inttypes.h>
#include <math.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "output/terminal.h"

enum { INTERVALS_BETWEEN_HEADINGS = 25, PERCENT_OF_A_BAR_MARK = 5 };

struct place_style stat_place_style(enum stat_aggregation kind)
{
    static const struct place_style styles[] = {
        [STAT_BY_CPU] = {"cpu", 6},
        [STAT_BY_SOCKET] = {"socket", 6, true},
        [STAT_BY_DIE] = {"die", 12, true},
        [STAT_BY_CLUSTER] = {"cluster", 20, true},
        [STAT_BY_CACHE] = {"cache", 22, true},
        [STAT_BY_CORE] = {"core", 18, true},
        [STAT_BY_THREAD] = {"thread", 24},
        [STAT_BY_NODE] = {"node", 6, true},
    };
    return styles[kind];
}

char *stat_ratio_title(const struct ratio *ratio)
{
    return ratio->unit ? text_format("%s  %s", ratio->unit, ratio->name) : text_copy(ratio->name);
}

int stat_ratio_decimals(const struct ratio *ratio)
{
    return ratio->unit ? 1 : 2;
}

int stat_count_decimals(const struct stat_counter *counter)
{
    return floor(counter->scale) == counter->scale ? 0 : 2;
}

typedef VECTOR(struct ratio_column) ratio_column_list;

static void list_columns(const struct stat_table *table, struct arena *arena,
                         ratio_column_list *columns)
{
    VECTOR_FOR_EACH (line, &table->lines) {
        const struct stat_counter *counter = &line->counter;
        const char *scope = counter->cgroup ?: line->sums_core_types ? NULL : counter->pmu;
        for (size_t i = 0; i < line->ratio_count; i++) {
            AUTO_FREE char *title = stat_ratio_title(line->ratios[i].ratio);
            const char *scoped =
                scope ? arena_format(arena, "%s [%s]", title, scope) : arena_string(arena, title);
            vector_push(columns, (struct ratio_column){line->ratios[i].ratio, counter, scoped});
        }
    }
}

static double find_ratio(const struct stat_row *first, const struct stat_row *end,
                         const struct ratio_column *column)
{
    for (const struct stat_row *row = first; row < end; row++) {
        for (size_t i = 0; row->counter == column->counter && i < row->ratio_count; i++) {
            if (row->ratios[i].ratio == column->ratio)
                return row->ratios[i].value;
        }
    }
    return NAN;
}

static void print_only_ratios(const struct stat_form *form, const struct stat_page *page,
                              const struct stat_table *table)
{
    CLEANUP(arena_release) struct arena arena = {0};
    AUTO_VECTOR ratio_column_list columns = {0};
    list_columns(table, &arena, &columns);
    if (page->has_heading && form->ratio_heading)
        form->ratio_heading(page, columns.items, columns.count);
    AUTO_FREE double *values = NEW_ARRAY(double, columns.count);
    const struct stat_row *rows = page->rows.items;
    for (size_t first = 0, end = 0; first < page->rows.count; first = end) {
        while (end < page->rows.count && rows[end].place == rows[first].place)
            end++;
        for (size_t i = 0; i < columns.count; i++)
            values[i] = find_ratio(rows + first, rows + end, &columns.items[i]);
        form->ratio_line(page, rows + first, columns.items, values, columns.count);
    }
}

static bool is_text(const struct stat_printer *printer)
{
    return !printer->style.is_json && !printer->style.separator;
}

static void print_page(const struct stat_printer *printer, const struct stat_table *table,
                       struct stat_page page)
{
    const struct stat_form *form = is_text(printer)         ? &stat_text_form
                                   : printer->style.is_json ? &stat_json_form
                                                            : &stat_csv_form;
    page.style = &printer->style;
    page.aggregation = table->options.config.aggregation;
    page.run_count = table->elapsed.count;
    stat_table_rows(table, page.style->shows_only_ratios, &page.rows);
    VECTOR_FOR_EACH (row, &page.rows)
        page.has_cgroups |= row->counter->cgroup != NULL;
    if (page.style->shows_only_ratios)
        print_only_ratios(form, &page, table);
    else
        form->rows(&page);
    vector_release(&page.rows);
}

/* Text follows the user's locale. -x and -j never do: a decimal comma would break them. */
static void begin_printing(struct stat_printer *printer)
{
    if (is_text(printer) && !printer->locale)
        printer->locale = newlocale(LC_NUMERIC_MASK, "", NULL);
    if (printer->locale)
        uselocale(printer->locale);
}

static struct error *end_printing(const struct stat_printer *printer, const struct buffer *text)
{
    uselocale(LC_GLOBAL_LOCALE);
    return printer->fd < 0 ? NULL : file_write(printer->fd, printer->name, text->data, text->size);
}

struct error *stat_print_interval(struct stat_printer *printer, const struct stat_table *table,
                                  uint64_t elapsed_ns)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    AUTO_FREE char *time =
        text_format("%" PRIu64 ".%09" PRIu64, elapsed_ns / NANOSECONDS_PER_SECOND,
                    elapsed_ns % NANOSECONDS_PER_SECOND);
    size_t number = printer->interval_count++;
    bool clears = printer->clears_screen && is_text(printer);
    bool has_heading =
        is_text(printer) ? clears || number % INTERVALS_BETWEEN_HEADINGS == 0 : !number;
    begin_printing(printer);
    buffer_text(&out, clears ? CLEAR_SCREEN : "");
    print_page(printer, table,
               (struct stat_page){.time = time, .has_heading = has_heading, .out = &out});
    return end_printing(printer, &out);
}

static double seconds(double nanoseconds)
{
    return nanoseconds / NANOSECONDS_PER_SECOND;
}

static void print_run_times(const struct series *elapsed, const uint64_t *times, struct buffer *out)
{
    buffer_text(out, "       # Table of individual measurements:\n");
    for (size_t i = 0; i < elapsed->count; i++) {
        double time = (double)times[i], deviation = time - elapsed->mean;
        buffer_format(out, " %17.9f (%+.9f) ", seconds(time), seconds(deviation));
        double marks = 1 + 100 * fabs(deviation) / time / PERCENT_OF_A_BAR_MARK;
        buffer_repeat(out, '#', (size_t)fmin(marks, 100));
        buffer_char(out, '\n');
    }
    buffer_text(out, "\n       # Final result:\n");
}

static void print_times(const struct series *elapsed, const struct stat_result *result,
                        struct buffer *out)
{
    if (elapsed->count > 1) {
        if (result->run_times_ns)
            print_run_times(elapsed, result->run_times_ns, out);
        buffer_format(out, " %17.9f +- %.9f seconds time elapsed  ( +-%6.2f%% )\n\n",
                      seconds(elapsed->mean), seconds(series_error_of_mean(elapsed)),
                      series_error_percent(elapsed));
        return;
    }
    buffer_format(out, " %17.9f seconds time elapsed\n\n", seconds(elapsed->mean));
    if (result->has_cpu_times)
        buffer_format(out, " %17.9f seconds user\n %17.9f seconds sys\n\n\n",
                      seconds((double)result->user_ns), seconds((double)result->system_ns));
}

struct error *stat_print_result(struct stat_printer *printer, const struct stat_table *table,
                                const struct stat_result *result)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    bool is_summary = printer->interval_count > 0;
    begin_printing(printer);
    if (is_text(printer) && !is_summary) {
        buffer_text(&out, "\n Performance counter stats for ");
        buffer_printable_text(&out, result->subject);
        if (table->elapsed.count > 1)
            buffer_format(&out, " (%zu runs)", table->elapsed.count);
        buffer_text(&out, ":\n\n");
    }
    print_page(
        printer, table,
        (struct stat_page){.is_summary = is_summary, .has_heading = !is_summary, .out = &out});
    if (is_text(printer)) {
        buffer_text(&out, table->lines.count ? "\n" : "");
        print_times(&table->elapsed, result, &out);
    }
    return end_printing(printer, &out);
}

void stat_printer_release(struct stat_printer *printer)
{
    if (printer->locale)
        freelocale(printer->locale);
}
