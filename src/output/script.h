/*
 * A recording as text, sample by sample, in the form that other tools parse. Workers format batches
 * in parallel, mostly by copying text that they made once for each thread and each location.
 */
#pragma once

#include "dwarf/source_text.h"
#include "output/script/fields.h"
#include "pipeline/session.h"

/* The records besides samples that are shown. */
struct shown_records {
    bool tasks, mappings, switches, namespaces, cgroups, losses, rounds, bpf, text_pokes;
};

struct script_options {
    struct field_request fields;
    struct shown_records shows;
    bool hides_call_chains, hides_inlines;
    bool shows_nanoseconds, is_time_relative, is_time_delta;
    bool is_compact;        /* -L: a short command and CPU */
    bool pads_binary_names; /* to line up a call trace */
    bool shows_full_paths;  /* of source files */
    bool uses_intel_syntax;
    unsigned most_blocks;             /* of a branch stack's instructions; 0 for all */
    const char *last_frames;          /* symbols at which a call chain stops, with commas between */
    const char *graph_functions;      /* a call trace shows only these and what they call */
    const char *on_event, *off_event; /* samples are shown from the one to the other */
    bool shows_on_off_events;
    struct source_text_options sources;
};

/* Runs the session and prints to standard output; then logs how far the result can be trusted. */
struct error *script_print(struct session *session, const struct script_options *options);
