/*
 * Drawing lines of text. Text is UTF-8, ends at a NUL or a newline, and may hold the codes of
 * view/color.h. Widths are in the terminal's cells.
 */
#pragma once

#include "base/buffer.h"
#include "tui/terminal.h"
#include "view/color.h"

/* A stretch of one line of the screen. */
struct strip {
    int y, x, width;
    attr_t style; /* if set, it replaces the text's colours */
    int skipped;  /* cells of the text that are scrolled off to the left */
};

/* Fills the whole strip. */
void draw_text(const struct terminal *terminal, struct strip strip, const char *text);

static inline void draw_line(const struct terminal *terminal, int y, attr_t style, const char *text)
{
    draw_text(terminal, (struct strip){y, 0, COLS, style}, text);
}

/* For titles and the status line. */
static inline attr_t draw_bar_style(const struct terminal *terminal)
{
    return terminal->has_color ? COLOR_PAIR(PAIR_BAR) | A_BOLD : A_REVERSE;
}

int draw_width(const char *text);

/* Appends the line without its colour codes. */
void draw_plain(struct buffer *out, const char *text);

/* Appends text that has no colours, padded or cut to exactly `width`. */
void draw_fit(struct buffer *out, const char *text, int width);
