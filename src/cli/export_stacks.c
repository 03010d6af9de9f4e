/* The formats of `perch export` that viewers read. */
#include "cli/export_format.h"
#include "cli/stack_input.h"
#include "output/export/traced_calls.h"
#include "output/quality.h"

static struct session_options options_for(const struct export_values *values, const char *input)
{
    struct session_options options = values->session;
    options.input = input;
    return options;
}

struct stack_format {
    stack_writer *write;
    struct stack_set_options options;
    bool has_all_events;
};

static struct error *export_stacks(const struct invocation *invocation,
                                   const struct export_values *values, struct stack_format format,
                                   struct export_stream *out)
{
    format.options.inlines = !values->no_inline;
    /* An address's line may be in an inlined function, so it is wrong without them. */
    format.options.source_lines &= !values->no_inline;
    CLEANUP(stack_set_freep) struct stack_set *set = stack_set_new(&format.options);
    VECTOR_FOR_EACH (input, &values->inputs)
        TRY(stack_input_add(set, invocation, options_for(values, *input)));
    stack_set_finish(set);
    uint32_t event = 0;
    if (values->event || !format.has_all_events || !set->events.count)
        TRY(stack_input_find_event(set, values->event, &event));
    format.write(out, set, event);
    return NULL;
}

struct error *export_folded(const struct invocation *invocation, const struct export_values *values,
                            struct export_stream *out)
{
    return export_stacks(invocation, values, (struct stack_format){folded_write}, out);
}

struct error *export_svg(const struct invocation *invocation, const struct export_values *values,
                         struct export_stream *out)
{
    return export_stacks(invocation, values, (struct stack_format){svg_write}, out);
}

struct error *export_pprof(const struct invocation *invocation, const struct export_values *values,
                           struct export_stream *out)
{
    struct stack_format format = {pprof_write, {STACK_BY_ADDRESS, .source_lines = true}, true};
    return export_stacks(invocation, values, format, out);
}

struct error *export_firefox(const struct invocation *invocation,
                             const struct export_values *values, struct export_stream *out)
{
    struct stack_format format = {firefox_write,
                                  {STACK_BY_ADDRESS, .source_lines = true, .history = true}};
    return export_stacks(invocation, values, format, out);
}

struct error *export_speedscope(const struct invocation *invocation,
                                const struct export_values *values, struct export_stream *out)
{
    struct stack_format format = {speedscope_write, {.source_lines = true, .history = true}};
    return export_stacks(invocation, values, format, out);
}

/* Whether a recording has a trace is known only once its run starts, so one sink serves both. */
struct timeline_run {
    struct perfetto *trace;
    const struct session *session;
    struct sink sampled;
    const struct event *branch_event;
    struct traced_calls *calls;
};

static struct error *start_timeline(void *context, const event_list *events,
                                    struct sink_needs *needs)
{
    struct timeline_run *run = context;
    run->branch_event = traced_calls_event(events);
    if (!run->branch_event)
        return run->sampled.start(run->sampled.context, events, needs);
    run->calls = traced_calls_new(run->trace, run->session->locations);
    *needs = traced_calls_needs();
    return NULL;
}

static void take_sample(void *context, struct sink_worker *worker, const struct sample *sample)
{
    struct timeline_run *run = context;
    if (!run->calls)
        run->sampled.sample(run->sampled.context, worker, sample);
    else if (sample->event == run->branch_event)
        traced_calls_take(run->calls, sample);
}

static void take_record(void *context, struct sink_worker *worker, const struct record *record,
                        const struct task *task)
{
    struct timeline_run *run = context;
    run->sampled.record(run->sampled.context, worker, record, task);
}

static struct error *add_timeline(const struct export_values *values, struct session *session,
                                  struct perfetto *trace)
{
    CLEANUP(stack_set_freep)
    struct stack_set *set =
        stack_set_new(&(struct stack_set_options){.inlines = !values->no_inline, .history = true});
    CLEANUP(profile_freep)
    struct profile *profile = stack_set_new_profile(set, session->options.jobs);
    struct timeline_run run = {trace, session, stack_set_sink(profile)};
    struct error *error = session_run(
        session, &(struct sink){&run, run.sampled.needs, start_timeline, take_sample, take_record});
    if (run.calls) {
        traced_calls_finish(run.calls);
        session_explain_problems(session);
    }
    if (error || run.branch_event)
        return error;
    stack_set_add(set, session, profile);
    stack_set_finish(set);
    uint32_t event;
    TRY(stack_input_find_event(set, values->event, &event));
    perfetto_add_samples(trace, set, event);
    quality_explain(session, profile->quality);
    return NULL;
}

struct error *export_perfetto(const struct invocation *invocation,
                              const struct export_values *values, struct export_stream *out)
{
    CLEANUP(perfetto_release) struct perfetto trace;
    perfetto_start(&trace, out);
    for (; trace.input < values->inputs.count; trace.input++) {
        struct session_options options = options_for(values, values->inputs.items[trace.input]);
        options.default_itrace = TRACED_CALLS_ITRACE;
        CLEANUP(session_freep) struct session *session = NULL;
        TRY(command_open_session(invocation, &options, &session));
        TRY(add_timeline(values, session, &trace));
    }
    return NULL;
}
