/* Records other than samples, in perf's words. */
#pragma once

#include "base/buffer.h"
#include "sample/record.h"

#define RECORD_TOO_SHORT " (too short)"

/* Such as "MMAP2"; "UNKNOWN" for a type that has no name. */
const char *record_type_name(uint32_t type);

/* What the record holds, as it follows the name, and a newline. */
void record_details_text(struct buffer *out, const struct record *record);

/* "PERF_RECORD_", the name and the details. */
void record_text(struct buffer *out, const struct record *record);
