/* The lines for records other than samples. */
#include <inttypes.h>

#include "output/record_text.h"
#include "output/script/writer.h"
#include "pipeline/resolver.h"

static bool is_shown(const struct shown_records *shows, uint32_t type)
{
    switch (type) {
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return shows->tasks;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return shows->mappings;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return shows->switches;
    case PERF_RECORD_NAMESPACES:
        return shows->namespaces;
    case PERF_RECORD_CGROUP:
        return shows->cgroups;
    case PERF_RECORD_LOST:
        return shows->losses;
    case RECORD_FINISHED_ROUND:
        return shows->rounds;
    case PERF_RECORD_KSYMBOL:
        return shows->bpf || shows->text_pokes;
    case PERF_RECORD_BPF_EVENT:
    case RECORD_BPF_METADATA:
        return shows->bpf;
    case PERF_RECORD_TEXT_POKE:
        return shows->text_pokes;
    default:
        return false;
    }
}

/* The thread that a record is about, which need not be the one that made it. */
static struct thread_id subject_of(const struct record *record)
{
    struct cursor body = record_body(record);
    int32_t pid = (int32_t)cursor_u32(&body);
    switch (record->type) {
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        cursor_skip(&body, sizeof(uint32_t)); /* the parent's pid */
        return (struct thread_id){pid, (int32_t)cursor_u32(&body)};
    case PERF_RECORD_COMM:
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_NAMESPACES:
        return (struct thread_id){pid, (int32_t)cursor_u32(&body)};
    default:
        return (struct thread_id){record->origin.pid, record->origin.tid};
    }
}

static void write_record_head(struct line_writer *writer, const struct record *record,
                              const struct task *task)
{
    const struct event_plan *plan = line_writer_plan(writer, record->event);
    struct thread_id subject = subject_of(record);
    struct origin origin = record->origin;
    if (!record->event->attr.sample_id_all)
        origin = (struct origin){subject.pid, subject.tid};
    uint64_t time = time_or_zero(origin.time);
    if (!task || task->tid != subject.tid)
        task = resolver_task(writer->worker->resolver, subject, writer->worker->record_moment);
    struct line_head head = {
        .fields = plan->fields & ~(FIELD_PERIOD | FIELD_EVENT),
        .comm = task->comm,
        .pads_comm = !plan->has_frames,
        .misc = record->misc,
        .record_type = record->type,
        .pid = origin.pid,
        .tid = origin.tid,
        .cpu = origin.cpu,
        .time = time,
        .shown_time = line_writer_shown_time(writer, time),
    };
    line_head_text(writer->out, &writer->script->head_style, &head);
}

static void note_cgroup(struct line_writer *writer, const struct record *record)
{
    struct cursor body = record_body(record);
    uint64_t id = cursor_u64(&body);
    const char *path = cursor_text(&body);
    path = text_printable(&writer->arena, arena_string(&writer->arena, path));
    cgroup_paths_insert(&writer->history.cgroups, id, NULL)->value = path;
}

static void write_deferred_chain(struct line_writer *writer, const struct record *record,
                                 const struct task *task)
{
    const struct event_plan *plan = line_writer_plan(writer, record->event);
    struct cursor body = record_body(record);
    write_record_head(writer, record, task);
    buffer_format(writer->out, "DEFERRED CALLCHAIN [cookie: %" PRIx64 "]", cursor_u64(&body));
    if (plan->has_frames) {
        AUTO_VECTOR VECTOR(uint64_t) chain = {0};
        vector_push(&chain, PERF_CONTEXT_USER);
        for (uint64_t left = cursor_u64(&body); left && cursor_remaining(&body); left--)
            vector_push(&chain, cursor_u64(&body));
        struct sample sample = {.event = record->event,
                                .task = task,
                                .cpu_mode = CPU_MODE_USER,
                                .callchain = {chain.items, chain.count}};
        resolver_resolve_callchain(writer->worker->resolver, &sample);
        write_frames(writer, plan, &sample);
    }
    buffer_char(writer->out, '\n');
}

void write_record(struct line_writer *writer, const struct record *record, const struct task *task)
{
    const struct script *script = writer->script;
    if (record->type == PERF_RECORD_CGROUP && script->used_fields & FIELD_CGROUP)
        note_cgroup(writer, record);
    if (record->type == RECORD_AUXTRACE_ERROR) {
        record_details_text(writer->out, record);
    } else if (record->type == RECORD_CALLCHAIN_DEFERRED) {
        if (script->session->options.keep_deferred_apart && record->event && task)
            write_deferred_chain(writer, record, task);
    } else if (is_shown(&script->options->shows, record->type)) {
        if (record->event)
            write_record_head(writer, record, task);
        record_text(writer->out, record);
    }
}
