/* Keys about a tracepoint's data: its whole text, or single fields. */
#pragma once

#include "view/report/report.h"

extern const struct report_key trace_keys[];

/* Reads the recording's tracepoint formats, unless that has been done or it has none. */
struct error *report_open_tracepoints(struct report *report);

typedef VECTOR(struct report_column) column_list;

/*
 * Appends the event's columns for "trace_fields" or "[EVENT.]FIELD[/raw]", where EVENT is a part of
 * a name, or %N for the Nth. False if the word fits no event of the recording.
 */
bool report_find_trace_fields(struct report *report, const struct event *event, const char *word,
                              column_list *columns);
