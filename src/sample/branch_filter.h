/*
 * Branch filters such as "ind_jmp,u". A filter is a mask of PERF_SAMPLE_BRANCH_* bits, whether the
 * processor applies it while recording or perch does afterwards.
 */
#pragma once

#include "base/error.h"
#include "sample/attr.h"
#include "sample/branch.h"
#include "sample/location.h"

/* Names with commas between them, in either case. Without a type among them, `any` is implied. */
struct error *branch_filter_parse(const char *text, uint64_t *filter);

/* The same, but refuses the names that only mean something while recording. */
struct error *branch_filter_parse_for_analysis(const char *text, uint64_t *filter);

/* Whether the filter rejects some types of branch, as opposed to privilege levels. */
bool branch_filter_selects_types(uint64_t filter);

/* `target_mode` is the privilege level that the branch arrives at. BRANCH_NONE is unknown. */
bool branch_filter_accepts(uint64_t filter, enum branch_kind kind, struct branch_info info,
                           enum cpu_mode target_mode);

/*
 * For a processor that refuses a type filter: makes the attribute ask for every branch, and notes
 * the filter in it for analysis. False, with nothing changed, if that would be no way out.
 */
bool branch_filter_defer(struct event_attr *attr);

/* The filter that branch_filter_defer noted, or 0. */
uint64_t branch_filter_deferred(const struct event_attr *attr);

/* Whether execution ran straight between any two entries of the event's stacks. */
static inline bool branch_filter_keeps_all_types(const struct event_attr *attr)
{
    return !branch_filter_deferred(attr) && !branch_filter_selects_types(attr->branch_sample_type);
}

/* The type that the recording saved with the entry, or BRANCH_NONE. */
enum branch_kind branch_saved_kind(struct branch_info info);

/* As `perch branches` shows it: "cond", "ind_jmp", ..., and "unknown" for BRANCH_NONE. */
const char *branch_kind_name(enum branch_kind kind);
