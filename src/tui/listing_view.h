/* A listing laid out as lines, with a cursor and the arrows of jumps. */
#pragma once

#include "tui/list.h"
#include "view/annotate/listing_text.h"

struct listing_view {
    struct listing *listing;
    struct buffer text;
    listing_rows rows;
    struct list list;
    bool hides_arrows;
};

/* Makes the lines again, and keeps the cursor's instruction where it is on the screen. */
void listing_view_format(struct listing_view *view, const struct listing_text_options *options);
void listing_view_release(struct listing_view *view);

static inline const struct listing_row *listing_view_row(const struct listing_view *view)
{
    return &view->rows.items[view->list.cursor];
}

static inline const struct listing_instruction *
listing_view_instruction(const struct listing_view *view)
{
    return &view->listing->instructions.items[listing_view_row(view)->instruction];
}

/* The line of an instruction, by its index. */
size_t listing_view_line_of(const struct listing_view *view, uint32_t instruction);

/* The line of the instruction at this address, or of the nearest before it. */
size_t listing_view_line_at(const struct listing_view *view, uint64_t address);

/* The line of the next hottest instruction after the cursor's or before it; 0 asks for the hottest.
 */
size_t listing_view_hot_line(const struct listing_view *view, int step);

/* The next line after the cursor's or before it that holds the text, or SIZE_MAX. */
size_t listing_view_search(const struct listing_view *view, const char *wanted, bool goes_back);

/* The columns' titles at `y`, and the lines under them. */
void listing_view_draw(struct listing_view *view, const struct terminal *terminal, int y);
