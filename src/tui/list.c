#include "tui/list.h"

#include "base/number.h"

enum { SIDEWAYS_STEP = 8, LINES_IN_VIEW_AHEAD = 2 };

static size_t less(size_t value, size_t amount)
{
    return value > amount ? value - amount : 0;
}

bool list_move(struct list *list, int key)
{
    size_t page = (size_t)MAX(list->height - 1, 1);
    switch (key) {
    case KEY_UP:
        list->cursor = less(list->cursor, 1);
        break;
    case KEY_DOWN:
        list->cursor++;
        break;
    case KEY_PPAGE:
        list->cursor = less(list->cursor, page);
        list->top = less(list->top, page);
        break;
    case KEY_NPAGE:
    case ' ':
        list->cursor += page;
        list->top += page;
        break;
    case KEY_HOME:
        list->cursor = 0;
        list->skipped = 0;
        break;
    case KEY_END:
        list->cursor = list->count;
        break;
    case KEY_LEFT:
        list->skipped = MAX(list->skipped - SIDEWAYS_STEP, 0);
        break;
    case KEY_RIGHT:
        list->skipped += SIDEWAYS_STEP;
        break;
    default:
        return false;
    }
    list->cursor = MIN(list->cursor, less(list->count, 1));
    return true;
}

void list_jump(struct list *list, size_t index)
{
    size_t height = (size_t)(list->height ?: LINES);
    list->cursor = index;
    if (index < list->top || index + LINES_IN_VIEW_AHEAD >= list->top + height)
        list->top = less(index, height / 2);
}

size_t list_settle(struct list *list, int height)
{
    list->height = MAX(height, 1);
    size_t shown = (size_t)list->height;
    list->cursor = MIN(list->cursor, less(list->count, 1));
    list->top = MIN(list->top, MIN(list->cursor, less(list->count, shown)));
    list->top = MAX(list->top, less(list->cursor + 1, shown));
    return MIN(list->count, list->top + shown);
}

struct strip list_strip(const struct list *list, size_t index, int y)
{
    return (struct strip){y + (int)(index - list->top), 0, COLS,
                          index == list->cursor ? A_REVERSE : A_NORMAL, list->skipped};
}
