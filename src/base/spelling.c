#include "base/spelling.h"

#include <ctype.h>

#include "base/number.h"

enum { LONGEST_COMPARED = 128, SHORTEST_PART = 3 };

/* Levenshtein's distance. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = (unsigned)j;
    for (size_t i = 0; i < a_length; i++) {
        unsigned diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            bool differs = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            unsigned best = MIN(diagonal + differs, MIN(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[b_length];
}

static bool measure(const char *typed, const char *name, unsigned *distance)
{
    size_t typed_length = strlen(typed), length = strlen(name);
    size_t longer = MAX(length, typed_length), gap = longer - MIN(length, typed_length);
    size_t most_edits = MAX(2, typed_length / 3);
    if (longer <= LONGEST_COMPARED && gap <= most_edits) {
        *distance = edit_distance(typed, typed_length, name, length);
        if (*distance <= most_edits)
            return true;
    }
    *distance = (unsigned)gap;
    return typed_length >= SHORTEST_PART && strcasestr(name, typed);
}

void spelling_offer(struct spelling *spelling, const char *name)
{
    unsigned distance;
    if (!measure(spelling->typed, name, &distance))
        return;
    size_t at = 0;
    for (; at < spelling->count; at++) {
        const struct spelling_match *other = &spelling->nearest[at];
        int order = COMPARE(distance, other->distance) ?: strcmp(name, other->name);
        if (order == 0)
            return;
        if (order < 0)
            break;
    }
    if (at == SPELLING_MOST_NAMES)
        return;
    spelling->count = MIN(spelling->count + 1, SPELLING_MOST_NAMES);
    for (size_t i = spelling->count - 1; i > at; i--)
        spelling->nearest[i] = spelling->nearest[i - 1];
    spelling->nearest[at] = (struct spelling_match){name, distance};
}

void spelling_suggest(const struct spelling *spelling, struct buffer *out)
{
    for (size_t i = 0; i < spelling->count; i++) {
        bool is_last = i + 1 == spelling->count;
        buffer_text(out, i == 0 ? "; did you mean " : is_last ? " or " : ", ");
        buffer_text(out, spelling->nearest[i].name);
        if (is_last)
            buffer_char(out, '?');
    }
}
