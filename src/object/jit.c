/* Objects for JIT code: anonymous memory that a perf-PID.map names, and jitdump files. */
#include <inttypes.h>
#include <time.h>

#include "base/number.h"
#include "linux/procfs.h"
#include "object/cache.h"
#include "object/private.h"

bool path_is_anonymous(const char *path)
{
    static const char *const prefixes[] = {
        "//anon", "/dev/zero", "/anon_hugepage", "[stack",
        "[heap]", "/SYSV",     "[anon:",         "/memfd:doublemapper"};
    for (size_t i = 0; i < ARRAY_COUNT(prefixes); i++)
        if (text_starts_with(path, prefixes[i]))
            return true;
    return false;
}

char *jit_map_path(int32_t pid)
{
    return text_format("/tmp/perf-%" PRId32 ".map", pid);
}

/* A process in a container has its own files, and names its map by its own idea of its pid. */
static bool load_from_process_root(struct object *object)
{
    struct procfs_thread thread;
    if (object->is_foreign || !procfs_read_thread("/proc", object->pid, &thread))
        return false;
    AUTO_FREE char *path =
        object->kind == OBJECT_ANONYMOUS ? jit_map_path(thread.own_pid) : text_copy(object->path);
    AUTO_FREE char *inside = text_format("/proc/%" PRId32 "/root%s", object->pid, path);
    return contents_load(object->store, inside, &object->text);
}

static bool load_text(struct object *object)
{
    struct object_store *store = object->store;
    AUTO_FREE char *rooted = search_symfs_path(store, object->path);
    if (contents_load_cached(store, &object->build_id, CACHED_JIT_DATA, &object->text) ||
        (store->symfs && contents_load(store, rooted, &object->text)) ||
        load_from_process_root(object))
        return true;
    /* A listed ID means that the process had a path of its own, and ours is another's file. */
    return !object->is_foreign && !object->build_id.size &&
           contents_load(store, object->path, &object->text);
}

static void add_jitdump_symbols(struct object *object)
{
    CLEANUP(error_freep) struct error *error = jitdump_parse(object->text.bytes, &object->jitdump);
    if (error) {
        object->problem = OBJECT_UNREADABLE;
        object->search_detail = "it is not a jitdump file";
    }
    VECTOR_FOR_EACH (code, &object->jitdump.codes)
        vector_push(&object->symbols.entries,
                    (struct symbol_entry){.start = code->offset,
                                          .name = code->name,
                                          .size = (uint32_t)code->bytes.size});
}

void jit_add_symbols(struct object *object)
{
    bool is_map = object->kind == OBJECT_ANONYMOUS;
    if (!load_text(object))
        object->problem = is_map ? OBJECT_NO_JIT_MAP : OBJECT_NOT_FOUND;
    else if (is_map)
        jit_map_parse(object->text.bytes, &object->symbols.entries);
    else
        add_jitdump_symbols(object);
}

struct span jitdump_object_code(struct object *object, uint64_t offset)
{
    const struct jit_code *code = jitdump_find_code(object_jitdump(object), offset);
    if (!code)
        return (struct span){0};
    size_t skipped = offset - code->offset;
    return (struct span){code->bytes.data + skipped, code->bytes.size - skipped};
}

const struct jitdump *object_jitdump(struct object *object)
{
    object_load_symbols(object);
    return &object->jitdump;
}

struct object *object_store_find_jitdump(struct object_store *store, const struct mmap_record *mmap)
{
    LOCK_SCOPE(&store->mutex);
    const struct object_map_entry *entry = object_map_find(&store->newest_by_key, mmap->path);
    struct object *object = entry ? entry->value : NULL;
    while (object && (object->kind != OBJECT_JITDUMP || object->pid != mmap->pid))
        object = object->namesake;
    return object;
}

const struct jit_line *object_jit_line(struct object *object, uint64_t offset)
{
    return jitdump_find_line(object_jitdump(object), offset);
}

static bool shares_clock(const struct recording *recording, const struct jitdump *dump)
{
    bool has_monotonic_clock = false;
    VECTOR_FOR_EACH (event, &recording->events)
        has_monotonic_clock |=
            (*event)->attr.use_clockid && (*event)->attr.clockid == CLOCK_MONOTONIC;
    return has_monotonic_clock && !dump->has_processor_clock;
}

void object_jit_mappings(struct object *object, uint64_t announced_at, timed_mappings *mappings)
{
    const struct jitdump *dump = object_jitdump(object);
    if (!dump->placements.count)
        return;
    /*
     * With another clock, the first code is taken to be as old as the file's mapping. All code then
     * appears slightly early, which misnames only the last moments of what it replaces. Cycles have
     * an unknown rate, so there the order alone is kept. A time of 0 means "before the recording".
     */
    bool keeps_times = shares_clock(object->store->recording, dump);
    uint64_t first_time = dump->placements.items[0].time, time = announced_at;
    struct code_range range = {UINT64_MAX, 0};
    VECTOR_FOR_EACH (placement, &dump->placements) {
        const struct jit_code *code = &dump->codes.items[placement->code];
        if (keeps_times)
            time = MAX(time, placement->time);
        else if (announced_at && !dump->has_processor_clock && placement->time > first_time)
            time = MAX(time,
                       announced_at + MIN(placement->time - first_time, UINT64_MAX - announced_at));
        struct mapping mapping = {placement->address, placement->address + code->bytes.size,
                                  code->offset, object};
        vector_push(mappings, (struct timed_mapping){time, mapping});
        range = (struct code_range){MIN(range.start, mapping.start), MAX(range.end, mapping.end)};
    }
    LOCK_SCOPE(&object->store->mutex);
    code_range_map_insert(&object->store->jit_ranges, object->pid, NULL)->value = range;
}

bool object_store_would_hide_jit_code(struct object_store *store, const struct mmap_record *mmap)
{
    LOCK_SCOPE(&store->mutex);
    const struct code_range_map_entry *range = code_range_map_find(&store->jit_ranges, mmap->pid);
    return range && mmap->start < range->value.end &&
           mmap->start + mmap->length > range->value.start && path_is_anonymous(mmap->path);
}
