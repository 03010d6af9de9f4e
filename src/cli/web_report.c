#include "cli/web_report.h"

#include <inttypes.h>

#include "cli/code_options.h"
#include "output/html/page.h"
#include "output/quality.h"

enum { MOST_TRACE_SAMPLES = 500000, TRACE_STACK_DEPTH = 256 };

#define OPTIONS_OF struct web_report_options
const struct option_spec web_report_code_options[] = {
    OPT_GROUP(sources, source_options),
    OPT_GROUP(intel_syntax, syntax_options),
    {0},
};

struct web_report {
    struct session *session;
    struct session *second_session; /* a trace is read again, for its stacks */
    char *itrace;                   /* of that reading */
    struct filter *scope;           /* --branch-filter */
    struct stack_set *set;
    struct profile *profile;
    struct code_counts *counts;
    struct code_history code_history;
    struct listing_context context;
    struct listing_set listings;
};

static void web_report_release(struct web_report *report)
{
    listing_set_release(&report->listings);
    disassembler_freep(&report->context.disassembler);
    source_texts_freep(&report->context.source_texts);
    code_history_release(&report->code_history);
    code_counts_freep(&report->counts);
    profile_freep(&report->profile);
    stack_set_freep(&report->set);
    filter_freep(&report->scope);
    session_freep(&report->second_session);
    session_freep(&report->session);
    free(report->itrace);
}

/* One run feeds both. */
struct two_sinks {
    struct sink stacks, code;
};

static struct error *start_both(void *context, const event_list *events, struct sink_needs *needs)
{
    struct two_sinks *sinks = context;
    TRY(sinks->stacks.start(sinks->stacks.context, events, needs));
    return sinks->code.start(sinks->code.context, events, needs);
}

static void count_in_both(void *context, struct sink_worker *worker, const struct sample *sample)
{
    struct two_sinks *sinks = context;
    sinks->stacks.sample(sinks->stacks.context, worker, sample);
    if (!sample->is_filtered_out)
        sinks->code.sample(sinks->code.context, worker, sample);
}

static void note_record(void *context, struct sink_worker *worker, const struct record *record,
                        const struct task *task)
{
    struct two_sinks *sinks = context;
    sinks->stacks.record(sinks->stacks.context, worker, record, task);
}

static void count_flow(void *context, struct sink_worker *worker, const struct flow *flow)
{
    struct two_sinks *sinks = context;
    sinks->code.flow(sinks->code.context, worker, flow);
}

static uint64_t round_time(void *context, struct sink_worker *worker, uint64_t time)
{
    struct two_sinks *sinks = context;
    return sinks->code.round_time(sinks->code.context, worker, time);
}

static struct error *count(struct web_report *report)
{
    struct session *session = report->session;
    bool can_read_again = input_can_be_read_again(session->options.input);
    if (!can_read_again)
        session->options.default_itrace = STACK_SET_ITRACE;
    CLEANUP(code_counter_freep)
    struct code_counter *counter = code_counter_new(&(struct code_counter_options){
        .jobs = session->options.jobs,
        .locations = session->locations,
        .stacks_are_filtered = session->options.filter.branches != NULL,
        .keeps_history = true,
    });
    report->profile = stack_set_new_profile(report->set, session->options.jobs);
    struct two_sinks sinks = {stack_set_sink(report->profile), code_counter_sink(counter)};
    struct sink sink = {&sinks,        sinks.stacks.needs, start_both,
                        count_in_both, note_record,        can_read_again ? count_flow : NULL};
    sink.needs.branches = true;
    sink.round_time = round_time;
    TRY(session_run(session, &sink));
    report->counts = code_counter_merge(counter);
    report->code_history = code_history_of(counter, report->counts);
    return NULL;
}

/* Exact totals have no stacks or times, but they tell how densely the trace may be sampled. */
static struct error *sample_trace(struct web_report *report)
{
    uint64_t instructions = 0;
    VECTOR_FOR_EACH (column, &report->counts->columns)
        instructions += column->is_traced ? column->total.period : 0;
    /* An odd period is less likely to keep step with a loop. */
    uint64_t period = (instructions + MOST_TRACE_SAMPLES - 1) / MOST_TRACE_SAMPLES | 1;
    struct session_options options = report->session->options;
    options.default_itrace = report->itrace =
        text_format("i%" PRIu64 "ig%d", period, TRACE_STACK_DEPTH);
    TRY(session_open(&options, &report->second_session));
    profile_free(report->profile);
    report->profile = stack_set_new_profile(report->set, options.jobs);
    struct sink sink = stack_set_sink(report->profile);
    return session_run(report->second_session, &sink);
}

/* Without a disassembler the page still has all its other views. */
static void make_listings(struct web_report *report, bool intel_syntax)
{
    unsigned jobs = report->session->options.jobs;
    report->context.counts = report->counts;
    report->context.wants_lines = true;
    CLEANUP(error_freep)
    struct error *problem = disassembler_new(&(struct disassembler_options){jobs, intel_syntax},
                                             &report->context.disassembler);
    if (problem)
        vector_push(&report->listings.problems, text_copy(problem->message));
    else
        listing_set_fill(&report->listings, &report->context, report->scope, jobs);
}

struct error *web_report_write(const struct invocation *invocation,
                               const struct session_options *reading,
                               const struct web_report_options *options)
{
    CLEANUP(web_report_release) struct web_report report = {0};
    TRY(source_texts_new(&options->sources, &report.context.source_texts));
    TRY(filter_new(&(struct filter_options){.branches = reading->filter.branches}, &report.scope));
    TRY(command_open_session(invocation, reading, &report.session));
    report.set = stack_set_new(
        &(struct stack_set_options){STACK_BY_FUNCTION, !options->no_inline, .history = true});
    TRY(count(&report));
    if (report.counts->is_exact)
        TRY(sample_trace(&report));
    struct session *session = report.second_session ?: report.session;
    stack_set_add(report.set, session, report.profile);
    stack_set_finish(report.set);
    quality_explain(session, report.profile->quality);
    if (!report.set->weights.count)
        return error_new("%s: has no samples, or the filters leave none; record for longer, or at "
                         "a higher frequency (-F)",
                         session->recording->name);

    make_listings(&report, options->intel_syntax);
    CLEANUP(branch_sites_freep)
    struct branch_sites *branches = branch_sites_new(
        report.counts, &(struct branch_sites_options){report.scope, .jobs = session->options.jobs});
    CLEANUP(quality_release)
    struct quality quality = quality_assess(session, report.profile->quality);
    return report_page_write(&(struct report_page){session, report.set, &report.listings,
                                                   report.context.source_texts, report.counts,
                                                   &report.code_history, branches, &quality},
                             options->path);
}
