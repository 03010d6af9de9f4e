/* The colours of text on a terminal. The browser reads these codes too. */
#pragma once

#include <stdlib.h>

#include "base/percent.h"

#define COLOR_HOT "\033[31m"
#define COLOR_WARM "\033[32m"
#define COLOR_SOURCE "\033[36m"
#define COLOR_FAINT "\033[2m"
#define COLOR_RESET "\033[m"

/* As in perf. */
#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5

/* By convention, an empty NO_COLOR counts as unset. */
static inline bool color_is_allowed(void)
{
    const char *no_color = getenv("NO_COLOR");
    return !no_color || !*no_color;
}

/* NULL for a share that is too small to colour. */
static inline const char *color_of_percent(double percent)
{
    return percent >= HOT_PERCENT ? COLOR_HOT : percent > WARM_PERCENT ? COLOR_WARM : NULL;
}

/* As percent_format does. Returns how many of the bytes take no room on a terminal. */
static inline size_t color_format_percent(struct buffer *out, double percent, int width,
                                          bool has_color)
{
    const char *color = has_color ? color_of_percent(percent) : NULL;
    if (color)
        buffer_text(out, color);
    percent_format(out, percent, width);
    if (color)
        buffer_text(out, COLOR_RESET);
    return color ? strlen(color) + strlen(COLOR_RESET) : 0;
}
