#include "view/stat/table.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

static void series_add(struct series *series, double value)
{
    double deviation = value - series->mean;
    series->mean += deviation / (double)++series->count;
    series->squared_deviations += deviation * (value - series->mean);
}

double series_error_of_mean(const struct series *series)
{
    double count = (double)series->count;
    return count > 1 ? sqrt(series->squared_deviations / (count - 1) / count) : 0;
}

double series_error_percent(const struct series *series)
{
    return series->mean != 0 ? 100 * series_error_of_mean(series) / series->mean : 0;
}

/* A PMU's instances are summed unless -A keeps everything apart; core types only on request. */
static bool is_merged(const struct stat_table *table, const struct stat_counter *counter)
{
    return counter->pmu &&
           (counter->is_on_core_pmu ? table->options.merges_core_types
                                    : table->options.config.aggregation != STAT_BY_CPU);
}

static const char *line_name(struct stat_table *table, const struct stat_counter *counter)
{
    const char *name = counter->name, *terms = strchr(name, '/');
    if (!counter->pmu || counter->is_on_core_pmu != is_merged(table, counter))
        return name;
    if (counter->is_on_core_pmu) {
        const char *modifiers = terms ? strrchr(name, '/') + 1 : "";
        return arena_format(&table->arena, "%s%s%s", counter->base_name, *modifiers ? ":" : "",
                            modifiers);
    }
    return terms ? arena_format(&table->arena, "%s%s", counter->pmu, terms)
                 : arena_format(&table->arena, "%s/%s/", counter->pmu, name);
}

static size_t add_line(struct stat_table *table, const struct stat_counts *counts, size_t index)
{
    const struct stat_counter *counter = &counts->counters.items[index];
    if (is_merged(table, counter) && counter->origin != index) {
        size_t first = table->line_of_counter.items[counter->origin];
        table->lines.items[first].counter.is_supported |= counter->is_supported;
        table->lines.items[first].is_hidden &= !counter->is_supported;
        return first;
    }
    struct stat_line line = {
        .counter = *counter,
        .is_hidden = counter->is_optional && !counter->is_supported,
        .sums_core_types = counter->is_on_core_pmu && is_merged(table, counter),
    };
    line.counter.name = line_name(table, counter);
    line.counter.sites = (__typeof__(counter->sites)){0};
    vector_push(&table->lines, line);
    return table->lines.count - 1;
}

static size_t intern_place(struct stat_table *table, struct stat_place place, const char *label)
{
    uint32_t index;
    place.label = text_pool_intern(&table->labels, label, &index);
    if (index == table->places.count) {
        place.cells = ARENA_NEW_ARRAY(&table->arena, struct stat_cell, table->lines.count);
        vector_push(&table->places, place);
    }
    return index;
}

void stat_table_init(struct stat_table *table, const struct stat_table_options *options,
                     const struct stat_counts *counts)
{
    *table = (struct stat_table){.options = *options};
    for (size_t i = 0; i < counts->counters.count; i++)
        vector_push(&table->line_of_counter, add_line(table, counts, i));
    stat_table_attach_ratios(table);
    if (options->config.aggregation == STAT_GLOBAL)
        intern_place(table, (struct stat_place){STAT_GLOBAL}, "");
}

static struct cpu_position position_of(const struct stat_table *table, int cpu)
{
    const cpu_topology *topology = table->options.topology;
    return cpu >= 0 && (size_t)cpu < topology->count ? topology->items[cpu]
                                                     : (struct cpu_position){-1, -1, -1, -1, -1};
}

/* Sets the key and appends the label. */
static void describe_place(struct stat_place *place, struct cpu_position at, int cpu,
                           const struct stat_thread *thread, struct buffer *label)
{
    int *key = place->key;
    switch (place->kind) {
    case STAT_GLOBAL:
        return;
    case STAT_BY_CPU:
        buffer_format(label, "CPU%d", key[0] = cpu);
        return;
    case STAT_BY_NODE:
        buffer_format(label, "N%d", key[0] = at.node);
        return;
    case STAT_BY_THREAD:
        buffer_printable_text(label, thread->comm);
        buffer_format(label, "-%d", key[0] = thread->tid);
        return;
    default:
        break;
    }
    buffer_format(label, "S%d", key[0] = at.socket);
    if (place->kind != STAT_BY_SOCKET)
        buffer_format(label, "-D%d", key[1] = at.die);
    if (place->kind == STAT_BY_CLUSTER)
        buffer_format(label, "-CLS%d", key[2] = at.cluster);
    if (place->kind == STAT_BY_CORE)
        buffer_format(label, "-C%d", key[2] = at.core);
    if (place->kind == STAT_BY_CACHE)
        buffer_format(label, "-L%d-ID%d", key[2] = at.cache_level, key[3] = at.cache);
}

