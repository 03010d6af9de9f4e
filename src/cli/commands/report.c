#include "base/file.h"
#include "base/log.h"
#include "cli/browsing.h"
#include "cli/code_options.h"
#include "cli/common_options.h"
#include "cli/header_options.h"
#include "cli/report_options.h"
#include "cli/web_report.h"
#include "output/dump.h"
#include "output/quality.h"
#include "output/report/json.h"
#include "output/standard_output.h"
#include "view/report/blocks.h"

struct report_values {
    struct session_options session;
    struct report_options report;
    struct report_style style;
    struct web_report_options page;
    bool wants_browser, as_text, as_json, shows_quality;
    struct header_options header;
    bool shows_stats, dumps_records;
};

#define OPTIONS_OF struct report_values
static const struct option_spec options[] = {
    OPT_GROUP(session, input_options),
    OPT_FLAG(0, "tui", wants_browser, "open the browser (default on a terminal)"),
    OPT_FLAG(0, "stdio", as_text, "print text"),
    OPT_FLAG(0, "json", as_json, "print JSON"),
    OPT_TEXT(0, "html", page.path, "FILE", "write a web page that needs no network or server"),
    OPT_FLAG(0, "quality", shows_quality, "show what is lost, cut short or unnamed, and why"),
    OPT_GROUP(report, report_view_options),
    OPT_UNSIGNED(0, "max-stack", session.max_stack, "N", "ignore frames beyond this depth"),
    OPT_GROUP(style, report_style_options),
    OPT_GROUP(session, filter_options),
    OPT_GROUP(session, itrace_options),
    OPT_GROUP(session, symbol_options),
    OPT_GROUP(page, web_report_code_options),
    OPT_GROUP(header, header_option_table),
    OPT_FLAG(0, "stats", shows_stats, "count the records of each type"),
    OPT_FLAG('D', "dump-raw-trace", dumps_records, "show every record"),
    OPT_IGNORED('m', "modules", NULL, "accepted; modules are always read"),
    OPT_IGNORED(0, "addr2line", "PATH", "accepted; perch reads debug information itself"),
    OPT_IGNORED(0, "addr2line-style", "STYLE", "accepted; likewise"),
    OPT_IGNORED(0, "unwind-style", "STYLE", "accepted; perch has its own unwinder"),
    {0},
};

static struct error *print_text(const struct report_values *values, const struct report *report)
{
    if (!report->tables.count) {
        log_warning("%s: has no samples%s", report->session->recording->name,
                    values->session.filter.time || values->session.filter.cpus
                        ? " that --time and --cpu allow"
                        : "; record for longer, or at a higher frequency (-F)");
        return NULL;
    }
    CLEANUP(buffer_release) struct buffer text = {0};
    if (!values->style.is_bare && !values->header.comes_first)
        buffer_text(&text, "# To display the perf.data header info, please use "
                           "--header/--header-only options.\n#\n");
    if (!values->style.is_bare)
        report_text_preamble(&text, report);
    TRY(file_print(&text));
    return report_text_write(report, &values->style, write_standard_output, NULL);
}

static struct error *print_json(const struct report *report)
{
    CLEANUP(quality_release)
    struct quality quality = quality_assess(report->session, report->profile->quality);
    CLEANUP(buffer_release) struct buffer text = {0};
    struct json json = {&text};
    json_begin_object(&json, NULL);
    report_json(&json, report);
    quality_json(&json, "quality", &quality);
    json_end_object(&json);
    buffer_char(&text, '\n');
    return file_print(&text);
}

static bool chooses_browser(const struct report_values *values)
{
    if (values->as_json || values->report.total_cycles)
        return false;
    enum call_graph_style graphs = values->report.call_graph.style;
    return browsing_is_wanted(values->wants_browser,
                              values->as_text || values->header.comes_first ||
                                  graphs == CALL_GRAPH_FLAT || graphs == CALL_GRAPH_FOLDED ||
                                  browsing_excludes(&values->style));
}

static struct error *browse(const struct report_values *values, struct report *report)
{
    struct annotate_style listings = ANNOTATE_STYLE_DEFAULTS;
    listings.sources = values->page.sources;
    listings.intel_syntax = values->page.intel_syntax;
    TRY(browse_report(report, &listings));
    session_explain_damage(report->session);
    /* With nothing to browse, the text says why. */
    return report->tables.count ? NULL : print_text(values, report);
}

