/* The colours of text on a terminal. */
#pragma once

#include <stddef.h>

#define COLOR_HOT "\033[31m"
#define COLOR_WARM "\033[32m"
#define COLOR_SOURCE "\033[36m"
#define COLOR_FAINT "\033[2m"
#define COLOR_RESET "\033[m"

/* As in perf. */
#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5

/* NULL for a share that is too small to colour. */
static inline const char *color_of_percent(double percent)
{
    return percent >= HOT_PERCENT ? COLOR_HOT : percent > WARM_PERCENT ? COLOR_WARM : NULL;
}
