/* Which samples a command looks at. */
#pragma once

/* Comma-separated lists as users type them, or NULL. */
struct filter_options {
    const char *comms, *pids, *tids, *cpus, *dsos, *symbols;
    const char *time; /* "START,STOP ...", "10%/2" or "0%-10%,30%-40%" */
};
