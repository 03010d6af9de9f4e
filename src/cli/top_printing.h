/* `top` as plain text, redrawn in place on a terminal. */
#pragma once

#include "output/report/text.h"
#include "view/top.h"

/* As top_run, until q is pressed. Without `most_rows` in the style, a frame fills the screen. */
struct error *print_top(const struct kernel *kernel, const struct top_options *options,
                        struct event_selection *selection, const struct report_style *style,
                        const char *target);
