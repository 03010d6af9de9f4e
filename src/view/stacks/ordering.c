/* Renumbers a stack set's tables by content, so that nothing in it depends on thread timing. */
#include "base/number.h"
#include "base/radix_sort.h"
#include "view/stacks/builder.h"

typedef int item_compare(const void *a, const void *b);

struct table {
    char *items;
    size_t count, item_size;
    item_compare *compare;
};

static int compare_ids(const void *a, const void *b, void *context)
{
    const struct table *table = context;
    return table->compare(table->items + *(const uint32_t *)a * table->item_size,
                          table->items + *(const uint32_t *)b * table->item_size);
}

/* Returns the new id for each old one. Release it with free(). */
static uint32_t *sort_table(struct table table)
{
    AUTO_FREE uint32_t *old_ids = NEW_ARRAY(uint32_t, table.count);
    uint32_t *new_ids = NEW_ARRAY(uint32_t, table.count);
    if (!table.count)
        return new_ids;
    for (uint32_t id = 0; id < table.count; id++)
        old_ids[id] = id;
    qsort_r(old_ids, table.count, sizeof *old_ids, compare_ids, &table);
    AUTO_FREE char *old = memory_copy(table.items, table.count * table.item_size);
    for (uint32_t id = 0; id < table.count; id++) {
        memcpy(table.items + id * table.item_size, old + old_ids[id] * table.item_size,
               table.item_size);
        new_ids[old_ids[id]] = id;
    }
    return new_ids;
}

#define SORT_TABLE(vector, compare) \
    sort_table((struct table){(char *)(vector)->items, (vector)->count, VECTOR_ITEM_SIZE(vector), \
                              compare})

static int compare_texts(const char *a, const char *b)
{
    return a == b ? 0 : a && b ? strcmp(a, b) : COMPARE(!b, !a);
}

static int compare_binaries(const void *first, const void *second)
{
    const struct stack_binary *a = first, *b = second;
    return compare_texts(a->name, b->name)
               ?: compare_texts(a->path, b->path)
                      ?: memcmp(a->build_id.bytes, b->build_id.bytes, BUILD_ID_MOST_BYTES);
}

static int compare_functions(const void *first, const void *second)
{
    const struct stack_function *a = first, *b = second;
    return compare_texts(a->name, b->name)
               ?: COMPARE(a->kind, b->kind)
               ?: COMPARE(a->is_inlined, b->is_inlined)
               ?: COMPARE(a->binary, b->binary) ?: COMPARE(a->is_named, b->is_named);
}

static int compare_frames(const void *first, const void *second)
{
    const struct stack_frame *a = first, *b = second;
    return COMPARE(a->function, b->function)
               ?: COMPARE(a->offset, b->offset)
               ?: COMPARE(a->address, b->address)
               ?: COMPARE(a->inline_depth, b->inline_depth)
               ?: compare_texts(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static int compare_threads(const void *first, const void *second)
{
    const struct stack_thread *a = first, *b = second;
    return COMPARE(a->input, b->input)
               ?: COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid) ?: strcmp(a->comm, b->comm);
}

uint32_t stack_set_find_thread(const struct stack_set *set, const char *comm, int32_t pid,
                               int32_t tid)
{
    const struct stack_thread *found =
        bsearch(&(struct stack_thread){comm, 0, pid, tid}, set->threads.items, set->threads.count,
                sizeof *found, compare_threads);
    return (uint32_t)(found ? (size_t)(found - set->threads.items) : set->threads.count);
}

static int compare_samples(const void *first, const void *second)
{
    const struct stack_sample *a = first, *b = second;
    return COMPARE(a->time, b->time)
               ?: COMPARE(a->event, b->event)
               ?: COMPARE(a->node, b->node) ?: COMPARE(a->period, b->period);
}

static int compare_switches(const void *first, const void *second)
{
    const struct stack_switch *a = first, *b = second;
    return COMPARE(a->time, b->time) ?: COMPARE(a->kind, b->kind);
}

static int compare_weights(const void *first, const void *second)
{
    const struct stack_weight *a = first, *b = second;
    return COMPARE(a->node, b->node) ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->event, b->event);
}

static uint32_t *sort_frames(struct stack_set *set)
{
    AUTO_FREE uint32_t *binaries = SORT_TABLE(&set->binaries, compare_binaries);
    VECTOR_FOR_EACH (function, &set->functions)
        function->binary = binaries[function->binary];
    AUTO_FREE uint32_t *functions = SORT_TABLE(&set->functions, compare_functions);
    VECTOR_FOR_EACH (frame, &set->frames)
        frame->function = functions[frame->function];
    return SORT_TABLE(&set->frames, compare_frames);
}

