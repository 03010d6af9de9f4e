/* Choosing between text and the terminal browser, and opening a report in the browser. */
#pragma once

#include "cli/annotate_options.h"
#include "output/report/text.h"
#include "tui/table_screen.h"

/* `is_asked_for` is --tui, which outranks `prefers_text` and is told why it cannot be had. */
bool browsing_is_wanted(bool is_asked_for, bool prefers_text);

/* Whether options were given that only text can follow. */
static inline bool browsing_excludes(const struct report_style *style)
{
    return style->separator || style->widths.count || style->has_color || style->is_bare;
}

/* The options of listings, for commands whose own output is a table. */
extern const struct option_spec browsing_listing_options[];

/* A report in the browser. It must not move in memory; a zeroed one may be released. */
struct browsing {
    struct browser browser;
    struct explorer explorer;
    struct listing_source source;
};

/* Before the run, which then goes into explorer_sink. */
struct error *browsing_init(struct browsing *browsing, struct report *report,
                            const struct annotate_style *style);

/* Once the browser is open and the report built. `live` may be NULL. */
void browsing_show_table(struct browsing *browsing, struct live_controls *live);

void browsing_release(struct browsing *browsing);

/* Runs the report's session, and browses until the user leaves. Shows nothing without samples. */
struct error *browse_report(struct report *report, const struct annotate_style *style);
