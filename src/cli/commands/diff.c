#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/report_options.h"
#include "cli/stack_input.h"
#include "output/diff_text.h"
#include "output/html/page.h"
#include "output/quality.h"

struct diff_values {
    struct session_options session;
    struct diff_options diff;
    struct diff_style style;
    const char *sort, *page, *event;
    bool relative_percentages, no_inline;
};

static struct error *set_weights(struct diff_options *options, const char *text)
{
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, text, ",");
    options->method = DIFF_WEIGHTED;
    if (words.count == 2 && number_parse(words.items[0], &options->baseline_weight) &&
        number_parse(words.items[1], &options->weight) && options->baseline_weight &&
        options->weight)
        return NULL;
    return error_new("wdiff needs two weights above 0, the baseline's first, as in wdiff:1,2");
}

static struct error *set_method(void *target, const char *argument)
{
    static const char *const names[] = {[DIFF_DELTA_ABS] = "delta-abs",
                                        [DIFF_DELTA] = "delta",
                                        [DIFF_RATIO] = "ratio",
                                        [DIFF_WEIGHTED] = "wdiff",
                                        [DIFF_CYCLES] = "cycles"};
    struct diff_options *options = target;
    if (text_starts_with(argument, "wdiff:"))
        return set_weights(options, argument + strlen("wdiff:"));
    for (options->method = 0; options->method < ARRAY_COUNT(names); options->method++) {
        if (text_equal(argument, names[options->method]))
            return options->method == DIFF_WEIGHTED ? set_weights(options, "") : NULL;
    }
    return error_new("'%s' is none of delta, delta-abs, ratio, wdiff:W1,W2 and cycles", argument);
}

#define OPTIONS_OF struct diff_values
static const struct option_spec options[] = {
    OPT_CALLBACK('c', "compute", diff, "METHOD", set_method,
                 "delta-abs (the default), delta, ratio, wdiff:W1,W2 or cycles"),
    OPT_FLAG('b', "baseline-only", diff.baseline_only, "only rows that the baseline has"),
    OPT_FLAG('p', "period", style.shows_period, "add the sums of periods"),
    OPT_FLAG('F', "formula", style.shows_formula, "show how each change is worked out"),
    OPT_UNSIGNED('o', "order", diff.order, "N",
                 "sort by recording N's change (1); 0: by the baseline"),
    OPT_TEXT('s', "sort", sort, "KEYS", "what tells rows apart (dso,symbol)"),
    OPT_CALLBACK('t', "field-separator", style.separator, "TEXT", report_set_separator,
                 "put this between columns"),
    OPT_CALLBACK(0, "percentage", relative_percentages, "absolute|relative", report_set_percentage,
                 "of all samples, or of those that the filters leave"),
    OPT_FLAG(0, "no-noise", style.hides_noise, "do not mark changes that may be noise"),
    OPT_TEXT(0, "html", page, "FILE", "write a differential flame graph instead"),
    OPT_TEXT('e', "event", event, "NAME", "with --html: the event (the first with samples)"),
    OPT_FLAG(0, "no-inline", no_inline, "with --html: leave out inlined functions"),
    OPT_TEXT('C', "comms", session.filter.comms, "LIST", "only these commands"),
    OPT_TEXT(0, "cpu", session.filter.cpus, "LIST", "only these CPUs, such as 0,2-3"),
    OPT_TEXT(0, "time", session.filter.time, "RANGES",
             "as in report; with ':', those of each recording in turn"),
    OPT_TEXT('i', "input", session.input, "FILE", "the baseline, if no operand gives it"),
    OPT_GROUP(session, filter_options),
    OPT_GROUP(session, input_options),
    OPT_GROUP(session, itrace_options),
    OPT_GROUP(session, symbol_options),
    OPT_IGNORED('m', "modules", NULL, "accepted; modules are always read"),
    {0},
};

/* The recordings, each with its own options. */
struct inputs {
    VECTOR(struct session_options) all;
    struct arena arena;
};

static void inputs_release(struct inputs *inputs)
{
    vector_release(&inputs->all);
    arena_release(&inputs->arena);
}

static void add_input(struct inputs *inputs, const struct diff_values *values, const char *path)
{
    vector_push(&inputs->all, values->session)->input = path;
}

static struct error *share_out_times(struct inputs *inputs, const char *times)
{
    if (!times || !strchr(times, ':'))
        return NULL;
    VECTOR_FOR_EACH (input, &inputs->all) {
        size_t length = strcspn(times, ":");
        if ((times[length] == ':') == (input == vector_last(&inputs->all)))
            return error_new(
                "--time needs one part for each of the %zu recordings, with ':' between",
                inputs->all.count);
        input->filter.time = length ? arena_text(&inputs->arena, times, length) : NULL;
        times += length + 1;
    }
    return NULL;
}

