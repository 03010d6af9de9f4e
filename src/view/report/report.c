#include "view/report/report.h"

#include <regex.h>

#include "pipeline/resolver.h"
#include "tracepoint/tracepoint.h"
#include "view/report/steps.h"

#define DEFAULT_PARENT_PATTERN "^sys_|^do_page_fault"

struct pattern {
    regex_t regex;
    bool is_compiled;
};

static struct error *pattern_compile(struct pattern *pattern, const char *text, const char *option)
{
    int code = text ? regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB) : 0;
    pattern->is_compiled = text && !code;
    if (!code)
        return NULL;
    char reason[128];
    regerror(code, &pattern->regex, reason, sizeof reason);
    return error_new("%s: '%s' is not a regular expression: %s", option, text, reason);
}

static void pattern_release(struct pattern *pattern)
{
    if (pattern->is_compiled)
        regfree(&pattern->regex);
}

static bool pattern_matches(const void *pattern, const struct function *function)
{
    return function->name &&
           regexec(&((const struct pattern *)pattern)->regex, function->name, 0, NULL, 0) == 0;
}

struct report *report_new(struct session *session, const struct report_options *options)
{
    struct report *report = NEW(struct report);
    report->session = session;
    report->options = *options;
    report->profile = profile_new(&(struct profile_options){0}, session->options.jobs);
    return report;
}

static void forget_tables(struct report *report)
{
    VECTOR_FOR_EACH (table, &report->tables) {
        report_table_release(*table);
        free(*table);
    }
    vector_release(&report->tables);
    vector_release(&report->places);
    vector_release(&report->is_parent);
    arena_release(&report->arena);
}

static void forget_names(struct report *report)
{
    call_labels_release(&report->labels);
    if (report->names)
        names_free(TAKE(report->names));
}

void report_free(struct report *report)
{
    forget_tables(report);
    forget_names(report);
    profile_free(report->profile);
    if (report->tracepoints)
        tracepoints_free(report->tracepoints);
    if (report->resolver)
        resolver_free(report->resolver);
    free(report);
}

static bool has_branch_history(const struct report_options *options)
{
    return options->branch_history || options->call_graph.with_branches;
}

static bool event_has_stacks(const struct event *event)
{
    return event->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER) ||
           event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

static struct error *choose_mode(struct report *report, const event_list *events)
{
    const struct report_options *options = &report->options;
    const struct recording *recording = report->session->recording;
    uint64_t sample_type = 0;
    bool are_branches_wanted = false, has_traced_branches = false;
    VECTOR_FOR_EACH (event, events) {
        const struct event_attr *attr = &(*event)->attr;
        sample_type |= attr->sample_type;
        has_traced_branches |=
            (*event)->is_synthesized && attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
        report->has_stacks |= event_has_stacks(*event);
        are_branches_wanted |= attr_has_recent_branches(attr) &&
                               ((*event)->is_synthesized || recording->is_pipe_format ||
                                recording->features[FEATURE_BRANCH_STACK].data);
    }
    bool history = has_branch_history(options);
    bool needs_branches = history || options->branch_stack == PREFER_YES || options->total_cycles;
    bool needs_stacks =
        history || options->total_cycles || (needs_branches && !has_traced_branches);
    if (needs_stacks && !(sample_type & PERF_SAMPLE_BRANCH_STACK))
        return error_new("%s: has no branch stacks; record with -b, or decode a trace with "
                         "--itrace=i1000il",
                         recording->name);
    if (options->memory_mode && !(sample_type & PERF_SAMPLE_DATA_SRC))
        return error_new("%s: has no memory accesses; record with -d -W", recording->name);
    if (options->memory_mode && needs_branches)
        return error_new("--mem-mode shows no branches; leave out the options about them");
    if (options->memory_mode)
        report->mode = REPORT_MEMORY;
    else if (options->total_cycles)
        report->mode = REPORT_BLOCKS;
    else if (!history && (needs_branches || (are_branches_wanted && !options->branch_stack)))
        report->mode = REPORT_BRANCHES;
    return NULL;
}

static void settle_options(struct report *report)
{
    const struct report_options *options = &report->options;
    bool stacks =
        report->has_stacks && (report->mode == REPORT_SAMPLES || report->mode == REPORT_MEMORY);
    report->has_children = stacks && !options->no_children && report->mode == REPORT_SAMPLES &&
                           !options->branch_history;
    report->has_call_graphs =
        (stacks || has_branch_history(options)) && options->call_graph.style != CALL_GRAPH_HIDDEN;
    report->call_order = options->call_graph.order ? options->call_graph.order
                         : report->has_children    ? CALL_ORDER_CALLER
                                                   : CALL_ORDER_CALLEE;
}

static unsigned fields_wanted(const struct report *report, const struct report_layout *layout)
{
    const struct report_options *options = &report->options;
    bool stacks = report->has_children || report->has_call_graphs || options->ignore_callees ||
                  options->excludes_other || has_branch_history(options);
    return layout->fields | (stacks ? PROFILE_STACK : 0);
}

