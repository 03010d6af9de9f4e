#include "view/diff/diff.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "view/core_types.h"
#include "view/report/blocks.h"
#include "view/source_line.h"

/* Joins a row's cells. They are printable, so none holds it. */
#define CELL_END '\n'

struct diff *diff_new(const struct diff_options *options, size_t recording_count)
{
    struct diff *diff = NEW(struct diff);
    *diff = (struct diff){*options, recording_count};
    diff->names = ARENA_NEW_ARRAY(&diff->arena, const char *, recording_count);
    return diff;
}

static void release_table(struct diff_table *table)
{
    VECTOR_FOR_EACH (row, &table->rows)
        vector_release(&row->blocks);
    vector_release(&table->rows);
    vector_release(&table->columns);
    text_id_map_release(&table->places);
}

void diff_free(struct diff *diff)
{
    VECTOR_FOR_EACH (table, &diff->tables)
        release_table(table);
    vector_release(&diff->tables);
    text_pool_release(&diff->texts);
    arena_release(&diff->arena);
    free(diff);
}

struct report_options diff_report_options(const char *sort, bool relative_percentages)
{
    struct report_options options = REPORT_OPTIONS_DEFAULT;
    options.sort = sort ?: "dso,symbol";
    options.relative_percentages = relative_percentages;
    options.call_graph.style = CALL_GRAPH_HIDDEN;
    options.no_children = true;
    options.group = options.branch_stack = PREFER_NO;
    return options;
}

static const char *keep_text(struct diff *diff, const char *text)
{
    return text_pool_intern(&diff->texts, text, NULL);
}

/* An event's name without its core type and modifiers, which need not match. */
static const char *event_stem(struct diff *diff, const char *name)
{
    const char *common = core_event_common_name(name);
    const char *stem = common ? common + 1 : name, *end = strrchr(stem, common ? '/' : ':');
    if (!end || end[1 + strspn(end + 1, "ukhpPGHIDSWebRX")])
        end = stem + strlen(stem);
    AUTO_FREE char *text = text_copy_part(stem, (size_t)(end - stem));
    return keep_text(diff, text_equal(text, "task-clock") ? "cpu-clock" : text);
}

static bool is_shown_key(const struct report_column *column)
{
    /* A report may add an empty column for instructions per cycle, as perf's does. */
    return column->key && !column->is_hidden && !text_equal(column->key->name, "ipc_null");
}

static bool has_same_columns(const struct diff_table *table, const struct report_layout *layout)
{
    size_t count = 0;
    LAYOUT_FOR_EACH (column, layout)
        count += is_shown_key(column);
    return count == table->columns.count;
}

static struct diff_table *add_table(struct diff *diff, const struct report_table *source)
{
    struct diff_table table = {
        .event = keep_text(diff, source->events.items[0].name),
        .totals = ARENA_NEW_ARRAY(&diff->arena, struct diff_total, diff->recording_count),
    };
    for (unsigned i = 0; i < source->layout.column_count; i++) {
        const struct report_column *column = &source->layout.columns[i];
        if (is_shown_key(column))
            vector_push(&table.columns,
                        (struct diff_column){keep_text(diff, column->header),
                                             column->key->least_width,
                                             text_equal(column->key->name, "symbol")});
    }
    return vector_push(&diff->tables, table);
}

/* The table of that very event, else of one like it that the report has no better match for. */
static struct diff_table *find_table(struct diff *diff, const struct report *report,
                                     const struct report_table *source)
{
    const char *name = source->events.items[0].name, *stem = event_stem(diff, name);
    struct diff_table *alike = NULL;
    VECTOR_FOR_EACH (table, &diff->tables) {
        if (text_equal(table->event, name))
            return table;
        if (!alike && event_stem(diff, table->event) == stem)
            alike = table;
    }
    VECTOR_FOR_EACH (other, &report->tables) {
        if (alike && text_equal((*other)->events.items[0].name, alike->event))
            return NULL;
    }
    return alike;
}

static struct diff_row *intern_row(struct diff *diff, struct diff_table *table,
                                   const char *const *cells, size_t count, struct buffer *scratch)
{
    scratch->size = 0;
    for (size_t i = 0; i < count; i++) {
        buffer_text(scratch, cells[i]);
        buffer_char(scratch, CELL_END);
    }
    bool added;
    struct text_id_map_entry *place =
        text_id_map_insert(&table->places, keep_text(diff, buffer_string(scratch)), &added);
    if (!added)
        return &table->rows.items[place->value];
    place->value = (uint32_t)table->rows.count;
    struct diff_row row = {
        ARENA_NEW_ARRAY(&diff->arena, const char *, count),
        ARENA_NEW_ARRAY(&diff->arena, struct profile_weight, diff->recording_count),
    };
    for (size_t i = 0; i < count; i++)
        row.cells[i] = keep_text(diff, cells[i]);
    return vector_push(&table->rows, row);
}

static void add_rows(struct diff *diff, struct diff_table *table, size_t recording,
                     const struct report_table *source)
{
    const struct report_event *event = &source->events.items[0];
    struct diff_total *total = &table->totals[recording];
    profile_weight_add(&total->weight, (struct profile_weight){event->samples, event->period});
    total->is_exact = event->samples == event->period;
    CLEANUP(buffer_release) struct buffer scratch = {0};
    VECTOR_FOR_EACH (row, &source->rows) {
        const char *cells[LAYOUT_MOST_COLUMNS] = {0};
        size_t count = 0;
        for (unsigned i = 0; i < source->layout.column_count; i++) {
            if (is_shown_key(&source->layout.columns[i]))
                cells[count++] = (*row)->cells[source->layout.columns[i].cell]->text;
        }
        profile_weight_add(&intern_row(diff, table, cells, count, &scratch)->weights[recording],
                           (*row)->sums[0].self);
    }
}

