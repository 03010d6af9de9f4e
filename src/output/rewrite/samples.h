/* Encodes the samples of a rewritten recording. `event` is the output's version of the sample's. */
#pragma once

#include "perfdata/encoder.h"

enum {
    SYNTHESIZED_FIELDS = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                         PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
                         PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK,
    MOST_CHAIN_WORDS = 2048,
};

/* In the host's byte order. The oldest branches and outermost frames give way to a record's limit.
 */
void encode_synthesized_sample(struct buffer *out, const struct event *event,
                               const struct sample *sample);

/*
 * Copies a recorded sample, with an identifier if `event` has gained one, and with its frames as a
 * call chain if `event` has lost its stack copy. False if it has grown too large for a record.
 */
bool encode_recorded_sample(struct encoder encoder, const struct event *event,
                            const struct sample *sample, const struct location_table *locations);
