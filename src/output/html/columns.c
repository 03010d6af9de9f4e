#include "output/html/columns.h"

#include "base/id_index.h"
#include "base/number.h"
#include "base/protobuf.h"
#include "output/html/blocks.h"

static void add_node(struct page_columns *columns, uint32_t *last_depth, uint32_t depth,
                     uint64_t frame)
{
    protobuf_varint(&columns->climbs, *last_depth + 1 - depth);
    protobuf_varint(&columns->frames, frame);
    *last_depth = depth;
    columns->node_count++;
}

uint32_t *columns_add_tree(struct page_columns *columns, const struct stack_set *set,
                           const uint8_t *waits)
{
    uint32_t *numbers = NEW_ARRAY(uint32_t, set->nodes.count);
    uint32_t last_depth = 0;
    for (size_t id = 0; id < set->nodes.count; id++) {
        const struct stack_node *node = &set->nodes.items[id];
        numbers[id] = (uint32_t)columns->node_count;
        add_node(columns, &last_depth, node->depth, node->frame);
        for (unsigned kind = 0; waits && kind < WAIT_KIND_COUNT; kind++) {
            if (waits[id] & 1U << kind)
                add_node(columns, &last_depth, node->depth + 1, set->functions.count + kind);
        }
    }
    return numbers;
}

static int compare_points(const void *first, const void *second)
{
    const struct page_point *a = first, *b = second;
    return COMPARE(a->tick, b->tick) ?: COMPARE(a->node, b->node) ?: COMPARE(a->spot, b->spot) ?: COMPARE(a->stack_end, b->stack_end);
}

static void merge_points(struct page_columns *columns)
{
    struct page_point *points = columns->points.items;
    size_t count = columns->points.count, kept = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && points[end].tick == points[start].tick)
            end++;
        if (end - start > 1)
            qsort(points + start, end - start, sizeof *points, compare_points);
        for (size_t i = start; i < end; i++) {
            if (kept && !compare_points(&points[kept - 1], &points[i])) {
                points[kept - 1].weight += points[i].weight;
                points[kept - 1].sample_count += points[i].sample_count;
            } else {
                points[kept++] = points[i];
            }
        }
    }
    columns->points.count = kept;
}

void columns_end_series(struct page_columns *columns, struct json *json, uint32_t thread,
                        uint32_t event)
{
    if (!columns->points.count)
        return;
    merge_points(columns);
    uint64_t last_tick = 0;
    VECTOR_FOR_EACH (point, &columns->points) {
        protobuf_varint(&columns->times, point->tick - last_tick);
        protobuf_varint(&columns->nodes, point->node);
        protobuf_varint(&columns->weights, point->weight);
        protobuf_varint(&columns->spots, point->spot);
        protobuf_varint(&columns->stack_ends, point->stack_end);
        protobuf_varint(&columns->sample_counts, point->sample_count);
        last_tick = point->tick;
    }
    json_begin_object(json, NULL);
    json_unsigned(json, "thread", thread);
    if (event != NO_ID)
        json_unsigned(json, "event", event);
    json_unsigned(json, "count", columns->points.count);
    json_end_object(json);
    columns->points.count = 0;
}

void columns_append_block(const struct page_columns *columns, struct buffer *page)
{
    const struct buffer *order[] = {&columns->climbs,     &columns->frames,       &columns->times,
                                    &columns->nodes,      &columns->weights,      &columns->spots,
                                    &columns->stack_ends, &columns->sample_counts};
    block_append_joined(page, "numbers", order, ARRAY_COUNT(order));
}

void columns_release(struct page_columns *columns)
{
    buffer_release(&columns->climbs);
    buffer_release(&columns->frames);
    buffer_release(&columns->times);
    buffer_release(&columns->nodes);
    buffer_release(&columns->weights);
    buffer_release(&columns->spots);
    buffer_release(&columns->stack_ends);
    buffer_release(&columns->sample_counts);
    vector_release(&columns->points);
}
