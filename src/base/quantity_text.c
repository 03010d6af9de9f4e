#include "base/quantity_text.h"

#include <time.h>

#include "base/number.h"

void size_text(struct buffer *out, uint64_t bytes)
{
    const char *unit = "BKMG";
    for (; bytes >= 2 * 1024 && unit[1]; unit++)
        bytes /= 1024;
    buffer_unsigned(out, bytes, 0);
    buffer_char(out, *unit);
}

void page_size_text(struct buffer *out, uint64_t bytes)
{
    if (bytes)
        size_text(out, bytes);
    else
        buffer_text(out, "N/A");
}

static void fraction_text(struct buffer *out, uint64_t time, bool shows_nanoseconds)
{
    uint64_t nanoseconds = time % NANOSECONDS_PER_SECOND;
    if (shows_nanoseconds)
        buffer_zero_padded(out, nanoseconds, 9);
    else
        buffer_zero_padded(out, nanoseconds / 1000, 6);
}

void seconds_text(struct buffer *out, uint64_t time, int width, bool shows_nanoseconds)
{
    buffer_unsigned(out, time / NANOSECONDS_PER_SECOND, width);
    buffer_char(out, '.');
    fraction_text(out, time, shows_nanoseconds);
}

void date_text(struct buffer *out, uint64_t time, bool shows_nanoseconds)
{
    enum { DATE_SIZE = 32 };
    time_t seconds = (time_t)(time / NANOSECONDS_PER_SECOND);
    struct tm local = {0};
    localtime_r(&seconds, &local);
    char *date = buffer_room(out, DATE_SIZE);
    out->size += strftime(date, DATE_SIZE, "%F %T.", &local);
    fraction_text(out, time, shows_nanoseconds);
}
