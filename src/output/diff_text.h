/* A diff as perf's table. */
#pragma once

#include "view/diff/diff.h"

struct diff_style {
    const char *separator; /* NULL aligns the columns */
    bool shows_period, shows_formula, hides_noise;
    bool is_bare, lists_recordings;
};

void diff_text(struct buffer *out, const struct diff *diff, const struct diff_style *style);
