/* Small screens over another one, their owner: a menu, a text to read, and a line to type. */
#pragma once

#include "tui/browser.h"

/* Called, once the menu has closed, with the value of the item that was chosen. */
typedef void menu_action(struct screen *owner, int64_t value);

struct menu *menu_open(struct screen *owner, const char *title, menu_action *choose);
PRINTF_LIKE(3) void menu_add(struct menu *menu, int64_t value, const char *format, ...);

/* Puts the cursor on the item that was added last. */
void menu_select_last(struct menu *menu);

/* Long lines are wrapped. */
void pager_open(struct browser *browser, const char *title, const char *text);

/* `accept` is called on Enter, but not on Escape. */
typedef void prompt_action(struct screen *owner, const char *text);
void prompt_open(struct screen *owner, const char *label, prompt_action *accept);
