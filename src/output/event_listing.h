/* The forms of `perch list`. */
#pragma once

#include "event/listing.h"

struct listing_style {
    bool has_descriptions, has_encodings;
};

void event_listing_text(struct buffer *out, const listed_event_list *events,
                        struct listing_style style);

/* An array of objects with perf's keys. */
void event_listing_json(struct buffer *out, const listed_event_list *events);

/* Only the names and aliases, on one line, for shell completion. */
void event_listing_words(struct buffer *out, const listed_event_list *events);
