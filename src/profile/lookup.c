#include "profile/lookup.h"

#include "base/number.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "dwarf/source.h"
#include "object/object.h"

enum { LOCATIONS_PER_TASK = 256 };

typedef VECTOR(location_id) location_list;

struct lookup_task {
    const location_id *ids;
    size_t count;
};

struct lookup {
    const struct location_table *locations;
    const uint8_t *needs;
    VECTOR(struct lookup_task) tasks;
};

static void look_up(void *context, unsigned worker, size_t index)
{
    const struct lookup *lookup = context;
    struct lookup_task task = lookup->tasks.items[index];
    for (size_t i = 0; i < task.count; i++) {
        struct location *location = location_table_get(lookup->locations, task.ids[i]);
        const struct symbol *symbol = location_symbol(location);
        if (symbol)
            symbol_name(symbol);
        if (lookup->needs[task.ids[i]] & LOOKUP_SOURCE)
            location_source(location);
    }
}

static int compare_by_size(const void *a, const void *b)
{
    return COMPARE(((const location_list *)b)->count, ((const location_list *)a)->count);
}

void lookup_in_parallel(const struct location_table *locations, const uint8_t *needs,
                        location_id limit, unsigned jobs)
{
    AUTO_VECTOR VECTOR(location_list) by_object = {0};
    for (location_id id = 1; id < limit; id++) {
        const struct object *object =
            needs[id] ? location_table_get(locations, id)->key.object : NULL;
        if (object) {
            location_list *list = vector_at_grown(&by_object, object_index(object));
            vector_push(list, id);
        }
    }
    vector_sort(&by_object, compare_by_size);

    /* Objects take turns, so that workers load different files rather than wait for the same. */
    struct lookup lookup = {locations, needs};
    size_t longest = by_object.count ? by_object.items[0].count : 0;
    for (size_t from = 0; from < longest; from += LOCATIONS_PER_TASK) {
        for (size_t i = 0; i < by_object.count && from < by_object.items[i].count; i++) {
            const location_list *list = &by_object.items[i];
            size_t count = MIN(list->count - from, (size_t)LOCATIONS_PER_TASK);
            vector_push(&lookup.tasks, (struct lookup_task){list->items + from, count});
        }
    }
    parallel_for(jobs, lookup.tasks.count, look_up, &lookup);
    vector_release(&lookup.tasks);
    VECTOR_FOR_EACH (list, &by_object)
        vector_release(list);
}
