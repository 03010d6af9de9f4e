#include "cli/top_printing.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "base/file.h"
#include "output/terminal.h"
#include "output/top_text.h"

enum { ROWS_WITHOUT_A_TERMINAL = 15 };

struct text_screen {
    const struct report_style *style;
    const char *target;
    bool reads_keys, has_changed_terminal;
    struct termios original;
};

/* A job in the background must leave the terminal alone, or it would be stopped. */
static void take_keyboard(struct text_screen *screen)
{
    bool is_terminal = tcgetattr(STDIN_FILENO, &screen->original) == 0;
    screen->reads_keys = !is_terminal || tcgetpgrp(STDIN_FILENO) == getpgrp();
    struct termios immediate = screen->original;
    immediate.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    screen->has_changed_terminal =
        is_terminal && screen->reads_keys && tcsetattr(STDIN_FILENO, TCSANOW, &immediate) == 0;
}

static void text_screen_release(struct text_screen *screen)
{
    if (screen->has_changed_terminal)
        tcsetattr(STDIN_FILENO, TCSANOW, &screen->original);
}

static bool read_keys(void *context)
{
    struct text_screen *screen = context;
    if (!screen->reads_keys || poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) <= 0)
        return true;
    char keys[64] = "";
    screen->reads_keys = read(STDIN_FILENO, keys, sizeof keys - 1) > 0;
    return !strpbrk(keys, "qQ");
}

static struct error *draw(void *context, const struct top_frame *frame)
{
    const struct text_screen *screen = context;
    struct winsize size;
    bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
    bool fits_screen =
        is_terminal && size.ws_row > TOP_HEADING_LINES + 1 && !screen->style->most_rows;
    struct report_style style = *screen->style;
    style.most_rows = fits_screen ? size.ws_row : screen->style->most_rows ?: ROWS_WITHOUT_A_TERMINAL;
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_text(&text, is_terminal ? CLEAR_SCREEN CUT_LONG_LINES : "");
    TRY(top_text(&text, frame, screen->target, &style));
    /* A row with a call graph takes many lines. */
    for (size_t at = 0, lines = 1; fits_screen && at < text.size; at++) {
        if (text.data[at] == '\n' && ++lines == size.ws_row)
            text.size = at + 1;
    }
    buffer_text(&text, is_terminal ? WRAP_LONG_LINES : "");
    return file_print(&text);
}

struct error *print_top(const struct kernel *kernel, const struct top_options *options,
                        struct event_selection *selection, const struct report_style *style,
                        const char *target)
{
    CLEANUP(text_screen_release) struct text_screen screen = {style, target};
    take_keyboard(&screen);
    return top_run(kernel, options, selection, (struct top_display){&screen, draw, read_keys});
}
