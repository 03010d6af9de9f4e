#include "view/stat/rows.h"

#include <math.h>

#include "base/number.h"

static double count_at(const struct stat_place *place, size_t line)
{
    return line != NO_LINE && place->cells[line].running.mean > 0 ? place->cells[line].value.mean
                                                                  : NAN;
}

static double evaluate(const struct stat_table *table, const struct stat_place *place,
                       const struct line_ratio *ratio)
{
    double numerator = fmax(count_at(place, ratio->numerator), count_at(place, ratio->rival));
    double denominator =
        ratio->denominator == NO_LINE ? table->elapsed.mean : count_at(place, ratio->denominator);
    return denominator > 0 && !isnan(numerator) ? ratio->ratio->factor * numerator / denominator
                                                : NAN;
}

static bool is_shown(const struct stat_table *table, const struct stat_line *line,
                     const struct stat_cell *cell)
{
    if (line->is_hidden || !line->counter.is_supported)
        return !line->is_hidden;
    /* A counter that is open nowhere still gets its line in a total. */
    if (!cell->site_count && table->options.config.aggregation != STAT_GLOBAL)
        return false;
    bool is_counted = cell->running.mean > 0;
    return cell->value.mean != 0 ||
           !(table->options.hides_idle_threads || (table->options.hides_zeros && is_counted));
}

static void add_row(const struct stat_table *table, const struct stat_place *place, size_t index,
                    stat_row_list *rows)
{
    const struct stat_line *line = &table->lines.items[index];
    const struct stat_cell *cell = &place->cells[index];
    if (!is_shown(table, line, cell))
        return;
    double enabled = cell->enabled.mean, running = cell->running.mean;
    struct stat_row row = {
        .place = place,
        .counter = &line->counter,
        .absence = !line->counter.is_supported ? "<not supported>"
                   : running > 0               ? NULL
                                               : "<not counted>",
        .value = cell->value.mean * line->counter.scale,
        .error_percent = series_error_percent(&cell->value),
        .running_ns = (uint64_t)fmin(running, 0x1p63),
        .running_percent = running < enabled ? 100 * running / enabled : 100,
        .site_count = cell->site_count,
    };
    for (const struct line_ratio *ratio = line->ratios; ratio < line->ratios + line->ratio_count;
         ratio++) {
        double value = evaluate(table, place, ratio);
        if (!ratio->is_incidental || !isnan(value))
            row.ratios[row.ratio_count++] = (struct row_ratio){ratio->ratio, value};
    }
    vector_push(rows, row);
}

static int compare_places(const struct stat_place *a, const struct stat_place *b)
{
    for (size_t i = 0; i < PLACE_KEY_SIZE; i++) {
        if (a->key[i] != b->key[i])
            return COMPARE(a->key[i], b->key[i]);
    }
    return strcmp(a->label, b->label);
}

/* Counters lie in the array of lines, so their addresses give the user's order. */
static int by_place_then_line(const void *left, const void *right)
{
    const struct stat_row *a = left, *b = right;
    return compare_places(a->place, b->place) ?: COMPARE(a->counter, b->counter);
}

static int by_line_then_place(const void *left, const void *right)
{
    const struct stat_row *a = left, *b = right;
    return COMPARE(a->counter, b->counter) ?: compare_places(a->place, b->place);
}

static int by_line_then_count(const void *left, const void *right)
{
    const struct stat_row *a = left, *b = right;
    return COMPARE(a->counter, b->counter)
               ?: COMPARE(b->value, a->value) ?: compare_places(a->place, b->place);
}

void stat_table_rows(const struct stat_table *table, bool by_place, stat_row_list *rows)
{
    VECTOR_FOR_EACH (place, &table->places) {
        for (size_t line = 0; line < table->lines.count; line++)
            add_row(table, place, line, rows);
    }
    enum stat_aggregation aggregation = table->options.config.aggregation;
    if (!by_place && aggregation == STAT_BY_THREAD)
        vector_sort(rows, by_line_then_count);
    else if (!by_place && aggregation == STAT_BY_CPU)
        vector_sort(rows, by_line_then_place);
    else
        vector_sort(rows, by_place_then_line);
}
