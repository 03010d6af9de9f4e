/* The screen of a report's table, for `report` and `top`. */
#pragma once

#include "tui/listing_screen.h"
#include "view/browse/outline.h"

/* For a profile that is still being counted. Keys change the two flags. */
struct live_controls {
    bool is_frozen, forgets;
    struct buffer activity; /* a line about the rate of samples */
};

struct table_screen_options {
    struct listing_source *source; /* with an explorer whose report has been built */
    struct live_controls *live;    /* NULL for a recording */
    /* Appends what there is to know about the recording. */
    void (*describe)(struct buffer *out, const struct report *report);
};

void table_screen_open(struct browser *browser, const struct table_screen_options *options);

/* The rest is for the screen's own files. */
struct table_screen {
    struct screen screen;
    struct table_screen_options options;
    struct explorer *explorer;
    struct outline outline;
    struct list list;
    bool is_inverted; /* call trees go against the report's order */
    bool shows_binaries, hides_headings;
    thread_shares threads; /* those in the open menu */
};

static inline struct table_screen *table_screen_of(struct screen *screen)
{
    return (struct table_screen *)screen;
}

/* NULL if there are no lines. */
static inline const struct outline_line *table_screen_line(const struct table_screen *self)
{
    return self->outline.lines.count ? &self->outline.lines.items[self->list.cursor] : NULL;
}

/* A site of the cursor's line; NULL unless the line is about one function or, if that will do,
 * binary. */
const struct site *table_screen_site(const struct table_screen *self, bool needs_function);

/* table_draw.c */
void table_screen_draw(struct screen *screen, struct buffer *status);
void table_screen_print(struct screen *screen, int key);

/* table_arrange.c: actions that make the report anew. */
void table_screen_zoom_to_thread(struct screen *screen, int key);
void table_screen_zoom_to_code(struct screen *screen, int key);
void table_screen_zoom_out(struct screen *screen, int key);
void table_screen_ask_filter(struct screen *screen, int key);
void table_screen_ask_limit(struct screen *screen, int key);
void table_screen_ask_order(struct screen *screen, int key);
void table_screen_toggle_option(struct screen *screen, int key);
void table_screen_sort_by_event(struct screen *screen, int key);
