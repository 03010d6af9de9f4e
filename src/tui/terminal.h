/*
 * The terminal, while the browser has it. It is given back as it was on every exit and fatal
 * signal. What is written to standard error meanwhile is held back, and shown then.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS
#include <curses.h>

enum {
    KEY_CONTROL_L = 0x0c,
    KEY_CONTROL_U = 0x15,
    KEY_ESCAPE = 0x1b,
    KEY_NONE = -1,
    KEY_HANG_UP = -2,
};

enum color_pair {
    PAIR_HOT = 1,
    PAIR_WARM,
    PAIR_SOURCE,
    PAIR_BAR,
    PAIR_MATCH,
    PAIR_FIRST_FRAME, /* FRAME_SHADES for user code, then as many for the kernel and inlined code */
    FRAME_SHADES = 4,
};

struct terminal {
    SCREEN *screen; /* NULL while closed */
    FILE *keyboard;
    bool has_color;
};

/* Fails, saying why, unless standard output is a terminal that the browser can use. */
struct error *terminal_check(void);

struct error *terminal_open(struct terminal *terminal);
void terminal_close(struct terminal *terminal);

/* A byte or one of curses' keys; Enter is '\n'. KEY_NONE if none has come and `waits` is false. */
int terminal_read_key(const struct terminal *terminal, bool waits);
