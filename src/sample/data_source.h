/* Where a memory access was served from: the parts of a sample's data_src, in perf's words. */
#pragma once

#include "base/buffer.h"

void data_source_level_text(struct buffer *out, uint64_t source);   /* "L1 hit" */
void data_source_snoop_text(struct buffer *out, uint64_t source);   /* "HitM" */
void data_source_tlb_text(struct buffer *out, uint64_t source);     /* "L1 or L2 hit" */
void data_source_locked_text(struct buffer *out, uint64_t source);  /* "No" */
void data_source_blocked_text(struct buffer *out, uint64_t source); /* " Data", with the space */

/* All of them: "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A". */
void data_source_text(struct buffer *out, uint64_t source);