static size_t find_place(struct stat_table *table, const struct stat_counts *counts,
                         const struct stat_counter *counter, const struct stat_site *site)
{
    struct stat_place place = {.kind = table->options.config.aggregation};
    if (place.kind == STAT_BY_CPU && counter->is_per_core)
        place.kind = STAT_BY_CORE;
    if (place.kind != STAT_BY_THREAD && site->cpu < 0)
        place.kind = STAT_GLOBAL;
    CLEANUP(buffer_release) struct buffer label = {0};
    describe_place(&place, position_of(table, site->cpu), site->cpu,
                   &counts->threads.items[site->thread], &label);
    return intern_place(table, place, buffer_string(&label));
}

/* One run's sum for one cell. */
struct sum {
    double value, enabled, running;
    unsigned site_count;
    bool awaits_scaling;
};

static double scaled(const struct stat_table *table, const struct sum *sum)
{
    bool is_partial = table->options.config.scales && sum->running < sum->enabled;
    return is_partial && sum->running > 0 ? floor(sum->value * sum->enabled / sum->running)
                                          : sum->value;
}

static bool repeats_a_package(const struct stat_table *table, const struct stat_counter *counter,
                              const struct stat_site *site)
{
    struct cpu_position at = position_of(table, site->cpu);
    for (const struct stat_site *earlier = counter->sites.items; earlier < site; earlier++) {
        struct cpu_position other = position_of(table, earlier->cpu);
        if (site->cpu >= 0 && other.socket == at.socket && other.die == at.die)
            return true;
    }
    return false;
}

typedef VECTOR(struct sum) sum_list; /* by place, then line */

static void add_counter(struct stat_table *table, const struct stat_counts *counts, size_t index,
                        bool only_interval, sum_list *sums)
{
    const struct stat_counter *counter = &counts->counters.items[index];
    size_t line = table->line_of_counter.items[index];
    VECTOR_FOR_EACH (site, &counter->sites) {
        if (counter->is_per_package && repeats_a_package(table, counter, site))
            continue;
        size_t place = find_place(table, counts, counter, site);
        struct sum *sum = vector_at_grown(sums, place * table->lines.count + line);
        struct stat_reading reading = stat_site_reading(counter, site, only_interval);
        struct sum part = {(double)reading.value, (double)reading.enabled, (double)reading.running};
        /* A thread is on one core type at a time, so their counters take turns in one stretch. */
        sum->awaits_scaling = table->lines.items[line].sums_core_types && site->cpu < 0;
        sum->value += sum->awaits_scaling ? part.value : scaled(table, &part);
        sum->enabled += sum->awaits_scaling && counter->origin != index ? 0 : part.enabled;
        sum->running += part.running;
        sum->site_count++;
    }
}

void stat_table_add(struct stat_table *table, const struct stat_counts *counts, bool only_interval)
{
    AUTO_VECTOR sum_list sums = {0};
    for (size_t i = 0; i < counts->counters.count; i++)
        add_counter(table, counts, i, only_interval, &sums);
    for (size_t i = 0; i < sums.count; i++) {
        const struct sum *sum = &sums.items[i];
        struct stat_cell *cell =
            &table->places.items[i / table->lines.count].cells[i % table->lines.count];
        series_add(&cell->value, sum->awaits_scaling ? scaled(table, sum) : sum->value);
        series_add(&cell->enabled, sum->enabled);
        series_add(&cell->running, sum->running);
        cell->site_count = sum->site_count;
    }
    series_add(&table->elapsed,
               (double)(counts->elapsed_ns - (only_interval ? counts->previous_ns : 0)));
}

void stat_table_clear(struct stat_table *table)
{
    VECTOR_FOR_EACH (place, &table->places)
        memset(place->cells, 0, table->lines.count * sizeof *place->cells);
    table->elapsed = (struct series){0};
}

void stat_table_release(struct stat_table *table)
{
    vector_release(&table->lines);
    vector_release(&table->line_of_counter);
    vector_release(&table->places);
    text_pool_release(&table->labels);
    arena_release(&table->arena);
}
