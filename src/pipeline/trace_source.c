#include "pipeline/trace_source.h"

#include "base/log.h"
#include "base/number.h"
#include "hwtrace/dump.h"
#include "hwtrace/input/cs_etm.h"
#include "hwtrace/input/snapshot.h"
#include "hwtrace/timestamps.h"
#include "pipeline/session_private.h"
#include "pipeline/trace_run.h"
#include "pipeline/trace_world.h"

/* The types of AUXTRACE_INFO. */
enum { TRACE_INTEL_PT = 1, TRACE_INTEL_BTS, TRACE_CORESIGHT, TRACE_ARM_SPE, TRACE_S390 };

struct trace_source {
    bool has_info;
    uint32_t type, pmu_type;
    struct cursor info;
    cs_etm_records records;
    uint64_t earliest_time;
    struct session_world session_world;
    struct snapshot *snapshot; /* in place of all the above */

    struct trace_input input;
    struct trace_world world;
    struct trace_job job;
    bool decodes, is_undecodable;
    struct trace_problems problems;
};

struct trace_source *trace_source_new(void)
{
    struct trace_source *source = NEW(struct trace_source);
    source->earliest_time = NO_TIME;
    return source;
}

void trace_source_free(struct trace_source *source)
{
    if (source->snapshot)
        snapshot_release(source->snapshot);
    free(source->snapshot);
    vector_release(&source->records);
    session_world_release(&source->session_world);
    trace_input_release(&source->input);
    trace_problems_release(&source->problems);
    free(source);
}
DEFINE_CLEANUP(trace_source)

struct error *trace_source_open_snapshot(const char *path, struct recording **recording,
                                         struct trace_source **source)
{
    /* A snapshot has no records, so its recording is a pipe with one dummy event and no more. */
    static const struct {
        uint64_t magic, header_size;
        struct perf_event_header record;
        struct event_attr attr;
    } empty = {0x32454c4946524550,
               16,
               {RECORD_ATTR, 0, RECORD_HEADER_SIZE + sizeof empty.attr},
               {PERF_TYPE_SOFTWARE, sizeof empty.attr, PERF_COUNT_SW_DUMMY}};
    *recording = NULL;
    *source = NULL;
    if (!snapshot_is_at(path))
        return NULL;
    CLEANUP(trace_source_freep) struct trace_source *opened = trace_source_new();
    opened->snapshot = NEW(struct snapshot);
    opened->problems.owners_are_dumps = true;
    TRY(snapshot_read(opened->snapshot, path, &opened->input));
    TRY(recording_open_memory((struct span){(const uint8_t *)&empty, sizeof empty}, path,
                              recording));
    (*recording)->arch_name = "aarch64";
    (*recording)->machine = machine_from_name((*recording)->arch_name, false);
    *source = TAKE(opened);
    return NULL;
}

struct error *trace_source_note_record(struct trace_source *source, const struct record *record,
                                       struct moment when)
{
    if (when.time)
        source->earliest_time = MIN(source->earliest_time, when.time);
    if (record->type == RECORD_AUXTRACE_INFO && !source->has_info) {
        source->has_info = true;
        source->info = record_body(record);
        source->type = cursor_u32(&source->info);
        cursor_skip(&source->info, sizeof(uint32_t));
    }
    if (cs_etm_wants_record(record->type))
        vector_push(&source->records, (struct cs_etm_record){*record, when});
    session_world_note_record(&source->session_world, record, when);
    return NULL;
}

static struct error *read_input(struct trace_source *source, struct session *session)
{
    if (source->snapshot) {
        source->world = snapshot_world(source->snapshot);
        return NULL;
    }
    source->world = session_world_open(&source->session_world, session);
    TRY(cs_etm_read_units(source->info, &source->input, &source->pmu_type));
    return cs_etm_read_trace(&source->records, session->recording, &source->input);
}

static void choose_times(struct trace_source *source)
{
    struct itrace *itrace = &source->job.recipe.itrace;
    const struct trace_input *input = &source->input;
    enum timestamp_use *use = &source->job.decoding.timestamp_use;
    if (itrace->ignores_timestamps || !timestamps_are_present(input))
        *use = TIMESTAMPS_IGNORED;
    else if (source->snapshot)
        *use = TIMESTAMPS_SHOWN;
    else if (timestamps_are_comparable(input, &source->world, source->earliest_time))
        *use = TIMESTAMPS_TRUSTED;
    else
        *use = itrace->trusts_timestamps ? TIMESTAMPS_SHOWN : TIMESTAMPS_IGNORED;
    source->job.recipe.has_times = !itrace->ignores_timestamps &&
                                   (*use != TIMESTAMPS_IGNORED || source->earliest_time != NO_TIME);
    if (itrace->period_is_time && *use == TIMESTAMPS_IGNORED) {
        log_warning("--itrace: the trace has no usable timestamps, so each nanosecond of the "
                    "period is taken as one instruction");
        itrace->period_is_time = false;
    }
}

/* The event that made the trace, or else any. */
static const struct event *find_trace_event(const struct trace_source *source,
                                            const struct recording *recording)
{
    VECTOR_FOR_EACH (event, &recording->events)
        if ((*event)->attr.type == source->pmu_type)
            return *event;
    return *recording->events.items;
}

