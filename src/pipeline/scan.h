/*
 * The one serial pass: it reads little more than each record's header and time, and cuts the input
 * into runs for the workers. A mapped file is one window. A stream is cut at its round marks, which
 * promise that nothing older than the round before is still to come.
 */
#pragma once

#include "base/number.h"
#include "perfdata/record_reader.h"
#include "pipeline/session.h"
#include "pipeline/stretch.h"

/* Records that lie next to each other and whose times do not fall. */
struct run {
    const uint8_t *at, *end;
    struct moment first; /* of the record at `at`; orders rise by record sizes */
    uint64_t last_time;
    uint64_t position, block;
    uint64_t input_done; /* for the progress bar */
    bool has_own_times;  /* otherwise all its records count as made at first.time */
    bool has_samples, is_decompressed;
};
typedef VECTOR(struct run) run_list;

/* The size of the run's record at `at`. A tool's record is a run of its own. */
static inline size_t run_record_size(const struct run *run, const uint8_t *at, bool swap)
{
    return load_u32(at, swap) < RECORD_FIRST_TOOL_TYPE ? load_u16(at + 6, swap)
                                                       : (size_t)(run->end - at);
}

static inline uint64_t run_record_position(const struct run *run, const uint8_t *at)
{
    return run->position + (run->is_decompressed ? 0 : (size_t)(at - run->at));
}

/* `time` is the record's own. */
static inline struct moment run_record_moment(const struct run *run, const uint8_t *at,
                                              uint64_t time)
{
    return (struct moment){run->has_own_times ? time : run->first.time,
                           run->first.order + (size_t)(at - run->at)};
}

/* A record that the session itself must act on. */
struct noted_record {
    const uint8_t *at;
    struct moment when;
    uint64_t position, block;
};
typedef VECTOR(struct noted_record) noted_records;

struct window {
    run_list runs;
    noted_records noted;
    uint64_t watermark; /* nothing at or before this time is still to come; NO_TIME at the end */
};

/* How to tell a record's time. It does not change once samples flow. */
struct record_clock {
    const struct recording *recording;
    bool is_used; /* false if other records lack times, so only file order relates them */
    size_t sample_time_offset; /* if all events agree on one, else 0 */
};

struct scanner {
    struct recording *recording;
    struct record_clock clock;
    struct stretch_finder stretches; /* without a time offset, samples are taken one by one */
    struct session_totals totals;
    uint64_t order, latest_time, latest_time_of_last_round, watermark;
    bool is_in_header;
    bool reads_all; /* the whole input is to be one window */
    bool has_trace, has_deferred_chains, is_at_end;
};

struct scanner scanner_over(struct recording *recording);

/* Reads up to the first sample, and lets those records complete the recording's header. */
struct error *scanner_read_header(struct scanner *scanner, struct window *window);

/* Lets workers do most of the scanning of a plain file. */
void scanner_look_ahead(struct scanner *scanner, unsigned jobs);

/* Adds the next window's records. */
struct error *scanner_read_window(struct scanner *scanner, struct window *window);

uint64_t record_clock_slow_time(const struct record_clock *clock, const uint8_t *at);

/* 0 for a record without a time. Tools give that to the records they make up, too. */
static inline uint64_t record_clock_time(const struct record_clock *clock, const uint8_t *at)
{
    bool swap = clock->recording->swap;
    size_t offset = clock->sample_time_offset;
    if (LIKELY(offset && load_u32(at, swap) == PERF_RECORD_SAMPLE &&
               offset + sizeof(uint64_t) <= load_u16(at + 6, swap)))
        return MIN(load_u64(at + offset, swap), NO_TIME - 1);
    return record_clock_slow_time(clock, at);
}

/* The record with its event and origin. */
struct record noted_record_open(const struct recording *recording,
                                const struct noted_record *noted);