static struct error *list_inputs(const struct invocation *invocation, struct inputs *inputs)
{
    const struct diff_values *values = invocation->values;
    int count = invocation->operands.count;
    if (values->session.input || count < 2)
        add_input(inputs, values, values->session.input ?: "perf.data.old");
    for (int i = 0; i < count; i++)
        add_input(inputs, values, invocation->operands.items[i]);
    if (!count)
        add_input(inputs, values, "perf.data");
    return share_out_times(inputs, values->session.filter.time);
}

static struct error *add_report(const struct invocation *invocation,
                                const struct session_options *input, struct diff *diff,
                                size_t recording, bool counts_blocks)
{
    const struct diff_values *values = invocation->values;
    struct report_options wanted = diff_report_options(values->sort, values->relative_percentages);
    if (counts_blocks) {
        wanted.total_cycles = true;
        wanted.sort = NULL;
    }
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(command_open_session(invocation, input, &session));
    CLEANUP(report_freep) struct report *report = report_new(session, &wanted);
    TRY(report_run(report));
    if (!report->tables.count)
        return error_new("%s: has no samples to compare", session->recording->name);
    (counts_blocks ? diff_add_blocks : diff_add)(diff, recording, report);
    if (!counts_blocks)
        quality_explain(session, report->profile->quality);
    return NULL;
}

static struct error *print_table(const struct invocation *invocation, const struct inputs *inputs)
{
    struct diff_values *values = invocation->values;
    bool counts_blocks = values->diff.method == DIFF_CYCLES;
    if (values->diff.order >= inputs->all.count)
        return error_new("--order %u is too high; the last recording is number %zu",
                         values->diff.order, inputs->all.count - 1);
    if (counts_blocks && (values->sort || values->style.shows_formula))
        return error_new("-c cycles has neither other keys nor a formula; leave out -s and -F");
    if (values->event)
        return error_new("--event is for --html; the table shows every event");
    CLEANUP(diff_freep) struct diff *diff = diff_new(&values->diff, inputs->all.count);
    for (size_t i = 0; i < inputs->all.count; i++) {
        TRY(add_report(invocation, &inputs->all.items[i], diff, i, false));
        if (!counts_blocks)
            continue;
        if (!input_can_be_read_again(inputs->all.items[i].input))
            return error_new("%s: -c cycles reads a recording twice; save it to a file",
                             diff->names[i]);
        TRY(add_report(invocation, &inputs->all.items[i], diff, i, true));
    }
    diff_finish(diff);
    if (!diff->tables.count)
        return error_new("%s: shares no event with the other recordings; record all with one -e",
                         diff->names[0]);
    values->style.is_bare = log_level() == LOG_QUIET;
    values->style.lists_recordings = log_level() >= LOG_VERBOSE;
    CLEANUP(buffer_release) struct buffer text = {0};
    diff_text(&text, diff, &values->style);
    return file_print(&text);
}

static struct error *write_page(const struct invocation *invocation, const struct inputs *inputs)
{
    const struct diff_values *values = invocation->values;
    if (inputs->all.count != 2)
        return error_new("--html compares two recordings, not %zu", inputs->all.count);
    CLEANUP(stack_set_freep)
    struct stack_set *set =
        stack_set_new(&(struct stack_set_options){.inlines = !values->no_inline});
    VECTOR_FOR_EACH (input, &inputs->all)
        TRY(stack_input_add(set, invocation, *input));
    stack_set_finish(set);
    uint32_t event;
    TRY(stack_input_find_event(set, values->event, &event));
    bool has_event[2] = {false};
    VECTOR_FOR_EACH (weight, &set->weights)
        has_event[set->threads.items[weight->thread].input] |= weight->event == event;
    if (!has_event[0] || !has_event[1])
        return error_new("%s: has no samples of %s; record both with one -e",
                         set->inputs.items[has_event[0]].name, set->events.items[event].name);
    return comparison_page_write(set, event, values->page);
}

static struct error *run(struct invocation *invocation)
{
    const struct diff_values *values = invocation->values;
    invocation->output = values->page;
    CLEANUP(inputs_release) struct inputs inputs = {0};
    TRY(list_inputs(invocation, &inputs));
    return values->page ? write_page(invocation, &inputs) : print_table(invocation, &inputs);
}

const struct command command_diff = {
    .name = "diff",
    .summary = "compare recordings",
    .usage = "[OPTIONS] [[BASELINE] RECORDING...]",
    .description =
        "Shows how each function's share changed from the baseline (perf.data.old) to\n"
        "the other recordings (perf.data). Functions are matched by name, and ~ marks a\n"
        "change too small to tell from sampling noise.\n"
        "\n"
        "  perch diff before.data after.data\n"
        "  perch diff -c ratio -s symbol before.data after.data\n"
        "  perch diff --html diff.html before.data after.data",
    .options = options,
    .values_size = sizeof(struct diff_values),
    .defaults = &(const struct diff_values){.diff = {.order = 1}},
    .takes_operands = true,
    .run = run,
};
