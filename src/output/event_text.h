/* A recording's events, as evlist and the header describe them. */
#pragma once

#include "output/attr_text.h"
#include "perfdata/recording.h"

/* An event's attr on one line, with the names that the recording gives to its numbers. */
void event_attr_text(struct buffer *out, const struct recording *recording,
                     const struct event *event, enum attr_layout layout);

/* "name{a,b}" for the group that the event at `index` leads. Returns how many events it named. */
size_t event_group_text(struct buffer *out, const event_list *events, size_t index);

struct event_list_options {
    bool shows_period, shows_groups, shows_attr, shows_trace_fields;
};

/* A line for each event or group. */
struct error *event_list_text(struct buffer *out, const struct recording *recording,
                              const struct event_list_options *options);
