/* The steps that fill a listing, in their order. Instructions and code items correspond by index.
 */
#pragma once

#include "view/annotate/listing.h"

void listing_add_instructions(struct listing *listing, const struct function_code *code);
void listing_add_counts(struct listing *listing, const struct function_code *code);
void listing_add_lines(struct listing *listing, const struct function_code *code,
                       struct source_texts *texts);

/* Zeroed, one for each column. */
static inline struct code_weight *listing_new_weights(struct listing *listing)
{
    return ARENA_NEW_ARRAY(&listing->arena, struct code_weight, listing->counts->columns.count);
}
