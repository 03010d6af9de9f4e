/* Turns the records about tasks and mappings into the timeline, in time order. */
#pragma once

#include "pipeline/scan.h"

/* Applies and removes the pending records up to `limit`. */
void side_band_apply(struct session *session, noted_records *pending, uint64_t limit);
