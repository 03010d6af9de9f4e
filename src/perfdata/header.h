/* What a recording says about itself: in a file's header, or in a pipe's first records. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

enum { MOST_EVENTS = 1 << 14 };

/* Reads an attr of any size and byte order. The cursor fails if it is cut short. */
struct event_attr attr_read(struct cursor *cursor);

/* Appends attr->size bytes. */
void attr_write(struct buffer *out, const struct event_attr *attr, bool swap);

/* Adds a recorded event with its IDs. */
struct error *header_add_event(struct recording *recording, const struct event_attr *attr,
                               struct cursor ids);

/* Reads events and features from a whole file, whose data is then at `data`. */
struct error *header_read_file(struct recording *recording, struct span file, struct span *data);

/* Keeps a feature, whose bytes must last, and takes in what it says. */
void header_set_feature(struct recording *recording, enum feature feature, struct span bytes);

/* Takes in a record that adds to the header. Others are ignored. */
struct error *header_apply_record(struct recording *recording, const struct record *record);

void header_add_build_id(struct recording *recording, struct cursor body, uint16_t misc);
void header_name_event(struct recording *recording, struct event *event, const char *name);

/* Reads one entry of the old table that names tracepoints. */
void header_read_event_type(struct recording *recording, struct cursor entry);
