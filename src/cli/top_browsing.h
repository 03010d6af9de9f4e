/* `top` in the terminal browser. */
#pragma once

#include "cli/annotate_options.h"
#include "view/top.h"

/* As top_run, until the user leaves. `target` is as in "all, 8 CPUs". */
struct error *browse_top(const struct kernel *kernel, const struct top_options *options,
                         struct event_selection *selection, const struct annotate_style *style,
                         const char *target);
