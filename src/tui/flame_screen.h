/* The screen of a flame graph, which hangs from its root at the top. */
#pragma once

#include "tui/listing_screen.h"

/* Of the table that is current in the source's explorer. */
void flame_screen_open(struct browser *browser, struct listing_source *source);
