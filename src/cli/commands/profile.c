#include <signal.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/code_options.h"
#include "cli/record_run.h"
#include "cli/web_report.h"
#include "output/report/text.h"
#include "output/standard_output.h"

enum { TOP_FUNCTIONS = 15 };

/* Each sample copies a stack, so this is lower than record's. */
#define DEFAULT_FREQUENCY "999"

struct profile_values {
    struct record_values record;
    struct web_report_options page;
};

#define OPTIONS_OF struct profile_values
static const struct option_spec options[] = {
    OPT_TEXT(0, "html", page.path, "FILE", "the page (profile.html)"),
    OPT_GROUP(page, web_report_code_options),
    OPT_GROUP(record, record_options),
    {0},
};

static struct error *settle(struct record_values *record, struct operands operands)
{
    struct recorder_options *recorder = &record->recorder;
    const struct recorder_output *output = &recorder->output;
    struct sampling_options *sampling = &recorder->sampling;
    const struct target_options *target = &recorder->target;
    if (!operands.count && !target_names_threads(target) && !target_names_cpus(target))
        return error_new("name a command, as in `perch profile -- ./my-program`, or give -p or -a");
    if (text_equal(output->path, "-") || switching_is_set(&output->switching) ||
        output->has_stamped_name)
        return error_new("profile reads its recording back from one file; for -o -, "
                         "--switch-output or --timestamp-filename use `perch record`");
    enum call_graph_mode mode = sampling->call_graph.mode;
    record->unwinds |= mode == CALL_GRAPH_NONE || mode == CALL_GRAPH_DWARF;
    if (!sampling->frequency && !sampling->period)
        sampling->frequency = DEFAULT_FREQUENCY;
    return NULL;
}

static struct error *print_top_functions(const struct invocation *invocation,
                                         const struct session_options *reading)
{
    struct report_options flat = REPORT_OPTIONS_DEFAULT;
    flat.sort = "dso,sym";
    flat.no_children = true;
    flat.merges_unnamed = true;
    flat.call_graph.style = CALL_GRAPH_HIDDEN;
    flat.branch_stack = PREFER_NO;
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(command_open_session(invocation, reading, &session));
    CLEANUP(report_freep) struct report *report = report_new(session, &flat);
    TRY(report_run(report));
    return report_text_write(report, &(struct report_style){.most_rows = TOP_FUNCTIONS},
                             write_standard_output, NULL);
}

static struct error *run(struct invocation *invocation)
{
    struct profile_values *values = invocation->values;
    invocation->output = values->page.path;
    TRY(settle(&values->record, invocation->operands));
    if (values->record.is_dry_run)
        return NULL;
    int stop_signal = 0;
    TRY(record_run(invocation, &values->record, &stop_signal));
    /* Ctrl-C is the usual way to end a profile. After a crash, too, the page is worth having. */
    if (stop_signal && stop_signal != SIGINT)
        invocation->exit_status = STATUS_SIGNALLED + stop_signal;

    struct session_options reading = {.input = values->record.recorder.output.path};
    TRY(print_top_functions(invocation, &reading));
    TRY(web_report_write(invocation, &reading, &values->page));
    if (log_level() == LOG_QUIET)
        return NULL;
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_format(&text, "Open %s in a browser for the flame graph, timeline and code.\n",
                  values->page.path);
    return file_print(&text);
}

static void release(void *target)
{
    struct profile_values *values = target;
    record_values_release(&values->record);
    source_options_release(&values->page.sources);
}

const struct command command_profile = {
    .name = "profile",
    .summary = "record a command, print its top functions and write a web page",
    .usage = "[OPTIONS] [[--] COMMAND [ARGUMENTS]]",
    .description =
        "Records whole stacks, with no need for frame pointers, and context switches. Then it\n"
        "prints the hottest functions and writes profile.html. It takes the options of record.\n"
        "\n"
        "  perch profile -- ./my-program\n"
        "  perch profile -p 1234 -- sleep 10",
    .options = options,
    .values_size = sizeof(struct profile_values),
    .defaults =
        &(const struct profile_values){
            .record.recorder = {.output.path = "perf.data", .sampling.switches = true},
            .page.path = "profile.html",
        },
    .runs_workload = true,
    .run = run,
    .release = release,
};
