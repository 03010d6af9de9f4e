/* --stdio-color. */
#pragma once

#include "cli/options.h"

/* What "auto" means: standard output is a terminal, and NO_COLOR is unset or empty. */
bool color_is_automatic(void);

/* Sets a bool from "always", "never" or "auto". */
struct error *color_option_set(void *target, const char *argument);
