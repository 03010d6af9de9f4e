/* A frame of `top` as perf's --stdio shows it. */
#pragma once

#include "output/report/text.h"
#include "view/top.h"

enum { TOP_HEADING_LINES = 4 };

/* `target` is as in "all, 8 CPUs". */
struct error *top_text(struct buffer *out, const struct top_frame *frame, const char *target,
                       const struct report_style *style);
