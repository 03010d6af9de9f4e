/* What --itrace asks to be made of a trace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "sample/branch.h"

enum { ITRACE_MOST_ENTRIES = 1024 }; /* in a call chain or a branch stack */

struct itrace {
    uint64_t period; /* between instruction samples; 0 if there are none */
    bool period_is_time;
    uint32_t branch_kinds; /* a bit for each enum branch_kind that makes a sample */
    bool errors;
    unsigned callchain_size, branch_stack_size;
    uint64_t skip; /* this many samples are left out at the start */
    bool ignores_timestamps, trusts_timestamps;
};

/* An empty text asks for instructions, branches and errors. */
struct error *itrace_parse(const char *text, struct itrace *itrace);

static inline bool itrace_wants_branch(const struct itrace *itrace, enum branch_kind kind)
{
    return itrace->branch_kinds >> kind & 1;
}
