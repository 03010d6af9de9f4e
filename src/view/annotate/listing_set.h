/*
 * Listings made ahead, for a front end that cannot ask for more: the hottest functions, and those
 * that they call. Their instructions are numbered through from 1, as *spots*.
 */
#pragma once

#include "base/text.h"
#include "view/annotate/listing.h"

enum { NO_SPOT = 0 };

struct listing_entry {
    struct code_function function;
    struct listing *listing;
    uint32_t first_spot;
};

struct listing_set {
    VECTOR(struct listing_entry) entries; /* hottest first */
    text_list problems;                   /* the distinct reasons why hot code is missing */
};

void listing_set_fill(struct listing_set *set, const struct listing_context *context,
                      const struct filter *scope, unsigned jobs);
void listing_set_release(struct listing_set *set);

/* The place may be of another session on the same recording. NO_INDEX if it is in no listing. */
uint32_t listing_set_find(const struct listing_set *set, struct place place);
uint32_t listing_entry_spot(const struct listing_entry *entry, uint64_t offset);
