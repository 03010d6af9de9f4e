#include "cli/browsing.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/code_options.h"
#include "output/header_text.h"
#include "output/quality.h"

#define OPTIONS_OF struct annotate_style
const struct option_spec browsing_listing_options[] = {
    OPT_FLAG(0, "source", text.shows_source, "in the browser's listings, interleave the source"),
    OPT_FLAG(0, "asm-raw", text.shows_bytes, "in them, show each instruction's encoding"),
    OPT_GROUP(intel_syntax, syntax_options),
    OPT_GROUP(sources, source_options),
    {0},
};

bool browsing_is_wanted(bool is_asked_for, bool prefers_text)
{
    if (prefers_text && !is_asked_for)
        return false;
    CLEANUP(error_freep) struct error *error = terminal_check();
    if (error && is_asked_for)
        log_warning("--tui: %s; printing text instead", error->message);
    return !error;
}

struct error *browsing_init(struct browsing *browsing, struct report *report,
                            const struct annotate_style *style)
{
    explorer_init(&browsing->explorer, report);
    browsing->source = (struct listing_source){
        {.wants_lines = true}, style->text, style->intel_syntax, &browsing->explorer};
    browsing->source.text.uses_labels = true;
    return source_texts_new(&style->sources, &browsing->source.context.source_texts);
}

static void describe(struct buffer *out, const struct report *report)
{
    CLEANUP(quality_release)
    struct quality quality = quality_assess(report->session, report->profile->quality);
    quality_table(out, &quality);
    buffer_char(out, '\n');
    header_text(out, report->session->recording, false);
}

void browsing_show_table(struct browsing *browsing, struct live_controls *live)
{
    table_screen_open(&browsing->browser,
                      &(struct table_screen_options){&browsing->source, live, describe});
}

void browsing_release(struct browsing *browsing)
{
    browser_close(&browsing->browser);
    disassembler_freep(&browsing->source.context.disassembler);
    source_texts_freep(&browsing->source.context.source_texts);
    explorer_release(&browsing->explorer);
    browsing->source = (struct listing_source){0};
}

static void mention_problems(struct browser *browser, const struct report *report)
{
    CLEANUP(quality_release)
    struct quality quality = quality_assess(report->session, report->profile->quality);
    CLEANUP(buffer_release) struct buffer summary = {0};
    quality_summary(&summary, &quality);
    if (summary.size)
        browser_say(browser, "? help  i shows what is lost, cut short or without a name, and why");
}

struct error *browse_report(struct report *report, const struct annotate_style *style)
{
    CLEANUP(browsing_release) struct browsing browsing = {0};
    struct browser *browser = &browsing.browser;
    TRY(browsing_init(&browsing, report, style));
    struct sink sink = explorer_sink(&browsing.explorer);
    TRY(session_run(report->session, &sink));
    /* Not sooner: the progress bar needs the terminal, and so may a program that fills a pipe. */
    TRY(browser_open(browser));
    browser_show_activity(browser, "Naming and sorting…");
    TRY(report_build(report));
    if (!report->tables.count)
        return NULL;
    browsing_show_table(&browsing, NULL);
    mention_problems(browser, report);
    browser_run(browser);
    return NULL;
}
