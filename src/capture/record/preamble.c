#include "capture/record/preamble.h"

#include "base/log.h"
#include "capture/record/coresight.h"
#include "capture/record/existing.h"

static void encode_id_index(const struct recorder *recorder, struct encoder encoder)
{
    enum { ENTRY_WORDS = 4, WORDS_IN_RECORD = 2000 * ENTRY_WORDS };
    AUTO_VECTOR VECTOR(uint64_t) words = {0};
    VECTOR_FOR_EACH (event, &recorder->described->events) {
        VECTOR_FOR_EACH (id, &(*event)->ids) {
            struct event_id known = event_id_map_find(&recorder->described->ids, *id)->value;
            vector_push(&words, *id);
            vector_push(&words, (uint64_t)known.index);
            vector_push(&words, (uint64_t)(int64_t)known.cpu);
            vector_push(&words, (uint64_t)(int64_t)known.tid);
        }
    }
    for (size_t done = 0; done < words.count; done += WORDS_IN_RECORD) {
        size_t count = MIN(words.count - done, (size_t)WORDS_IN_RECORD);
        size_t start = encode_record_begin(encoder, RECORD_ID_INDEX, 0);
        encode_u64(encoder, count / ENTRY_WORDS);
        encode_words(encoder, words.items + done, count);
        encode_record_end(encoder, start);
    }
}

static void encode_time_conversion(const struct ring *ring, struct encoder encoder)
{
    struct perf_event_mmap_page page;
    do {
        page.lock = __atomic_load_n(&ring->header->lock, __ATOMIC_ACQUIRE);
        memcpy(&page.index, &ring->header->index,
               offsetof(struct perf_event_mmap_page, __reserved) -
                   offsetof(struct perf_event_mmap_page, index));
    } while (page.lock != __atomic_load_n(&ring->header->lock, __ATOMIC_ACQUIRE));
    if (!page.cap_user_time_zero)
        return;
    uint64_t words[] = {page.time_shift, page.time_mult, page.time_zero, page.time_cycles,
                        page.time_mask};
    size_t start = encode_record_begin(encoder, RECORD_TIME_CONV, 0);
    encode_words(encoder, words, ARRAY_COUNT(words));
    buffer_char(encoder.out, true);
    buffer_char(encoder.out, (char)page.cap_user_time_short);
    encode_record_end(encoder, start);
}

struct error *preamble_describe_events(const struct recorder *recorder, struct buffer *out)
{
    struct encoder encoder = {out};
    encode_time_conversion(&recorder->rings.slots.items[0].ring, encoder);
    encode_id_index(recorder, encoder);
    return recorder->trace ? coresight_encode_metadata(encoder, recorder->trace->selected,
                                                       recorder->options.snapshots.are_on)
                           : NULL;
}

/* The target's own, and those that they have started since. */
static void list_processes(const struct recorder *recorder, pid_list *pids)
{
    if (recorder->target.kind == TARGET_CPUS) {
        procfs_processes(recorder->kernel->procfs, pids);
        return;
    }
    VECTOR_FOR_EACH (thread, &recorder->target.threads)
        vector_push(pids, thread->pid);
    used_files_list_processes(recorder->collector.files, pids);
    pid_list_sort(pids);
}

static void describe_tasks(const struct recorder *recorder, const struct existing *existing)
{
    const struct workload *workload = recorder->options.workload;
    if (recorder->target.kind == TARGET_WORKLOAD && workload->is_held) {
        /* perf's name for the moment between enabling the events and the end of the exec. */
        struct comm_record comm = {workload->pid, workload->pid, .comm = "perf-exec"};
        encode_comm(existing->encoder, &comm, &existing->stamp);
        return;
    }
    AUTO_VECTOR pid_list pids = {0};
    list_processes(recorder, &pids);
    VECTOR_FOR_EACH (pid, &pids)
        if (pid == pids.items || pid[-1] != *pid)
            existing_describe_process(existing, *pid);
}

void preamble_describe_existing(const struct recorder *recorder, struct buffer *out)
{
    const struct recorder_options *options = &recorder->options;
    CLEANUP(inode_id_map_release) struct inode_id_map build_ids = {0};
    struct existing existing = {
        .kernel = recorder->kernel,
        .encoder = {out},
        .stamp = {recorder->described->events.items[0]},
        .tracker = &recorder->tracker->selected->attr,
        .omits_mappings = options->omits_existing_mappings,
        .build_ids = &build_ids,
    };
    /* Tasks come first: they may be sampled already, and may exit while kallsyms is read. */
    if (!options->omits_existing_tasks)
        describe_tasks(recorder, &existing);
    bool sees_kernel = false;
    VECTOR_FOR_EACH (event, &recorder->selection->events)
        sees_kernel |= !event->attr.exclude_kernel ||
                       (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL);
    if (sees_kernel && !existing_describe_kernel(&existing) && !recorder->finished_paths.count)
        log_warning("the kernel hides its addresses, so its functions will have no names; use: "
                    "sudo sysctl kernel.kptr_restrict=0");
    if (existing.tracker->cgroup && !options->omits_existing_cgroups)
        existing_describe_cgroups(&existing);
}

/* The count is the last word of what an event outside a read group gives. */
static uint64_t read_losses(const struct recorder *recorder, const struct event_attr *attr, int fd)
{
    uint64_t words[5];
    if ((attr->read_format & (READ_FORMAT_LOST | PERF_FORMAT_GROUP)) != READ_FORMAT_LOST)
        return 0;
    long size = kernel_read(recorder->kernel, fd, words, sizeof words);
    return size >= (long)sizeof *words ? words[(size_t)size / sizeof *words - 1] : 0;
}

void preamble_describe_losses(struct recorder *recorder, struct buffer *out)
{
    size_t turn = 0;
    for (size_t i = 0; i < recorder->events.events.count; i++) {
        const struct open_event *opened = &recorder->events.events.items[i];
        const struct event *event = recorder->described->events.items[i];
        for (size_t j = 0; j < opened->descriptors.count; j++) {
            uint64_t *reported = vector_at_grown(&recorder->reported_losses, turn++);
            uint64_t lost = read_losses(recorder, &event->attr, opened->descriptors.items[j].fd);
            if (lost <= *reported)
                continue;
            struct record_stamp stamp = {event, {.id = event->ids.items[j]}};
            size_t start = encode_record_begin((struct encoder){out}, PERF_RECORD_LOST_SAMPLES, 0);
            encode_u64((struct encoder){out}, lost - *reported);
            encode_stamped_end((struct encoder){out}, start, &stamp);
            recorder->lost_samples += lost - *reported;
            *reported = lost;
        }
    }
}
