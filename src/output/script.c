#include "output/script.h"

#include "base/log.h"
#include "base/number.h"
#include "output/quality.h"
#include "output/script/writer.h"
#include "output/standard_output.h"
#include "profile/quality_tally.h"

/* A line with one of these depends on the lines before it. */
#define SEQUENTIAL_FIELDS (FIELD_DATA_SOURCE | FIELD_CGROUP | FIELD_CALL_INDENT | FIELD_SOURCE_CODE)
#define DISASSEMBLY_FIELDS (FIELD_DISASSEMBLY | FIELD_BLOCK_DISASSEMBLY)

static struct error *find_switch_event(const event_list *events, const char *option,
                                       const char *name, const struct event **found)
{
    if (!name)
        return NULL;
    VECTOR_FOR_EACH (event, events)
        if (!*found && text_equal((*event)->name, name))
            *found = *event;
    return *found ? NULL
                  : error_new("%s: there is no event '%s'; perch evlist lists them", option, name);
}

static struct error *read_wall_clock(struct script *script)
{
    struct cursor feature = recording_feature(script->session->recording, FEATURE_CLOCK_DATA);
    script->head_style.clock = wall_clock_read(&feature);
    return feature.failed ? error_new("the field tod needs the time of day; record with -k mono")
                          : NULL;
}

/* Opens what the fields in use read from. */
static struct error *open_sources(struct script *script)
{
    const struct recording *recording = script->session->recording;
    struct span tracing_data = recording->features[FEATURE_TRACING_DATA];
    field_set fields = script->used_fields;
    if (fields & FIELD_TIME_OF_DAY)
        TRY(read_wall_clock(script));
    if (fields & FIELD_TRACE && !tracing_data.size)
        log_warning("%s lacks the formats of its tracepoints, so their data is not shown",
                    recording->name);
    else if (fields & FIELD_TRACE)
        TRY(tracepoints_open(tracing_data, &script->tracepoints));
    if (fields & FIELD_SOURCE_CODE)
        TRY(source_texts_new(&script->options->sources, &script->source_texts));

    /* Only on x86 does it take a disassembler to tell how long an instruction is. */
    if (fields & DISASSEMBLY_FIELDS ||
        (fields & (INSTRUCTION_FIELDS | BLOCK_FIELDS) && recording->machine.arch == ARCH_X86)) {
        struct disassembler_options options = {script->session->options.jobs,
                                               script->options->uses_intel_syntax};
        TRY(disassembler_new(&options, &script->disassembler));
    }
    return NULL;
}

static void add_needs(const struct event_plan *plan, struct sink_needs *needs)
{
    field_set fields = plan->fields;
    bool shows_calls = fields & FIELD_CALL_INDENT;
    needs->frames |= plan->has_frames;
    needs->location |= (fields & FIELD_IP && fields & PLACE_FIELDS && !plan->has_frames) ||
                       fields & (INSTRUCTION_FIELDS | FIELD_SOURCE_CODE) || shows_calls;
    needs->addr_location |= plan->names_addr || shows_calls;
    needs->instruction_details |= shows_calls;
    needs->branches |= branch_fields_need_locations(fields);
}

static bool is_sequential(const struct script *script)
{
    const struct script_options *options = script->options;
    /* A Thumb instruction takes its condition from the IT instruction before it. */
    bool may_show_thumb = script->used_fields & DISASSEMBLY_FIELDS &&
                          script->session->recording->machine.arch == ARCH_ARM;
    return script->used_fields & SEQUENTIAL_FIELDS || may_show_thumb || options->is_time_relative ||
           options->is_time_delta || options->on_event || options->off_event ||
           options->graph_functions;
}

static struct error *prepare(struct script *script, const event_list *events,
                             struct sink_needs *needs)
{
    const struct script_options *options = script->options;
    TRY(field_request_settle(&options->fields, script->session->recording,
                             !options->hides_call_chains, script->fields));
    TRY(find_switch_event(events, "--switch-on", options->on_event, &script->on_event));
    TRY(find_switch_event(events, "--switch-off", options->off_event, &script->off_event));
    VECTOR_FOR_EACH (event, events) {
        struct event_plan plan = event_plan_outline(script, *event);
        script->used_fields |= plan.fields;
        if (event_is_dummy(*event))
            continue;
        add_needs(&plan, needs);
        script->head_style.event_width =
            MAX(script->head_style.event_width, (int)strlen((*event)->name));
    }
    if (options->graph_functions)
        needs->location = needs->addr_location = needs->instruction_details = true;
    needs->one_worker = is_sequential(script);
    return open_sources(script);
}

static struct error *start(void *context, const event_list *events, struct sink_needs *needs)
{
    struct script *script = context;
    return error_prefix(prepare(script, events, needs), "%s", script->session->recording->name);
}

static struct line_writer *writer_of(struct script *script, struct sink_worker *worker)
{
    struct line_writer *writer = &script->writers[worker->number];
    writer->worker = worker;
    writer->out = &worker->output;
    return writer;
}

static void take_sample(void *context, struct sink_worker *worker, const struct sample *sample)
{
    struct script *script = context;
    quality_tally_sample(script->quality, worker->number, sample);
    write_sample(writer_of(script, worker), sample);
}

static void take_record(void *context, struct sink_worker *worker, const struct record *record,
                        const struct task *task)
{
    write_record(writer_of(context, worker), record, task);
}

static void script_release(struct script *script)
{
    for (unsigned i = 0; i < script->session->options.jobs; i++)
        line_writer_release(&script->writers[i]);
    free(script->writers);
    text_list_release(&script->place_style.last_frames);
    text_list_release(&script->graph_functions);
    tracepoints_freep(&script->tracepoints);
    disassembler_freep(&script->disassembler);
    source_texts_freep(&script->source_texts);
    quality_tally_free(script->quality);
}

struct error *script_print(struct session *session, const struct script_options *options)
{
    unsigned jobs = session->options.jobs;
    CLEANUP(script_release)
    struct script script = {
        .session = session,
        .options = options,
        .head_style = {options->is_compact, options->shows_nanoseconds},
        .place_style = {session->locations, !options->hides_inlines, options->shows_full_paths},
        .quality = quality_tally_new(jobs),
        .writers = NEW_ARRAY(struct line_writer, jobs),
    };
    for (unsigned i = 0; i < jobs; i++) {
        script.writers[i].script = &script;
        script.writers[i].history.is_switched_off = options->on_event;
    }
    if (options->last_frames)
        text_split(&script.place_style.last_frames, options->last_frames, ",");
    if (options->graph_functions)
        text_split(&script.graph_functions, options->graph_functions, ",");
    struct sink sink = {
        .context = &script,
        /* Rounds mark places in the file, which mean nothing once records are sorted. */
        .needs = {.order = true, .file_order = options->shows.rounds},
        .start = start,
        .sample = take_sample,
        .record = take_record,
        .write = write_standard_output,
    };
    widen_standard_output();
    TRY(session_run(session, &sink));
    quality_explain(session, script.quality);
    return NULL;
}
