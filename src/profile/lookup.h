/* Does the slow part of naming ahead of time: locations remember what was looked up for them. */
#pragma once

#include "sample/location.h"

enum lookup_need { LOOKUP_SYMBOL = 1, LOOKUP_SOURCE = 2 };

/* `needs` holds a set of enum lookup_need for each id below `limit`. */
void lookup_in_parallel(const struct location_table *locations, const uint8_t *needs,
                        location_id limit, unsigned jobs);
