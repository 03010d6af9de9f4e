#include "pipeline/time_ranges.h"

#include <ctype.h>
#include <math.h>

#include "base/number.h"
#include "base/text.h"

/* Reads seconds with up to nine decimals, exactly. Leaves `time` alone where there are none. */
static const char *read_seconds(const char *text, uint64_t *time)
{
    if (!isdigit((unsigned char)*text) && *text != '.')
        return text;
    uint64_t seconds = 0, fraction = 0, unit = NANOSECONDS_PER_SECOND;
    for (; isdigit((unsigned char)*text) && seconds < UINT32_MAX / 2; text++)
        seconds = seconds * 10 + (uint64_t)(*text - '0');
    if (*text == '.')
        for (text++; isdigit((unsigned char)*text) && unit > 1; text++)
            fraction += (unit /= 10) * (uint64_t)(*text - '0');
    *time = seconds * NANOSECONDS_PER_SECOND + fraction;
    return text;
}

static bool parse_seconds(const char *text, struct time_range *range)
{
    text = read_seconds(text, &range->first);
    if (*text == ',')
        text = read_seconds(text + 1, &range->last);
    if (!range->last)
        range->last = UINT64_MAX;
    return !*text && range->first <= range->last;
}

/* NULL unless the text starts with a number and a percent sign. */
static const char *read_share(const char *text, double *share)
{
    char *end;
    *share = strtod(text, &end) / 100;
    return end != text && *end == '%' && *share >= 0 ? end + 1 : NULL;
}

static bool parse_shares(const char *text, struct time_range *range)
{
    double share;
    uint64_t slice = 1;
    text = read_share(text, &share);
    if (text && *text == '-') {
        range->from_share = share;
        text = read_share(text + 1, &range->to_share);
        if (!text || *text)
            return false;
    } else if (text && (!*text || (*text == '/' && number_parse(text + 1, &slice) && slice))) {
        range->from_share = share * (double)(slice - 1);
        range->to_share = share * (double)slice;
    } else {
        return false;
    }
    return range->from_share <= range->to_share && range->to_share < 1 + 1e-9;
}

struct error *time_ranges_parse(struct time_ranges *ranges, const char *text)
{
    CLEANUP(text_list_release) text_list pieces = {0};
    ranges->are_shares = strchr(text, '%');
    text_split(&pieces, text, ranges->are_shares ? ", " : " ");
    VECTOR_FOR_EACH (piece, &pieces) {
        struct time_range *range = vector_push(&ranges->list, (struct time_range){0});
        if (!(ranges->are_shares ? parse_shares : parse_seconds)(*piece, range))
            return error_new("--time: '%s' is not a stretch of time; write START,STOP in seconds, "
                             "or shares such as 10%%/2 or 0%%-10%%",
                             *piece);
    }
    return NULL;
}

void time_ranges_place(struct time_ranges *ranges, uint64_t first, uint64_t last)
{
    double length = (double)((last - first) & INT64_MAX);
    VECTOR_FOR_EACH (range, &ranges->list) {
        range->first = first + (uint64_t)round(range->from_share * length);
        range->last = first + (uint64_t)round(range->to_share * length);
        /* Neighbouring slices must not share a sample. */
        range->last -= range->last > range->first && range->last < last;
    }
}

bool time_ranges_cover(const struct time_ranges *ranges, uint64_t time)
{
    VECTOR_FOR_EACH (range, &ranges->list)
        if (time >= range->first && time <= range->last)
            return true;
    return !ranges->list.count;
}