static struct event *add_event(struct trace_source *source, struct recording *recording,
                               uint64_t config, uint64_t period, uint64_t fields)
{
    const struct event *traced = find_trace_event(source, recording);
    const uint64_t identifiers = PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_STREAM_ID;
    struct event_attr attr = {
        .type = PERF_TYPE_HARDWARE,
        .size = PERF_ATTR_SIZE_VER5,
        .config = config,
        .sample_period = period,
        .sample_type = fields | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CPU |
                       PERF_SAMPLE_PERIOD | (source->job.recipe.has_times ? PERF_SAMPLE_TIME : 0) |
                       (traced->attr.sample_type & identifiers),
        .exclude_user = traced->attr.exclude_user,
        .exclude_kernel = traced->attr.exclude_kernel,
        .exclude_hv = traced->attr.exclude_hv,
        .exclude_host = traced->attr.exclude_host,
        .exclude_guest = traced->attr.exclude_guest,
        .sample_id_all = traced->attr.sample_id_all,
        .branch_sample_type = fields & PERF_SAMPLE_BRANCH_STACK
                                  ? PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_TYPE_SAVE
                                  : 0,
    };
    uint64_t id = (traced->ids.count ? *traced->ids.items : 0) + SYNTHESIZED_ID_OFFSET;
    while (!id || event_id_map_find(&recording->ids, id))
        id++;
    struct event *event = recording_add_event(recording, &attr, NULL);
    event->is_synthesized = true;
    vector_push(&event->ids, id);
    event_id_map_insert(&recording->ids, id, NULL)->value = (struct event_id){event, -1, -1, -1};
    return event;
}

static void add_events(struct trace_source *source, struct recording *recording)
{
    struct sample_recipe *recipe = &source->job.recipe;
    const struct itrace *itrace = &recipe->itrace;
    uint64_t stacks = (itrace->callchain_size ? PERF_SAMPLE_CALLCHAIN : 0) |
                      (itrace->branch_stack_size ? PERF_SAMPLE_BRANCH_STACK : 0);
    if (itrace->branch_kinds)
        recipe->branch_event = add_event(source, recording, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 1,
                                         PERF_SAMPLE_ADDR | (itrace->period ? 0 : stacks));
    if (itrace->period)
        recipe->instruction_event =
            add_event(source, recording, PERF_COUNT_HW_INSTRUCTIONS, itrace->period, stacks);
}

struct error *trace_source_prepare(struct trace_source *source, struct session *session,
                                   const struct sink *sink)
{
    const struct session_options *options = &session->options;
    if (!source->snapshot && source->type != TRACE_CORESIGHT) {
        source->is_undecodable = source->has_info && !options->no_itrace;
        return NULL;
    }
    struct error *error = read_input(source, session);
    if (options->no_itrace || !(sink->sample || sink->flow) || !session->recording->events.count) {
        error_free(error);
        return NULL;
    }
    for (size_t at = 0; at < source->input.units.count && !error; at++)
        error = trace_unit_check(&source->input.units.items[at]);
    TRY(error_prefix(error, "%s", session->recording->name));

    struct trace_job *job = &source->job;
    TRY(itrace_parse(options->itrace ?: options->default_itrace ?: "i1i", &job->recipe.itrace));
    job->makes_flows = sink->flow && !options->itrace;
    job->decoding = (struct decoding_options){&source->input, &source->world, .jobs = options->jobs,
                                              .slice_size = USUAL_SLICE_SIZE};
    choose_times(source);
    add_events(source, session->recording);
    source->problems.absent_bytes = source->input.absent_bytes;
    source->decodes = true;
    return NULL;
}

struct error *trace_source_run(struct trace_source *source, struct delivery *delivery)
{
    if (source->decodes)
        trace_run(&source->job, delivery, &source->problems);
    return NULL;
}

void trace_source_explain_problems(const struct trace_source *source)
{
    static const char *const names[] = {[TRACE_INTEL_PT] = "Intel PT",
                                        [TRACE_INTEL_BTS] = "Intel BTS",
                                        [TRACE_ARM_SPE] = "Arm SPE",
                                        [TRACE_S390] = "s390 sampling"};
    if (source->is_undecodable)
        log_warning("the recording's %s trace is left out, because perch decodes only CoreSight; "
                    "`perf inject --itrace` can turn it into samples",
                    (source->type < ARRAY_COUNT(names) ? names[source->type] : NULL) ?: "hardware");
    trace_problems_explain(&source->problems);
}

void session_dump_trace(const struct session *session, const struct record *record,
                        struct buffer *text)
{
    const struct trace_input *input = &session->internal->trace->input;
    const struct trace_fragment *fragments = input->fragments.items;
    if (record->type != RECORD_AUXTRACE)
        return;
    for (size_t at = PARTITION_POINT(index, input->fragments.count,
                                     fragments[index].position < record->position);
         at < input->fragments.count && fragments[at].position == record->position; at++)
        trace_fragment_dump(input, &fragments[at], text);
}

bool session_is_snapshot(const struct session *session)
{
    return session->internal->trace->snapshot;
}
