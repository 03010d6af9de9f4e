/* Finds the event that a record belongs to, and reads the fields that this event asked for. */
#pragma once

#include "perfdata/recording.h"

/* Holds a sample's details, and its arrays where they cannot be used in place. One per worker. */
struct sample_scratch {
    struct sample zeros; /* copying these is several times faster than how compilers clear memory */
    struct sample_details details;
    VECTOR(struct counter_value) counters;
    size_t used;
    uint64_t words[UINT16_MAX / sizeof(uint64_t) + 1]; /* as many as a record can hold */
};

/* The size of the sample-id trailer that ends this event's records other than samples. */
size_t event_trailer_size(const struct event *event);

/* Where in this event's samples the time is, or 0 if they have none. */
size_t event_sample_time_offset(const struct event *event);

/* NULL if the sample's ID is not one of the recording's. */
const struct event *recording_event_of_sample(const struct recording *recording, struct span bytes);

/* Sets `event` and `origin` of a kernel's record other than a sample. */
void recording_identify_record(const struct recording *recording, struct record *record);

/* False if the record is too short for the event's fields. */
bool sample_parse(const struct event *event, struct span bytes, bool swap,
                  struct sample_scratch *scratch, struct sample *sample);

void sample_scratch_free(struct sample_scratch *scratch);
DEFINE_CLEANUP(sample_scratch)
