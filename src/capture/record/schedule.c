#include "capture/record/schedule.h"

#include "base/number.h"
#include "base/quantity.h"
#include "base/text.h"

static bool add_time(struct delay *delay, const char *text)
{
    uint64_t time;
    if (!number_parse(text, &time) || time > INT32_MAX ||
        (delay->milliseconds.count && time <= *vector_last(&delay->milliseconds)))
        return false;
    vector_push(&delay->milliseconds, time);
    return true;
}

static bool add_ranges(struct delay *delay, const char *text)
{
    CLEANUP(text_list_release) text_list ranges = {0};
    text_split(&ranges, text, ",");
    VECTOR_FOR_EACH (range, &ranges) {
        char *dash = strchr(*range, '-');
        if (!dash)
            return false;
        *dash = '\0';
        if (!add_time(delay, *range) || !add_time(delay, dash + 1))
            return false;
    }
    return ranges.count;
}

struct error *delay_parse(const char *text, struct delay *delay)
{
    delay->milliseconds.count = 0;
    delay->is_set = !text_equal(text, "0");
    if (!delay->is_set || text_equal(text, "-1") || add_time(delay, text) ||
        add_ranges(delay, text))
        return NULL;
    return error_new("'%s' is not milliseconds, -1, or rising ranges such as 10-20,30-40", text);
}

struct error *switching_parse(const char *text, struct switching *switching)
{
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, text, ",");
    *switching = (struct switching){0};
    bool is_sound = true;
    VECTOR_FOR_EACH (word, &words) {
        /* A small m is minutes, so times come first. */
        if (text_equal(*word, "signal"))
            switching->on_signal = true;
        else if (!quantity_parse_seconds(*word, &switching->seconds))
            is_sound &= quantity_parse_bytes(*word, &switching->bytes);
    }
    if (is_sound && switching_is_set(switching) && switching->seconds <= INT32_MAX)
        return NULL;
    return error_new("'%s' is not signal, a size such as 100M or a time such as 30s", text);
}

struct error *snapshots_parse(const char *text, struct snapshots *snapshots)
{
    *snapshots = (struct snapshots){.are_on = true, .at_exit = *text == 'e'};
    const char *size = text + snapshots->at_exit;
    if (!*size || number_parse(size, &snapshots->bytes) ||
        quantity_parse_bytes(size, &snapshots->bytes))
        return NULL;
    return error_new("'%s' is not e (a snapshot at exit), a size, or both as in e64K", text);
}
