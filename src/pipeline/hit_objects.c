#include "pipeline/hit_objects.h"

#include "pipeline/resolver.h"
#include "task/address_space.h"

enum { RECENT_COUNT = 64, REGION_BITS = 20 };

/* A worker's mappings that are known to be hit, by region of memory. */
struct recent_hits {
    _Alignas(CACHE_LINE) struct recent_hit {
        const struct address_space *space;
        uint64_t start, size;
    } by_region[RECENT_COUNT];
};

/* One location in a mapping is enough, and branch stacks hold very many. */
static inline void note_address(struct recent_hits *recent, struct resolver *resolver,
                                const struct task *task, uint64_t address)
{
    const struct address_space *space = address >> 63 ? task->kernel_space : task->user_space;
    struct recent_hit *hit = &recent->by_region[(address >> REGION_BITS) % RECENT_COUNT];
    if (hit->space == space && address - hit->start < hit->size)
        return;
    resolver_locate(resolver, task, CPU_MODE_UNKNOWN, address);
    const struct mapping *mapping = address_space_find(space, address);
    if (mapping)
        *hit = (struct recent_hit){space, mapping->start, mapping->end - mapping->start};
}

/* Delivering a sample has already put its own location and its frames in the session's table. */
static void note_branches(void *context, struct sink_worker *worker, const struct sample *sample)
{
    struct recent_hits *recent = (struct recent_hits *)context + worker->number;
    for (size_t i = 0; i < sample->branch_count; i++) {
        note_address(recent, worker->resolver, sample->task, sample->branches[i].from);
        note_address(recent, worker->resolver, sample->task, sample->branches[i].to);
    }
}

static int compare_objects(const void *a, const void *b)
{
    const struct object *first = *(struct object *const *)a, *second = *(struct object *const *)b;
    int order = strcmp(object_name(first), object_name(second));
    return order ? order
                 : memcmp(object_build_id(first), object_build_id(second), sizeof(struct build_id));
}

struct error *session_find_hit_objects(struct session *session, object_list *objects)
{
    AUTO_FREE struct recent_hits *recent = NEW_ARRAY(struct recent_hits, session->options.jobs);
    struct sink sink = {
        .context = recent,
        .needs = {.location = true, .frames = true, .totals_only = true},
        .sample = note_branches,
    };
    TRY(session_run(session, &sink));
    bool has_trace = session->totals.records[RECORD_AUXTRACE] > 0;
    size_t count = object_store_count(session->objects);
    AUTO_FREE bool *is_hit = NEW_ARRAY(bool, count + 1);
    for (location_id id = 1; id < location_table_limit(session->locations); id++) {
        const struct object *object = location_table_get(session->locations, id)->key.object;
        if (object)
            is_hit[object_index(object)] = true;
    }
    for (size_t i = 0; i < count; i++)
        if (has_trace || is_hit[i])
            vector_push(objects, object_store_at(session->objects, i));
    vector_sort(objects, compare_objects);
    return NULL;
}

static int compare_ids(const void *a, const void *b)
{
    const struct recorded_build_id *first = a, *second = b;
    int order = strcmp(first->path, second->path);
    return order ? order : memcmp(first->id.bytes, second->id.bytes, sizeof first->id.bytes);
}

struct error *session_list_build_ids(struct session *session, bool only_hit, build_id_list *ids)
{
    const struct recording *recording = session->recording;
    AUTO_VECTOR object_list objects = {0};
    AUTO_VECTOR build_id_list found = {0};
    if (only_hit || recording->is_pipe_format || !recording->build_ids.count) {
        TRY(session_find_hit_objects(session, &objects));
    } else {
        session_explain_early_end(session);
        VECTOR_FOR_EACH (listed, &recording->build_ids)
            vector_push(&found, *listed);
    }
    VECTOR_FOR_EACH (object, &objects)
        vector_push(&found,
                    (struct recorded_build_id){object_name(*object), *object_build_id(*object)});
    vector_sort(&found, compare_ids);
    VECTOR_FOR_EACH (listed, &found)
        if (listed->id.size && (!ids->count || compare_ids(vector_last(ids), listed) != 0))
            vector_push(ids, *listed);
    return NULL;
}
