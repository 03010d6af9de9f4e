/*
 * CoreSight trace in a perf.data file. AUXTRACE_INFO describes the trace units, AUXTRACE records
 * hold the copied buffers, and each AUX record marks a fragment in them.
 */
#pragma once

#include "hwtrace/input.h"
#include "perfdata/recording.h"

struct cs_etm_record {
    struct record record;
    struct moment when;
};

/* Those that bear on the trace, in file order. */
typedef VECTOR(struct cs_etm_record) cs_etm_records;

bool cs_etm_wants_record(uint32_t type);

/* `info` is what follows the type in AUXTRACE_INFO. `pmu_type` gets the type of the trace event. */
struct error *cs_etm_read_units(struct cursor info, struct trace_input *input, uint32_t *pmu_type);

/* Reads the trace IDs, the clock and the fragments. The records' bytes must outlive the input. */
struct error *cs_etm_read_trace(const cs_etm_records *records, const struct recording *recording,
                                struct trace_input *input);
