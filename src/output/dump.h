/* A recording record by record. Each of these runs the session and prints to standard output. */
#pragma once

#include "pipeline/session.h"

/* --stats: how many records of each type there are, in all and for each event. */
struct error *dump_stats(struct session *session, bool skips_empty_events);

/* -D: every record in hexadecimal and decoded, in file order; then the counts of --stats. */
struct error *dump_records(struct session *session);
