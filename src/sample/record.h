/* A record of a perf.data stream, not yet parsed. perfdata/records.h gives the bodies. */
#pragma once

#include "sample/sample.h"

/* The types that older system headers lack, and those that only tools write. */
enum {
    RECORD_AUX_OUTPUT_HW_ID = 21,
    RECORD_CALLCHAIN_DEFERRED = 22,
    RECORD_FIRST_TOOL_TYPE = 64,
    RECORD_ATTR = 64,
    RECORD_EVENT_TYPE,
    RECORD_TRACING_DATA,
    RECORD_BUILD_ID,
    RECORD_FINISHED_ROUND,
    RECORD_ID_INDEX,
    RECORD_AUXTRACE_INFO,
    RECORD_AUXTRACE,
    RECORD_AUXTRACE_ERROR,
    RECORD_THREAD_MAP,
    RECORD_CPU_MAP,
    RECORD_STAT_CONFIG,
    RECORD_STAT,
    RECORD_STAT_ROUND,
    RECORD_EVENT_UPDATE,
    RECORD_TIME_CONV,
    RECORD_FEATURE,
    RECORD_COMPRESSED,
    RECORD_FINISHED_INIT,
    RECORD_COMPRESSED2,
    RECORD_BPF_METADATA,
    RECORD_SCHEDSTAT_CPU,
    RECORD_SCHEDSTAT_DOMAIN,
    RECORD_TYPE_LIMIT,
};

enum { RECORD_HEADER_SIZE = 8 };

struct record {
    uint32_t type;
    uint16_t misc;
    bool swap;           /* its byte order is not the host's */
    struct span bytes;   /* header included */
    struct span payload; /* what follows an AUXTRACE or TRACING_DATA record */
    uint64_t position;   /* its offset in the file; in decompressed data, that of the container */
    const struct event *event; /* NULL for the types that tools write */
    struct origin origin;      /* from the sample-id trailer */
};