void diff_add(struct diff *diff, size_t recording, const struct report *report)
{
    diff->names[recording] = keep_text(diff, report->session->recording->name);
    VECTOR_FOR_EACH (source, &report->tables) {
        struct diff_table *table =
            recording ? find_table(diff, report, *source) : add_table(diff, *source);
        if (table && has_same_columns(table, &(*source)->layout))
            add_rows(diff, table, recording, *source);
    }
}

static struct diff_row *row_of_site(struct diff *diff, struct diff_table *table,
                                    const struct report *report, const struct site *site)
{
    struct key_input input = {report, .site = (uint32_t)(site - report->names->sites.items)};
    CLEANUP(buffer_release) struct buffer binary = {0};
    CLEANUP(buffer_release) struct buffer symbol = {0};
    CLEANUP(buffer_release) struct buffer scratch = {0};
    key_describe_binary(&input, &binary, &(struct cell){0});
    key_describe_symbol(&input, &symbol, &(struct cell){0});
    const char *cells[] = {buffer_string(&binary), buffer_string(&symbol)};
    /* A filter that leaves a key one value hides its column. */
    bool hides_binary = table->columns.items[0].is_symbol;
    bool hides_symbol = !vector_last(&table->columns)->is_symbol;
    return intern_row(diff, table, cells + hides_binary, hides_binary || hides_symbol ? 1 : 2,
                      &scratch);
}

static struct diff_block *intern_block(struct diff *diff, struct diff_row *row,
                                       const struct block *block)
{
    uint64_t base = block->start->symbol ? block->start->symbol->start : 0;
    uint64_t start = block->start->location->offset - base,
             end = block->end->location->offset - base;
    VECTOR_FOR_EACH (known, &row->blocks) {
        if (known->start == start && known->end == end)
            return known;
    }
    CLEANUP(buffer_release) struct buffer range = {0};
    site_format_line(&range, block->start, false);
    buffer_text(&range, " -> ");
    site_format_line(&range, block->end, false);
    return vector_push(&row->blocks,
                       (struct diff_block){start, end, keep_text(diff, buffer_string(&range)),
                                           ARENA_NEW_ARRAY(&diff->arena, struct profile_weight,
                                                           diff->recording_count)});
}

void diff_add_blocks(struct diff *diff, size_t recording, const struct report *report)
{
    VECTOR_FOR_EACH (source, &report->tables) {
        struct diff_table *table = find_table(diff, report, *source);
        if (!table)
            continue;
        CLEANUP(block_table_release) struct block_table blocks = block_table_make(report, *source);
        VECTOR_FOR_EACH (block, &blocks.blocks) {
            struct diff_row *row = row_of_site(diff, table, report, block->start);
            profile_weight_add(&intern_block(diff, row, block)->weights[recording],
                               (struct profile_weight){block->count, block->cycles});
        }
    }
}

struct ordering {
    const struct diff *diff;
    const struct diff_table *table;
};

static int compare_changes(struct diff_change a, struct diff_change b, bool by_size)
{
    return COMPARE(b.state, a.state)
               ?: by_size ? COMPARE(fabsl(b.value), fabsl(a.value))
                          : COMPARE(b.value, a.value);
}

static int compare_rows(const void *first, const void *second, void *context)
{
    const struct diff *diff = ((const struct ordering *)context)->diff;
    const struct diff_table *table = ((const struct ordering *)context)->table;
    const struct diff_row *a = first, *b = second;
    int order = 0;
    if (diff->options.order && diff->options.method != DIFF_CYCLES)
        order = compare_changes(diff_change_of(diff, table, a, diff->options.order),
                                diff_change_of(diff, table, b, diff->options.order),
                                diff->options.method == DIFF_DELTA_ABS);
    for (size_t i = 0; !order && i < diff->recording_count; i++)
        order = COMPARE(b->weights[i].period, a->weights[i].period);
    for (size_t i = 0; !order && i < table->columns.count; i++)
        order = strcmp(a->cells[i], b->cells[i]);
    return order;
}

static int compare_blocks(const void *first, const void *second, void *context)
{
    const struct diff_block *a = first, *b = second;
    size_t recording = MAX(((const struct diff *)context)->options.order, 1U);
    return compare_changes(diff_block_change(a, recording), diff_block_change(b, recording), true)
               ?: COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end);
}

static void arrange_rows(struct diff *diff, struct diff_table *table)
{
    size_t kept = 0;
    VECTOR_FOR_EACH (row, &table->rows) {
        if (row->blocks.count)
            qsort_r(row->blocks.items, row->blocks.count, sizeof *row->blocks.items, compare_blocks,
                    diff);
        if (row->weights[0].count || !diff->options.baseline_only)
            table->rows.items[kept++] = *row;
        else
            vector_release(&row->blocks);
    }
    table->rows.count = kept;
    if (kept)
        qsort_r(table->rows.items, kept, sizeof *table->rows.items, compare_rows,
                &(struct ordering){diff, table});
}

void diff_finish(struct diff *diff)
{
    size_t kept = 0;
    VECTOR_FOR_EACH (table, &diff->tables) {
        bool is_shared = false;
        for (size_t i = 1; i < diff->recording_count; i++)
            is_shared |= table->totals[i].weight.count > 0;
        if (is_shared) {
            arrange_rows(diff, table);
            diff->tables.items[kept++] = *table;
        } else {
            release_table(table);
        }
    }
    diff->tables.count = kept;
}
