/* The options of commands that show a report. */
#pragma once

#include "cli/options.h"
#include "output/report/text.h"

/* Fills a struct report_options, which should start as REPORT_OPTIONS_DEFAULT. */
extern const struct option_spec report_view_options[];

/* Fills a struct report_style; release its `widths`. */
extern const struct option_spec report_style_options[];

/* For --percentage, into a bool that means relative, and for -t, into a text. */
option_callback report_set_percentage, report_set_separator;
