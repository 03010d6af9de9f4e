/* A recording's header features as comment lines, for --header and --header-only. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

/*
 * Appends the lines from "# ========" to the closing "# ========" and "#". With `is_full` (-I),
 * the topology and cache features are spelt out.
 */
void header_text(struct buffer *out, const struct recording *recording, bool is_full);

/* The lines of one feature; none if perch does not know it. */
void header_feature_text(struct buffer *out, const struct recording *recording, uint64_t feature,
                         struct span bytes);
