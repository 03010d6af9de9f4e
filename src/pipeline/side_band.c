#include "pipeline/side_band.h"

#include <sys/mman.h>

#include "pipeline/session_private.h"

static void apply_mmap(struct session *session, const struct record *record, struct moment when)
{
    struct mmap_record mmap;
    enum cpu_mode cpu_mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (!record_parse_mmap(record, &mmap) || cpu_mode == CPU_MODE_GUEST_KERNEL ||
        cpu_mode == CPU_MODE_GUEST_USER)
        return;
    if (cpu_mode == CPU_MODE_KERNEL) {
        timeline_map_kernel(session->timeline, when,
                            object_store_map(session->objects, &mmap, cpu_mode, NULL));
        return;
    }
    if (object_store_would_hide_jit_code(session->objects, &mmap))
        return;
    struct thread_id thread = {mmap.pid, mmap.tid};
    struct object *program = timeline_program(session->timeline, mmap.pid);
    struct mapping mapping = object_store_map(session->objects, &mmap, cpu_mode, program);
    if (object_kind(mapping.object) == OBJECT_JITDUMP) {
        jit_schedule_add(&session->internal->jit_code, mapping.object, thread, when);
        return;
    }
    bool is_executable_file =
        mmap.protection & PROT_EXEC && object_kind(mapping.object) == OBJECT_FILE;
    timeline_map(session->timeline, when, thread, mapping, is_executable_file);
}

static void apply_comm(struct timeline *timeline, const struct record *record, struct moment when)
{
    struct comm_record comm;
    if (!record_parse_comm(record, &comm))
        return;
    struct thread_id thread = {comm.pid, comm.tid};
    if (comm.is_exec)
        timeline_exec(timeline, when, thread);
    timeline_rename(timeline, when, thread, comm.comm);
}

static void apply_fork(struct timeline *timeline, const struct record *record, struct moment when)
{
    struct fork_record fork;
    if (record_parse_fork(record, &fork))
        timeline_fork(timeline, when, (struct thread_id){fork.pid, fork.tid},
                      (struct thread_id){fork.parent_pid, fork.parent_tid},
                      !(record->misc & PERF_RECORD_MISC_FORK_EXEC));
}

static void apply_ksymbol(struct session *session, const struct record *record, struct moment when)
{
    struct ksymbol_record ksymbol;
    if (!record_parse_ksymbol(record, &ksymbol))
        return;
    struct mapping mapping = {ksymbol.address, ksymbol.address + ksymbol.length};
    if (!(ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
        mapping = object_store_map_ksymbol(session->objects, &ksymbol);
    timeline_map_kernel(session->timeline, when, mapping);
}

static void apply(struct session *session, const struct noted_record *noted)
{
    jit_schedule_apply(&session->internal->jit_code, session->timeline, noted->when);
    struct record record = record_at(noted->at, session->recording->swap);
    switch (record.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        apply_mmap(session, &record, noted->when);
        break;
    case PERF_RECORD_COMM:
        apply_comm(session->timeline, &record, noted->when);
        break;
    case PERF_RECORD_FORK:
        apply_fork(session->timeline, &record, noted->when);
        break;
    case PERF_RECORD_KSYMBOL:
        apply_ksymbol(session, &record, noted->when);
        break;
    default:
        break;
    }
}

static int compare_moments(const void *a, const void *b)
{
    struct moment first = ((const struct noted_record *)a)->when;
    struct moment second = ((const struct noted_record *)b)->when;
    return moment_is_before(second, first) - moment_is_before(first, second);
}

void side_band_apply(struct session *session, noted_records *pending, uint64_t limit)
{
    vector_sort(pending, compare_moments);
    size_t kept = 0;
    VECTOR_FOR_EACH (noted, pending) {
        if (noted->when.time <= limit)
            apply(session, noted);
        else
            pending->items[kept++] = *noted;
    }
    pending->count = kept;
    jit_schedule_apply(&session->internal->jit_code, session->timeline,
                       (struct moment){limit, UINT64_MAX});
}
