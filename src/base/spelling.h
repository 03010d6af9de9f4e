/* The known names that are nearest to one that a user misspelt. */
#pragma once

#include "base/buffer.h"

enum { SPELLING_MOST_NAMES = 5 };

/* Set `typed` and zero the rest. The offered names must outlive it. */
struct spelling {
    const char *typed;
    size_t count;
    struct spelling_match {
        const char *name;
        unsigned distance;
    } nearest[SPELLING_MOST_NAMES]; /* best first; ties are in alphabetical order */
};

/* Keeps the name if it is a few edits away, in either case, or contains what was typed. */
void spelling_offer(struct spelling *spelling, const char *name);

/* Appends "; did you mean a, b or c?", or nothing if no name came near. */
void spelling_suggest(const struct spelling *spelling, struct buffer *out);
