#include "cli/browsing.h"
#include "cli/common_options.h"
#include "cli/event_options.h"
#include "cli/report_options.h"
#include "cli/sampling_options.h"
#include "cli/target_options.h"
#include "cli/top_browsing.h"
#include "cli/top_printing.h"
#include "linux/sysfs.h"

struct top_values {
    struct top_options top;
    struct event_selection selection;
    struct report_style style;
    const char *call_graph;
    unsigned rows;
    struct annotate_style listings;
    bool as_text, wants_browser;
};

/* As in perf, how to record stacks may be followed by how to show them: dwarf,4096,flat,1. */
static struct error *set_call_graph(struct top_options *top, const char *argument)
{
    size_t length = strcspn(argument, ",");
    if (argument[length] && argument[length + 1] >= '1' && argument[length + 1] <= '9')
        length += 1 + strcspn(argument + length + 1, ",");
    AUTO_FREE char *mode = text_copy_part(argument, length);
    AUTO_FREE char *view = text_format("--call-graph=%s", argument + length);
    TRY(call_graph_parse(mode, &top->recorder.sampling.call_graph));
    struct options_result parsed;
    return options_parse(report_view_options, &top->report, 2, (char *[]){"top", view, NULL}, true,
                         &parsed);
}

#define OPTIONS_OF struct top_values
static const struct option_spec options[] = {
    OPT_FLAG(0, "tui", wants_browser, "open the browser (default on a terminal)"),
    OPT_FLAG(0, "stdio", as_text, "print text"),
    OPT_REAL('d', "delay", top.refresh_seconds, "SECONDS", "the time between frames (2)"),
    OPT_UNSIGNED('E', "entries", rows, "N", "rows to show (a screenful)"),
    OPT_FLAG('z', "zero", top.forgets, "show only the samples since the previous frame"),
    OPT_FLAG('K', "hide_kernel_symbols", top.hides_kernel, "leave out samples in the kernel"),
    OPT_FLAG('U', "hide_user_symbols", top.hides_user, "leave out samples in user space"),
    OPT_GROUP(selection, event_options),
    OPT_GROUP(top.recorder.target, target_option_table),
    OPT_TEXT(0, "call-graph", call_graph, "MODE[,VIEW]",
             "record stacks (fp, dwarf[,SIZE] or lbr), and show them as report's -g does"),
    OPT_GROUP(top.recorder.sampling, sampling_rate_options),
    OPT_CALLBACK('m', "mmap-pages", top.recorder.ring_sizes, "N", option_set_ring_sizes,
                 "each buffer of records: pages, or a size such as 8M"),
    OPT_GROUP(top.report, report_view_options),
    OPT_UNSIGNED(0, "max-stack", top.session.max_stack, "N", "ignore frames beyond this depth"),
    OPT_GROUP(style, report_style_options),
    OPT_GROUP(listings, browsing_listing_options),
    OPT_TEXT(0, "comms", top.session.filter.comms, "LIST", "only these commands"),
    OPT_TEXT(0, "dsos", top.session.filter.dsos, "LIST", "only these binaries"),
    OPT_TEXT(0, "symbols", top.session.filter.symbols, "LIST", "only these symbols"),
    OPT_GROUP(top.session, symbol_options),
    OPT_INCLUDE(verbosity_options),
    {0},
};

static char *describe_target(const struct kernel *kernel, const struct target_options *target)
{
    if (target->pids || target->tids)
        return text_format("target_%s: %s", target->pids ? "pid" : "tid",
                           target->pids ?: target->tids);
    if (target->user)
        return text_format("uid: %s", target->user);
    if (target->cpus)
        return text_format("all, CPU%s: %s", strpbrk(target->cpus, ",-") ? "s" : "", target->cpus);
    AUTO_VECTOR cpu_list online = {0};
    error_free(sysfs_online_cpus(kernel->sysfs, &online));
    return text_format("all, %zu CPU%s", online.count, online.count == 1 ? "" : "s");
}

static struct error *run(struct invocation *invocation)
{
    struct top_values *values = invocation->values;
    struct top_options top = values->top;
    if (!(top.refresh_seconds > 0))
        return error_new("-d takes a positive number of seconds");
    if (values->call_graph)
        TRY(error_prefix(set_call_graph(&top, values->call_graph), "--call-graph"));
    struct kernel kernel = kernel_of_host();
    CLEANUP(signals_release) struct signals signals = {0};
    TRY(signals_catch(&signals));
    top.recorder.signals = &signals;
    top.recorder.before_attempt = sampling_show_attempt;
    top.session.jobs = 1; /* the profiler should not crowd out what it watches */
    top.session.objects.build_id_directory =
        top.session.objects.build_id_directory ?: invocation->build_id_directory;
    if (!top.report.sort && !top.report.fields && !top.recorder.sampling.branch_filter)
        top.report.sort = "dso,sym";

    AUTO_FREE char *target = describe_target(&kernel, &top.recorder.target);
    if (browsing_is_wanted(values->wants_browser, values->as_text || top.report.total_cycles ||
                                                      browsing_excludes(&values->style)))
        return browse_top(&kernel, &top, &values->selection, &values->listings, target);
    values->style.most_rows = values->rows;
    return print_top(&kernel, &top, &values->selection, &values->style, target);
}

static void release(void *target)
{
    struct top_values *values = target;
    target_options_release(&values->top.recorder.target);
    event_selection_release(&values->selection);
    vector_release(&values->style.widths);
    annotate_style_release(&values->listings);
}

const struct command command_top = {
    .name = "top",
    .summary = "show where time is going right now",
    .usage = "[OPTIONS]",
    .description = "Samples the whole system, or some processes, and redraws a table of the\n"
                   "busiest functions until q or Ctrl-C is pressed. Older samples fade.\n\n"
                   "  perch top\n"
                   "  perch top --stdio -p 1234 -g",
    .options = options,
    .values_size = sizeof(struct top_values),
    .defaults =
        &(const struct top_values){.top = {.report = REPORT_OPTIONS_DEFAULT, .refresh_seconds = 2},
                                   .listings = ANNOTATE_STYLE_DEFAULTS},
    .run = run,
    .release = release,
};
