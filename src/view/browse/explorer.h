/*
 * A report that a user moves around in: one of its tables is current, and it can be zoomed to some
 * threads or a binary. It must not move in memory once initialised.
 */
#pragma once

#include "profile/code_counter.h"
#include "view/report/report.h"

enum zoom_kind { ZOOM_THREAD, ZOOM_PROCESS, ZOOM_COMMAND, ZOOM_BINARY, ZOOM_KERNEL };

struct zoom {
    enum zoom_kind kind;
    int32_t id;                  /* of the thread or process */
    const char *comm;            /* for the first three kinds */
    const struct object *object; /* for ZOOM_BINARY; NULL where nothing was mapped */
};

static inline bool zoom_is_on_code(const struct zoom *zoom)
{
    return zoom->kind >= ZOOM_BINARY;
}

struct explorer {
    struct report *report;
    size_t table;
    VECTOR(struct zoom) zooms; /* oldest first; at most one on code and one on threads */
    struct arena texts;        /* for options that a user types */

    struct code_counter *branch_counter; /* if samples have branch stacks */
    struct sink branch_sink;
    struct code_counts *counts; /* made when first asked for */
};

/* Before the run. It makes the report count all that zooming needs. */
void explorer_init(struct explorer *explorer, struct report *report);
void explorer_release(struct explorer *explorer);

/* Use it in place of the report's. */
struct sink explorer_sink(struct explorer *explorer);

/* NULL if there are no samples. */
const struct report_table *explorer_table(const struct explorer *explorer);

/* Call it when the report has been built again, or another table has been made current. */
void explorer_forget(struct explorer *explorer);

/* Applies the zooms and these options. If they do not suit, the report stays as it was. */
struct error *explorer_arrange(struct explorer *explorer, const struct report_options *options);

/* The zoom on code, or that on threads; NULL if there is none. */
const struct zoom *explorer_find_zoom(const struct explorer *explorer, bool on_code);
void explorer_remove_zoom(struct explorer *explorer, const struct zoom *zoom);

/* Appends ", thread: cc1 (1234)" and the like for each zoom and for the symbol filter. */
void explorer_describe(const struct explorer *explorer, struct buffer *out);

struct thread_share {
    struct zoom zoom;
    uint64_t period;
};

typedef VECTOR(struct thread_share) thread_shares;

/* The current table's threads that a row may stand for, busiest first. */
void explorer_list_threads(const struct explorer *explorer, const struct report_row *row,
                           thread_shares *threads);

/* For listings of the current table, as it is zoomed. Valid until explorer_forget. */
const struct code_counts *explorer_code_counts(struct explorer *explorer);
