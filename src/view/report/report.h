/*
 * A report is a profile arranged in tables. Make one, run the session into its sink, and build it.
 * It can be built again: when more has been counted, or with other options.
 */
#pragma once

#include "view/report/table.h"

/* Where an event of the recording is shown. */
struct report_place {
    struct report_table *table; /* NULL if nowhere */
    size_t event;
};

struct report {
    struct session *session;
    /* They may change between builds, as far as the profile's fields allow. */
    struct report_options options;

    /* Settled when the run starts. */
    enum report_mode mode;
    bool has_stacks; /* the recording does */
    struct profile *profile;
    struct tracepoints *tracepoints; /* NULL unless a key needs them */
    struct resolver *resolver;       /* for the kernel addresses in their data */

    /* Made by each build, which frees those of the one before. */
    bool has_children, has_call_graphs;
    enum call_order call_order;
    struct names *names;
    bool names_have_lines;
    struct call_labels labels;
    VECTOR(struct report_table *) tables;
    VECTOR(struct report_place) places; /* by event index */
    VECTOR(bool) is_parent;             /* by function: it matches --parent; empty if not needed */
    struct arena arena;
};

struct report *report_new(struct session *session, const struct report_options *options);
void report_free(struct report *report);
DEFINE_CLEANUP(report)

/* Its context is the report. Its `start` refuses options that do not suit the recording. */
struct sink report_sink(struct report *report);

/* Makes tables of all that has been counted. Call it after the run, or in the sink's `pause`. */
struct error *report_build(struct report *report);

/* Runs the session into the sink, and builds. */
struct error *report_run(struct report *report);

/* Builds with other options, but of what the last build saw, and with its names if they suit. */
struct error *report_rearrange(struct report *report);

static inline bool report_keeps_site(const struct report *report, uint32_t site)
{
    const struct report_options *options = &report->options;
    return !options->keeps_site ||
           options->keeps_site(options->keeps_context, &report->names->sites.items[site]);
}

/* --fields replaces the default columns, rather than adding to them. */
static inline bool report_has_own_fields(const struct report *report)
{
    return report->options.fields && report->options.fields[0] != '+';
}

static inline struct report_place report_place_of(const struct report *report, uint32_t context)
{
    return report->places.items[profile_context(report->profile, context)->event->index];
}

/* The first function on the entry's path that matches --parent, or NULL. */
const struct function *report_parent_of(const struct report *report,
                                        const struct profile_entry *entry);

/* The site that the entry's samples belong to; for branches, that of their target. */
uint32_t report_site_of(const struct report *report, const struct profile_entry *entry);

enum entry_standing {
    ENTRY_SHOWN,
    ENTRY_FILTERED_OUT, /* it still counts towards absolute percentages */
    ENTRY_DROPPED,
};
enum entry_standing report_standing_of(const struct report *report,
                                       const struct profile_entry *entry);
