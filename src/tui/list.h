/* The cursor and scroll position of a list of lines. A zeroed list is at its start. */
#pragma once

#include "tui/draw.h"

struct list {
    size_t count, cursor, top;
    int height;  /* as last drawn */
    int skipped; /* cells scrolled off to the left */
};

/* Acts on the arrows, Page Up and Down, Space, Home and End. False for any other key. */
bool list_move(struct list *list, int key);

/* Moves the cursor, and brings it to the middle of the screen if it was not in sight. */
void list_jump(struct list *list, size_t index);

/* Scrolls until the cursor is in sight, and returns the index after the last line that is. */
size_t list_settle(struct list *list, int height);

/* Where a line goes on the screen, if the list starts at `y`. */
struct strip list_strip(const struct list *list, size_t index, int y);
