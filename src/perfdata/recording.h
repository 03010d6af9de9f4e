/*
 * An opened perf.data file, pipe or directory: its events and header features. A pipe announces
 * those in records, so they are complete only once its first samples have been reached.
 */
#pragma once

#include "arch/machine.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/hash_map.h"
#include "sample/build_id.h"
#include "sample/record.h"

enum { PIPE_HEADER_SIZE = 16 }; /* the magic, and this size */

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID,
    FEATURE_HOSTNAME,
    FEATURE_OS_RELEASE,
    FEATURE_VERSION,
    FEATURE_ARCH,
    FEATURE_CPU_COUNT,
    FEATURE_CPU_DESCRIPTION,
    FEATURE_CPU_ID,
    FEATURE_TOTAL_MEMORY,
    FEATURE_COMMAND_LINE,
    FEATURE_EVENT_DESCRIPTION,
    FEATURE_CPU_TOPOLOGY,
    FEATURE_NUMA_TOPOLOGY,
    FEATURE_BRANCH_STACK,
    FEATURE_PMU_MAPPINGS,
    FEATURE_GROUP_DESCRIPTION,
    FEATURE_AUXTRACE,
    FEATURE_STAT,
    FEATURE_CACHE,
    FEATURE_SAMPLE_TIME,
    FEATURE_MEMORY_TOPOLOGY,
    FEATURE_CLOCK_ID,
    FEATURE_DIRECTORY_FORMAT,
    FEATURE_BPF_PROGRAM_INFO,
    FEATURE_BPF_BTF,
    FEATURE_COMPRESSED,
    FEATURE_CPU_PMU_CAPABILITIES,
    FEATURE_CLOCK_DATA,
    FEATURE_HYBRID_TOPOLOGY,
    FEATURE_PMU_CAPABILITIES,
    FEATURE_CPU_DOMAIN_INFO,
    FEATURE_ELF_MACHINE,
    FEATURE_CACHE_LINE_SIZE,
    FEATURE_MEMORY_RANGES,
    FEATURE_SIMPLEPERF_FILE = 128,
    FEATURE_SIMPLEPERF_META_INFO = 129,
    FEATURE_SIMPLEPERF_FILE2 = 132,
    FEATURE_UNFINISHED = 255, /* perch's own: the recorder had not stopped when it wrote this */
    FEATURE_LIMIT = 256,
};

struct recorded_build_id {
    const char *path;
    struct build_id id;
    enum cpu_mode cpu_mode;
    int32_t pid;
};

/* What an event ID stands for. The CPU and thread come from ID_INDEX, else they are -1. */
struct event_id {
    struct event *event;
    int32_t index, cpu, tid;
};
DEFINE_HASH_MAP(event_id_map, uint64_t, struct event_id, hash_u64, EQUAL_SCALARS)

struct recording {
    const char *name;        /* for messages: the path, or "standard input" */
    const char *directory;   /* if it is one, else NULL */
    struct archive *archive; /* that it was opened from, else NULL */
    bool swap;               /* its byte order is not the host's */
    bool is_pipe_format;
    bool is_unfinished; /* a file that ends before its features, which are therefore unknown */
    uint64_t data_offset, data_size; /* as the header of a file gives them */
    int64_t modified_at;             /* seconds since 1970 */

    event_list events;
    struct event_id_map ids;

    /* Each feature's bytes, in the recording's byte order. `data` is NULL if it is absent. */
    struct span features[FEATURE_LIMIT];

    /* Parsed from the features. Absent texts are NULL. */
    const char *hostname, *os_release, *arch_name;
    struct machine machine;
    VECTOR(struct recorded_build_id) build_ids;

    struct span kallsyms; /* simpleperf's copy, which comes before the samples; else empty */
    struct buffer pieces; /* of the record that simpleperf has split, so far */

    struct arena arena;
    struct record_reader *reader;
};

/* "-" is standard input. */
struct error *recording_open(const char *path, struct recording **recording);

/* Takes over `fd`, which may be a pipe that is still being written. */
struct error *recording_open_fd(int fd, const char *name, struct recording **recording);

/* `bytes` must outlive the recording. */
struct error *recording_open_memory(struct span bytes, const char *name,
                                    struct recording **recording);

void recording_free(struct recording *recording);
DEFINE_CLEANUP(recording)

/* A cursor over a feature; failed from the start if it is absent. */
struct cursor recording_feature(const struct recording *recording, enum feature feature);

/* Reads the length-prefixed, padded string that features use. */
const char *feature_read_text(struct cursor *cursor);

/* Adds an event, such as one synthesized from a trace. Without a name, `attr` gives it one. */
struct event *recording_add_event(struct recording *recording, const struct event_attr *attr,
                                  const char *name);
