/*
 * Writes a recording, in the format of a file or that of a pipe:
 *
 *     writer_new; features; writer_start; records; more features; writer_finish
 *
 * A file can be read at any moment. Features that are known at the start lie before the data, and
 * each append puts their table after it, so even perf reads what a killed writer leaves. A failed
 * write, as on a full disk, cuts the file back to its last whole record and closes it likewise.
 */
#pragma once

#include "perfdata/encoder.h"
#include "perfdata/recording.h"

struct writer_options {
    int fd; /* stays the caller's; a file must be empty */
    const char *name;
    bool is_pipe_format;
    bool swap;             /* the records to come are not in the host's byte order */
    int compression_level; /* zstd's; 0 for none */
};

struct writer *writer_new(struct writer_options options);
void writer_free(struct writer *writer);
DEFINE_CLEANUP(writer)

/*
 * Empties the feature, marks it present, and gives an encoder for its body. FEATURE_AUXTRACE only
 * needs marking, before the start: the writer indexes the AUXTRACE records that it is given.
 */
struct encoder writer_feature(struct writer *writer, enum feature feature);

/* Writes the header, with the events' attrs, IDs, names and groups. */
struct error *writer_start(struct writer *writer, const event_list *events);

/* Appends whole records, with their payloads. Only those of the kernel's types are compressed. */
struct error *writer_append(struct writer *writer, const void *records, size_t size);

/* Writes the features set since the start. A pipe gets only its build IDs. */
struct error *writer_finish(struct writer *writer);

struct writer_totals {
    uint64_t bytes; /* all that was written */
    uint64_t bytes_before_compression, bytes_after_compression;
};
struct writer_totals writer_totals(const struct writer *writer);

bool writer_is_pipe_format(const struct writer *writer);