static struct error *start(void *context, const event_list *events, struct sink_needs *needs)
{
    struct report *report = context;
    const struct report_options *options = &report->options;
    TRY(choose_mode(report, events));
    settle_options(report);
    struct profile_options *counting = &report->profile->options;
    *counting = (struct profile_options){
        .unit = report->mode == REPORT_BRANCHES ? PROFILE_BRANCHES
                : report->mode == REPORT_BLOCKS ? PROFILE_BLOCKS
                : report->mode == REPORT_MEMORY ? PROFILE_ACCESSES
                : has_branch_history(options)   ? PROFILE_BRANCH_HISTORY
                                                : PROFILE_SAMPLES,
        .fields = options->extra_fields,
        .time_quantum = options->time_quantum,
        .counts_filtered_out = true,
    };
    VECTOR_FOR_EACH (event, events) {
        struct report_layout layout;
        TRY(report_layout_make(&layout, report, *event));
        counting->fields |= fields_wanted(report, &layout);
    }
    *needs = profile_needs(report->profile);
    return NULL;
}

static void count_sample(void *context, struct sink_worker *worker, const struct sample *sample)
{
    profile_count(((struct report *)context)->profile, worker->number, sample);
}

struct sink report_sink(struct report *report)
{
    return (struct sink){.context = report, .start = start, .sample = count_sample};
}

static struct error *name_profile(struct report *report, bool needs_source)
{
    const struct report_options *options = &report->options;
    CLEANUP(pattern_release) struct pattern callees = {0};
    TRY(pattern_compile(&callees, options->ignore_callees, "--ignore-callees"));
    enum call_key key = options->branch_history ? CALL_KEY_ADDRESS : options->call_graph.key;
    /* A branch history has flags for each recorded frame, so its paths must keep exactly those. */
    bool plain = !has_branch_history(options);
    struct names_options naming = {
        .inlines = plain && !options->no_inline,
        .source_lines = needs_source || (report->has_call_graphs && key != CALL_KEY_FUNCTION),
        .hides_unnamed = plain && options->hides_unresolved,
        .ends_path = plain && callees.is_compiled ? pattern_matches : NULL,
        .context = &callees,
    };
    if (report->names && report->names_have_lines >= naming.source_lines)
        return NULL;
    forget_names(report);
    report->names_have_lines = naming.source_lines;
    report->names = names_new(report->profile, report->session->locations, &naming);
    report->labels =
        call_labels_make(report->names, report->has_call_graphs ? key : CALL_KEY_FUNCTION,
                         options->full_source_path);
    return NULL;
}

static struct error *find_parents(struct report *report)
{
    const char *text = report->options.parent ? report->options.parent : DEFAULT_PARENT_PATTERN;
    CLEANUP(pattern_release) struct pattern pattern = {0};
    TRY(pattern_compile(&pattern, text, "--parent"));
    VECTOR_FOR_EACH (function, &report->names->functions)
        vector_push(&report->is_parent, pattern_matches(&pattern, function));
    return NULL;
}

static struct report_event *event_of(const struct report *report, uint32_t context)
{
    struct report_place place = report_place_of(report, context);
    return place.table ? &place.table->events.items[place.event] : NULL;
}

/* Hands each table its entries, and adds up its totals. */
static void distribute_entries(struct report *report)
{
    const struct profile *profile = report->profile;
    bool relative = report->options.relative_percentages;
    bool counts_branches = report->mode == REPORT_BRANCHES || report->mode == REPORT_BLOCKS;
    VECTOR_FOR_EACH (entry, &profile->entries) {
        struct report_event *event = event_of(report, entry->key.context);
        enum entry_standing standing = report_standing_of(report, entry);
        if (!event || standing == ENTRY_DROPPED || (relative && standing == ENTRY_FILTERED_OUT))
            continue;
        if (!relative || report_keeps_site(report, report_site_of(report, entry))) {
            event->period += counts_branches ? entry->weight.count : entry->weight.period;
            event->samples += counts_branches ? 0 : entry->weight.count;
        }
        struct report_table *table = report_place_of(report, entry->key.context).table;
        if (standing == ENTRY_SHOWN)
            vector_push(&table->entries, (uint32_t)(entry - profile->entries.items));
    }
    for (uint32_t id = 0; counts_branches && id < profile->context_count; id++) {
        const struct profile_context *context = profile_context(profile, id);
        struct report_event *event = event_of(report, id);
        if (event && !(relative && context->is_filtered_out))
            event->samples += profile_context_samples(profile, id);
    }
}

struct error *report_build(struct report *report)
{
    forget_names(report);
    profile_merge(report->profile);
    return report_rearrange(report);
}

struct error *report_run(struct report *report)
{
    struct sink sink = report_sink(report);
    TRY(session_run(report->session, &sink));
    return report_build(report);
}

struct error *report_rearrange(struct report *report)
{
    forget_tables(report);
    settle_options(report);
    report_arrange_events(report);
    bool needs_source = report->mode == REPORT_BLOCKS;
    bool needs_parents = report->options.excludes_other;
    VECTOR_FOR_EACH (table, &report->tables) {
        struct report_layout *layout = &(*table)->layout;
        TRY(report_layout_make(layout, report, (*table)->events.items[0].parts.items[0]));
        if (fields_wanted(report, layout) & ~report->profile->options.fields)
            return error_new(
                "these keys need more than was counted; start again with them in --sort");
        needs_source |= layout->needs_source;
        needs_parents |= report_layout_find(layout, "parent") != NULL;
    }
    TRY(name_profile(report, needs_source));
    if (needs_parents)
        TRY(find_parents(report));
    distribute_entries(report);
    for (size_t i = 0; report->mode != REPORT_BLOCKS && i < report->tables.count; i++)
        report_table_fill(report, report->tables.items[i]);
    return NULL;
}
