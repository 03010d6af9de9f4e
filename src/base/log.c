#include "base/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/lock.h"
#include "base/number.h"
#include "base/text.h"

enum { BAR_WIDTH = 30, FIRST_DRAW_NS = 400000000, REDRAW_NS = 100000000 };

static struct {
    pthread_mutex_t mutex;
    enum log_level level;
    uint64_t next_draw; /* 0 while no work is under way */
    bool bar_is_shown;
} sink = {.mutex = PTHREAD_MUTEX_INITIALIZER};

void log_set_level(enum log_level level)
{
    sink.level = level;
}

enum log_level log_level(void)
{
    return sink.level;
}

static void erase_bar(void)
{
    if (sink.bar_is_shown)
        fputs("\r\033[K", stderr);
    sink.bar_is_shown = false;
}

static void print_message(char *message)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_text(&text, "perch: ");
    buffer_printable_text(&text, message);
    buffer_char(&text, '\n');
    free(message);
    LOCK_SCOPE(&sink.mutex);
    erase_bar();
    fputs(buffer_string(&text), stderr);
}

void log_error(const char *format, ...)
{
    print_message(TEXT_FORMAT_ARGUMENTS(format));
}

void log_warning(const char *format, ...)
{
    if (sink.level >= LOG_NORMAL)
        print_message(TEXT_FORMAT_ARGUMENTS(format));
}

void log_verbose(const char *format, ...)
{
    if (sink.level >= LOG_VERBOSE)
        print_message(TEXT_FORMAT_ARGUMENTS(format));
}

static void draw_bar(const char *activity, uint64_t done, uint64_t total)
{
    if (total) {
        double share = MIN((double)done / (double)total, 1.0);
        int filled = (int)(share * BAR_WIDTH);
        fprintf(stderr, "\r%s [%-*.*s] %3.0f%%\033[K", activity, BAR_WIDTH, filled,
                "##############################", share * 100);
    } else {
        fprintf(stderr, "\r%s: %" PRIu64 " MB\033[K", activity, done >> 20);
    }
    sink.bar_is_shown = true;
}

void log_progress(const char *activity, uint64_t done, uint64_t total)
{
    uint64_t now = clock_monotonic_ns();
    LOCK_SCOPE(&sink.mutex);
    if (!sink.next_draw)
        sink.next_draw = now + FIRST_DRAW_NS;
    if (now < sink.next_draw)
        return;
    sink.next_draw = now + REDRAW_NS;
    if (sink.level >= LOG_NORMAL && isatty(STDERR_FILENO))
        draw_bar(activity, done, total);
}

void log_progress_end(void)
{
    LOCK_SCOPE(&sink.mutex);
    erase_bar();
    sink.next_draw = 0;
}
