#include "output/report/json.h"

#include "base/percent.h"
#include "output/report/blocks.h"

enum { DECIMALS = 4 };

struct writer {
    struct json *json;
    const struct report *report;
    const struct report_table *table;
    struct call_tree tree;
    struct buffer label;
};

static void put_nodes(struct writer *writer, const char *key, const struct call_node *parent)
{
    struct json *json = writer->json;
    uint64_t total = writer->table->events.items[0].period;
    json_begin_array(json, key);
    for (uint32_t i = 0; i < parent->child_count; i++) {
        const struct call_node *node = &writer->tree.nodes.items[parent->first_child + i];
        struct object *object = names_function_at(writer->report->names, node->site)->object;
        writer->label.size = 0;
        call_labels_format(&writer->label, &writer->report->labels, node->site);
        json_begin_object(json, NULL);
        json_string(json, "name", buffer_string(&writer->label));
        json_string(json, "dso", object ? object_short_name(object) : NULL);
        json_real(json, "overhead", percent_of(node->total.period, total), DECIMALS);
        json_unsigned(json, "period", node->total.period);
        json_unsigned(json, "samples", node->total.count);
        if (node->child_count)
            put_nodes(writer, "children", node);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_sums(const struct writer *writer, const struct report_row *row, size_t event)
{
    struct json *json = writer->json;
    const struct report_sums *sums = &row->sums[event];
    uint64_t total = writer->table->events.items[event].period;
    json_real(json, "overhead", percent_of(sums->self.period, total), DECIMALS);
    json_unsigned(json, "period", sums->self.period);
    json_unsigned(json, "samples", sums->self.count);
    if (writer->report->has_children) {
        json_real(json, "overhead_children", percent_of(sums->children.period, total), DECIMALS);
        json_unsigned(json, "period_children", sums->children.period);
        json_unsigned(json, "samples_children", sums->children.count);
    }
    LAYOUT_FOR_EACH (column, &writer->table->layout) {
        if (column->metric && column->metric->needs_extras)
            json_real(json, column->name, report_metric_value(column->metric, sums, total),
                      DECIMALS);
    }
}

static void put_rows(struct writer *writer, struct report_row *const *rows, size_t count);

static void put_row(struct writer *writer, const struct report_row *row)
{
    struct json *json = writer->json;
    const struct report_table *table = writer->table;
    json_begin_object(json, NULL);
    LAYOUT_FOR_EACH (column, &table->layout) {
        if (!column->key || column->level != row->level || strcmp(column->name, "ipc_null") == 0)
            continue;
        const struct cell *cell = row->cells[column->cell];
        json_string(json, column->name, cell->text + cell->margin);
    }
    put_sums(writer, row, 0);
    if (table->events.count > 1) {
        json_begin_array(json, "events");
        for (size_t i = 0; i < table->events.count; i++) {
            json_begin_object(json, NULL);
            put_sums(writer, row, i);
            json_end_object(json);
        }
        json_end_array(json);
    }
    if (report_row_call_graph(writer->report, table, row, &writer->tree))
        put_nodes(writer, "call_graph", writer->tree.nodes.items);
    if (row->child_count)
        put_rows(writer, row->children, row->child_count);
    json_end_object(json);
}

static void put_rows(struct writer *writer, struct report_row *const *rows, size_t count)
{
    json_begin_array(writer->json, "rows");
    for (size_t i = 0; i < count; i++) {
        if (report_row_is_shown(writer->report, writer->table, rows[i]))
            put_row(writer, rows[i]);
    }
    json_end_array(writer->json);
}

static void put_table(struct writer *writer)
{
    struct json *json = writer->json;
    json_begin_object(json, NULL);
    json_string(json, "title", writer->table->title);
    json_begin_array(json, "events");
    VECTOR_FOR_EACH (event, &writer->table->events) {
        json_begin_object(json, NULL);
        json_string(json, "name", event->name);
        json_unsigned(json, "samples", event->samples);
        json_unsigned(json, "period", event->period);
        json_end_object(json);
    }
    json_end_array(json);
    if (writer->report->mode == REPORT_BLOCKS)
        blocks_json(json, writer->report, writer->table);
    else
        put_rows(writer, writer->table->rows.items, writer->table->rows.count);
    json_end_object(json);
}

void report_json(struct json *json, const struct report *report)
{
    struct writer writer = {json, report};
    json_begin_array(json, "tables");
    VECTOR_FOR_EACH (table, &report->tables) {
        writer.table = *table;
        put_table(&writer);
    }
    json_end_array(json);
    call_tree_release(&writer.tree);
    buffer_release(&writer.label);
}
