/*
 * Cuts a recording's data into records, whether it is a file, a directory's files or a pipe, and
 * compressed or not. A recording that was cut short ends at its last whole record.
 */
#pragma once

#include "perfdata/byte_source.h"
#include "sample/record.h"

/* Past this ratio of decompressed to compressed bytes, a recording is refused. */
enum { MOST_COMPRESSION_RATIO = 4096 };

enum {
    SIMPLEPERF_FIRST_RECORD = 32768,
    SIMPLEPERF_RECORD_KERNEL_SYMBOLS,
    SIMPLEPERF_RECORD_PIECE = 32772, /* of a record that is too large for perf's header */
    SIMPLEPERF_RECORD_END_OF_PIECES,
    SIMPLEPERF_RECORD_EVENT_ID,
};

/* The next whole records, contiguous in memory. */
struct record_batch {
    struct span bytes; /* empty at the end of the recording */
    uint64_t position; /* of the first; for decompressed ones, of their container */
    uint64_t block;    /* to be kept while they are in use */
    bool is_decompressed;
};

struct input_part {
    struct byte_source source;
    const char *name;
    bool may_end_anywhere; /* it was not finished, so what follows its last record is not damage */
};

struct record_reader {
    bool swap;
    int fd; /* of a stream, else -1 */
    VECTOR(struct input_part) parts;
    size_t part_index;
    VECTOR(struct span) mapped_files;
    struct block_pool blocks;
    uint64_t total_size; /* of all parts; 0 for a stream */
    uint64_t size_read;
    struct decompressor *decompressor;
    char *warning; /* why the recording ended early, or NULL */
};

struct record_reader *record_reader_new(void);
void record_reader_free(struct record_reader *reader);

/* A source of what can be read from `fd`, which the reader takes over. */
struct byte_source record_reader_stream(struct record_reader *reader, int fd);

/*
 * The bytes from the next record on. At least that one is whole and sound; the caller goes on
 * through the others with record_size_if_plain, then says how much it used.
 */
struct error *record_reader_peek(struct record_reader *reader, struct record_batch *batch);
void record_reader_consume(struct record_reader *reader, const struct record_batch *batch,
                           size_t size);

/* Whether more input is there, or comes within the time. */
bool record_reader_is_ready(const struct record_reader *reader, int milliseconds);

/* The size of the kernel's record at `at`; 0 if it is a tool's, damaged or not whole. */
static inline size_t record_size_if_plain(const uint8_t *at, size_t available, bool swap)
{
    if (available < RECORD_HEADER_SIZE || load_u32(at, swap) >= RECORD_FIRST_TOOL_TYPE)
        return 0;
    size_t size = load_u16(at + 6, swap);
    return size >= RECORD_HEADER_SIZE && size <= available ? size : 0;
}

/* The type, bytes and payload of a record that the reader has vouched for. */
struct record record_at(const uint8_t *at, bool swap);
