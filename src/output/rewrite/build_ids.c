#include "output/rewrite/build_ids.h"

#include "object/cache.h"
#include "object/elf_file.h"
#include "object/host.h"
#include "perfdata/record_encoding.h"
#include "pipeline/resolver.h"

/* The path's entry, which is made without an ID if it is new. */
static struct recorded_build_id *entry_for(struct build_id_list *list, const char *path,
                                           enum cpu_mode cpu_mode)
{
    uint32_t index;
    path = text_pool_intern(&list->paths, path, &index);
    if (index == list->entries.count)
        vector_push(&list->entries,
                    (struct recorded_build_id){.path = path, .cpu_mode = cpu_mode, .pid = -1});
    return &list->entries.items[index];
}

struct error *build_id_list_add_known(struct build_id_list *list, const char *text)
{
    CLEANUP(text_list_release) text_list pairs = {0};
    text_split(&pairs, text, ",\n");
    VECTOR_FOR_EACH (pair, &pairs) {
        char *path = *pair + strcspn(*pair, " ");
        struct build_id id;
        if (!*path || !build_id_parse(*pair, (size_t)(path - *pair), &id))
            return error_new("--known-build-ids: '%s' is not a build ID, a space and a path",
                             *pair);
        path += strspn(path, " ");
        bool is_kernel = text_equal(path, KERNEL_NAME) || strstr(text_base_name(path), ".ko");
        entry_for(list, path, is_kernel ? CPU_MODE_KERNEL : CPU_MODE_USER)->id = id;
    }
    return NULL;
}

void build_id_list_take_input(struct build_id_list *list, const struct recording *recording)
{
    for (; list->taken_from_input < recording->build_ids.count; list->taken_from_input++) {
        struct recorded_build_id given = recording->build_ids.items[list->taken_from_input];
        struct recorded_build_id *entry = entry_for(list, given.path, given.cpu_mode);
        given.path = entry->path;
        if (!entry->id.size)
            *entry = given;
    }
}

/* Going through the session's object keeps this host's files out of another machine's recording. */
static struct build_id find_id(const struct session *session, struct resolver *resolver,
                               const struct record *record, const struct mmap_record *mmap,
                               enum cpu_mode cpu_mode)
{
    uint64_t time = time_or_zero(record->origin.time);
    const struct task *task = resolver_task(resolver, (struct thread_id){mmap->pid, mmap->tid},
                                            (struct moment){time, UINT64_MAX});
    location_id location = resolver_locate(resolver, task, cpu_mode, mmap->start);
    struct object *object = location_table_get(session->locations, location)->key.object;
    if (!object || (cpu_mode == CPU_MODE_USER && !text_equal(object_name(object), mmap->path)))
        return (struct build_id){0};
    if (object_build_id(object)->size)
        return *object_build_id(object);
    const struct elf_file *file = object_elf(object);
    return file && file->path ? file_build_id(file->path) : (struct build_id){0};
}

struct build_id build_id_list_identify(struct build_id_list *list, const struct session *session,
                                       struct resolver *resolver, const struct record *record,
                                       const struct mmap_record *mmap,
                                       const struct recorded_build_id **added)
{
    enum cpu_mode cpu_mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    const char *path = text_starts_with(mmap->path, KERNEL_NAME) ? KERNEL_NAME : mmap->path;
    size_t count = list->entries.count;
    *added = NULL;
    /* Which vdso a process has depends on the process, so that name alone says too little. */
    if (cpu_mode != CPU_MODE_KERNEL && !mmap_path_is_file(path))
        return mmap->build_id;
    struct recorded_build_id *entry = entry_for(list, path, cpu_mode);
    if (list->entries.count > count) {
        entry->id = mmap->has_build_id ? mmap->build_id
                                       : find_id(session, resolver, record, mmap, cpu_mode);
        *added = entry->id.size ? entry : NULL;
    }
    return mmap->has_build_id ? mmap->build_id : entry->id;
}

void build_id_list_write(const struct build_id_list *list, struct writer *writer)
{
    if (!list->entries.count)
        return;
    struct encoder encoder = writer_feature(writer, FEATURE_BUILD_ID);
    VECTOR_FOR_EACH (entry, &list->entries)
        if (entry->id.size)
            encode_build_id(encoder, entry);
}

void build_id_list_release(struct build_id_list *list)
{
    vector_release(&list->entries);
    text_pool_release(&list->paths);
}
