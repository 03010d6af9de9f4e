/*
 * Makes the records that perfdata/records.h parses. A kernel record ends with the sample-id trailer
 * of `stamp.event`; records that tools make up belong to the first event, with an origin of zeros.
 */
#pragma once

#include "perfdata/encoder.h"
#include "perfdata/recording.h"
#include "perfdata/records.h"

struct record_stamp {
    const struct event *event;
    struct origin origin;
};

/* Ends a kernel record that encode_record_begin started. */
void encode_stamped_end(struct encoder encoder, size_t start, const struct record_stamp *stamp);

/* As MMAP2. `misc` is the CPU mode, with PERF_RECORD_MISC_MMAP_DATA if it is not code. */
void encode_mmap(struct encoder encoder, const struct mmap_record *mmap, uint16_t misc,
                 const struct record_stamp *stamp);
void encode_comm(struct encoder encoder, const struct comm_record *comm,
                 const struct record_stamp *stamp);

/* A thread that exists already: its mappings follow, so it inherits none. */
void encode_existing_thread(struct encoder encoder, const struct fork_record *fork,
                            const struct record_stamp *stamp);
void encode_ksymbol(struct encoder encoder, const struct ksymbol_record *ksymbol,
                    const struct record_stamp *stamp);

/* An entry of FEATURE_BUILD_ID, which is also the record that a pipe has in its place. */
void encode_build_id(struct encoder encoder, const struct recorded_build_id *build_id);

/* The header of `auxtrace->size` bytes of trace, which must follow it. */
void encode_auxtrace(struct encoder encoder, const struct auxtrace_record *auxtrace);
