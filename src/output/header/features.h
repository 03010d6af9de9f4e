/* The header features with a structure of their own. Each printer appends whole lines. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

/* What a printer appends is dropped if it leaves the cursor failed. */
struct feature_text {
    struct buffer *out;
    struct cursor in;
    const struct recording *recording;
    struct arena arena;
};

typedef void feature_printer(struct feature_text *text);

/* The feature's next string, printable. */
const char *feature_text_next(struct feature_text *text);

/* Repeats as often as the count that comes next says, or until the feature runs out. */
#define FEATURE_FOR_EACH(index, text) \
    for (uint32_t index = 0, index##_count = cursor_u32(&(text)->in); \
         index < index##_count && !(text)->in.failed; index++)

feature_printer print_cpu_topology, print_numa_topology, print_caches, print_memory_topology;
feature_printer print_hybrid_topology, print_scheduler_domains;
feature_printer print_bpf_programs, print_bpf_types;
