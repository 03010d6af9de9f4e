/* Saving what a screen shows. */
#pragma once

#include "tui/browser.h"

/*
 * Writes a new file in the current directory, and says which. It is `stem`, made harmless; a number
 * is added if `is_numbered` or if that name is taken.
 */
void printout_save(struct browser *browser, const char *stem, bool is_numbered,
                   const struct buffer *text);