static struct error *show_report(const struct report_values *values, struct session *session)
{
    CLEANUP(report_freep) struct report *report = report_new(session, &values->report);
    if (chooses_browser(values))
        return browse(values, report);
    TRY(report_run(report));
    if (report->mode == REPORT_BLOCKS)
        TRY(block_table_check(report));
    TRY(values->as_json ? print_json(report) : print_text(values, report));
    quality_explain(session, report->profile->quality);
    return NULL;
}

static void tally_sample(void *tally, struct sink_worker *worker, const struct sample *sample)
{
    quality_tally_sample(tally, worker->number, sample);
}

static struct error *show_quality(const struct report_values *values, struct session *session)
{
    CLEANUP(quality_tally_freep)
    struct quality_tally *tally = quality_tally_new(session->options.jobs);
    struct sink sink = {
        .context = tally,
        .needs = {.location = true, .frames = true, .filtered_out = true, .totals_only = true},
        .sample = tally_sample,
    };
    TRY(session_run(session, &sink));
    CLEANUP(quality_release) struct quality quality = quality_assess(session, tally);
    CLEANUP(buffer_release) struct buffer text = {0};
    if (values->as_json) {
        quality_json(&(struct json){&text}, NULL, &quality);
        buffer_char(&text, '\n');
    } else {
        quality_table(&text, &quality);
    }
    TRY(file_print(&text));
    session_explain_damage(session);
    return NULL;
}

static struct error *write_page(const struct invocation *invocation, struct report_values *values)
{
    const struct report_options *report = &values->report;
    if (values->as_text || values->as_json || values->shows_quality ||
        header_is_wanted(&values->header) || values->shows_stats || values->dumps_records)
        return error_new("--html is an output of its own; leave out --stdio, --json, --quality, "
                         "--header, --stats and -D");
    if (invocation->operands.count || report->symbol_filter || report->sort || report->fields ||
        report->parent || report->ignore_callees || report->hides_unresolved ||
        report->branch_history || report->total_cycles || report->memory_mode)
        return error_new("--html takes no options that arrange the table, since the page sorts "
                         "and searches by itself; to narrow it use --comms, --dsos, --symbols or "
                         "--time");
    values->page.no_inline = report->no_inline;
    return web_report_write(invocation, &values->session, &values->page);
}

static struct error *run(struct invocation *invocation)
{
    struct report_values *values = invocation->values;
    invocation->output = values->page.path;
    if (values->page.path)
        return write_page(invocation, values);
    bool has_header = header_is_wanted(&values->header);
    if (values->as_json && (has_header || values->shows_stats || values->dumps_records))
        return error_new("--header, --stats and -D have no JSON form; leave out --json");
    if (invocation->operands.count > 1)
        return error_new("'%s' is one word too many; name the recording with -i",
                         invocation->operands.items[1]);
    if (invocation->operands.count)
        values->report.symbol_filter = invocation->operands.items[0];
    values->report.verbose = log_level() >= LOG_VERBOSE;
    values->style.is_bare = log_level() == LOG_QUIET;
    if (values->report.branch_history)
        values->session.default_itrace = "i1000il";
    else if (values->report.total_cycles)
        values->session.default_itrace = "bl2";
    else if (values->report.branch_stack == PREFER_YES)
        values->session.default_itrace = "b";

    CLEANUP(session_freep) struct session *session = NULL;
    TRY(command_open_session(invocation, &values->session, &session));
    TRY(header_print(&values->header, session));
    if (values->header.is_alone)
        return NULL;
    if (values->dumps_records)
        return dump_records(session);
    if (values->shows_stats)
        return dump_stats(session, !values->report.shows_empty_events);
    return values->shows_quality ? show_quality(values, session) : show_report(values, session);
}

static void release(void *target)
{
    struct report_values *values = target;
    vector_release(&values->style.widths);
    source_options_release(&values->page.sources);
}

const struct command command_report = {
    .name = "report",
    .summary = "show where a recording's time went",
    .usage = "[OPTIONS] [PART-OF-A-SYMBOL]",
    .description = "Adds up a recording's samples and prints them as a table, with call graphs\n"
                   "if it has stacks.\n"
                   "\n"
                   "  perch report                        functions, with all that they call\n"
                   "  perch report --no-children -g none  a flat profile\n"
                   "  perch report -s srcline             by source line\n"
                   "  perch report --html profile.html    a flame graph and more, as a web page\n"
                   "  perch report --quality              how far to trust the profile",
    .options = options,
    .values_size = sizeof(struct report_values),
    .defaults = &(const struct report_values){.report = REPORT_OPTIONS_DEFAULT},
    .takes_operands = true,
    .run = run,
    .release = release,
};