/* By node: how far it comes after its parent, which is 1 plus the sizes of its elder siblings. */
static uint32_t *find_distances(const struct stack_set *set)
{
    const struct stack_node *nodes = set->nodes.items;
    size_t count = set->nodes.count;
    AUTO_FREE uint32_t *descendants = NEW_ARRAY(uint32_t, count);
    for (size_t id = count; --id;)
        descendants[nodes[id].parent] += descendants[id] + 1;

    uint32_t *distances = NEW_ARRAY(uint32_t, count);
    AUTO_VECTOR VECTOR(struct keyed_item) siblings = {0};
    for (size_t id = 1; id < count; id++) {
        distances[id] = 1;
        if (descendants[nodes[id].parent] != descendants[id] + 1) {
            uint64_t key = (uint64_t)nodes[id].parent * set->frames.count + nodes[id].frame;
            vector_push(&siblings, (struct keyed_item){key, &distances[id]});
        }
    }
    AUTO_FREE struct keyed_item *scratch = NEW_ARRAY(struct keyed_item, siblings.count);
    radix_sort(siblings.items, scratch, siblings.count);
    uint32_t parent = NO_ID, distance = 0;
    VECTOR_FOR_EACH (sibling, &siblings) {
        size_t id = (size_t)((uint32_t *)sibling->item - distances);
        if (nodes[id].parent != parent)
            distance = 1;
        parent = nodes[id].parent;
        distances[id] = distance;
        distance += descendants[id] + 1;
    }
    return distances;
}

static uint32_t *sort_nodes(struct stack_set *set)
{
    AUTO_FREE uint32_t *frames = sort_frames(set);
    for (size_t id = 1; id < set->nodes.count; id++)
        set->nodes.items[id].frame = frames[set->nodes.items[id].frame];
    uint32_t *new_ids = find_distances(set);
    AUTO_FREE struct stack_node *old = set->nodes.items;
    set->nodes.items = NEW_ARRAY(struct stack_node, set->nodes.count);
    set->nodes.capacity = set->nodes.count;
    for (size_t id = 1; id < set->nodes.count; id++) {
        old[id].depth = old[old[id].parent].depth + 1;
        old[id].parent = new_ids[old[id].parent];
        new_ids[id] += old[id].parent;
        set->nodes.items[new_ids[id]] = old[id];
    }
    return new_ids;
}

static void sort_weights(struct stack_set *set, const uint32_t *nodes, const uint32_t *threads)
{
    AUTO_FREE uint32_t *ends = NEW_ARRAY(uint32_t, set->nodes.count + 1);
    VECTOR_FOR_EACH (weight, &set->weights) {
        weight->node = nodes[weight->node];
        weight->thread = threads[weight->thread];
        ends[weight->node + 1]++;
    }
    for (size_t node = 1; node < set->nodes.count; node++)
        ends[node] += ends[node - 1];
    AUTO_FREE struct stack_weight *by_node = NEW_ARRAY(struct stack_weight, set->weights.count);
    VECTOR_FOR_EACH (weight, &set->weights)
        by_node[ends[weight->node]++] = *weight;

    set->weights.count = 0;
    for (size_t node = 0, at = 0; node < set->nodes.count; node++) {
        if (ends[node] - at > 1)
            qsort(by_node + at, ends[node] - at, sizeof *by_node, compare_weights);
        for (; at < ends[node]; at++) {
            if (at && !compare_weights(&by_node[at], &by_node[at - 1]))
                profile_weight_add(&vector_last(&set->weights)->weight, by_node[at].weight);
            else
                vector_push(&set->weights, by_node[at]);
        }
    }
}

static void sort_samples(struct stack_thread *thread)
{
    size_t count = thread->samples.count;
    if (count < 2)
        return;
    struct stack_sample *samples = thread->samples.items;
    AUTO_FREE struct stack_sample *old = memory_copy(samples, count * sizeof *samples);
    AUTO_FREE struct keyed_item *order = NEW_ARRAY(struct keyed_item, 2 * count);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed_item){old[i].time, &old[i]};
    radix_sort(order, order + count, count);
    for (size_t i = 0; i < count; i++)
        samples[i] = *(const struct stack_sample *)order[i].item;
}

static void break_ties(struct stack_thread *thread)
{
    struct stack_sample *samples = thread->samples.items;
    for (size_t start = 0, end = 0; start < thread->samples.count; start = end) {
        while (end < thread->samples.count && samples[end].time == samples[start].time)
            end++;
        if (end - start > 1)
            qsort(samples + start, end - start, sizeof *samples, compare_samples);
    }
}

void stack_set_finish(struct stack_set *set)
{
    vector_release(&set->builder->first_children);
    child_map_release(&set->builder->later_children);
    AUTO_FREE uint32_t *nodes = sort_nodes(set);
    AUTO_FREE uint32_t *threads = SORT_TABLE(&set->threads, compare_threads);
    sort_weights(set, nodes, threads);
    VECTOR_FOR_EACH (thread, &set->threads) {
        VECTOR_FOR_EACH (sample, &thread->samples)
            sample->node = nodes[sample->node];
        sort_samples(thread);
        if (!set->inputs.items[thread->input].is_trace)
            break_ties(thread);
        vector_sort(&thread->switches, compare_switches);
    }
}
