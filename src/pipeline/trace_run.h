/*
 * The schedule for a trace: decode a window in parallel, stitch it on one thread, then make and
 * deliver its samples in parallel, batch by batch.
 */
#pragma once

#include "hwtrace/synth/samples.h"
#include "pipeline/delivery.h"
#include "pipeline/trace_problems.h"

struct trace_job {
    struct decoding_options decoding;
    struct sample_recipe recipe; /* the run fills in its table and its way of delivery */
    bool makes_flows;
};

void trace_run(const struct trace_job *job, struct delivery *delivery,
               struct trace_problems *problems);
