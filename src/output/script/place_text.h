/*
 * The text for an address: its digits, symbol, binary and source line, as the fields ask. A worker
 * makes it once for each location. Only the digits depend on the process, and they are overwritten
 * in place when they change.
 */
#pragma once

#include "base/text.h"
#include "output/script/fields.h"
#include "output/script/quick_text.h"

enum place_form {
    PLACE_FRAME,  /* whole lines of a call chain, with those of inlined functions */
    PLACE_INLINE, /* "ADDRESS SYMBOL (BINARY)", within a line */
    PLACE_NAME,   /* "SYMBOL (BINARY)" */
};

/* What all of a script's places have in common. */
struct place_style {
    struct location_table *locations;
    bool shows_inlines, shows_full_paths;
    text_list last_frames;
};

struct place_text {
    uint64_t address; /* as `text` now spells it */
    uint32_t size;
    uint32_t address_count : 31;
    uint32_t is_last_frame : 1;
    const uint32_t *address_offsets;
    char text[]; /* with slack */
};

struct place_cache {
    const struct place_style *style;
    enum place_form form;
    field_set fields;
    VECTOR(struct place_text *) places; /* by location */
    struct arena arena;
    struct buffer scratch;
};

/* The fields that a place's text depends on. */
#define PLACE_FIELDS \
    (FIELD_SYMBOL | FIELD_SYMBOL_OFFSET | FIELD_BINARY | FIELD_BINARY_OFFSET | FIELD_SOURCE_LINE)

struct place_text *place_cache_add(struct place_cache *cache, location_id location);
void place_cache_release(struct place_cache *cache);

static inline const struct place_text *place_append(struct buffer *out, struct place_cache *cache,
                                                    location_id location, uint64_t address)
{
    struct place_text *place =
        location < cache->places.count ? cache->places.items[location] : NULL;
    if (UNLIKELY(!place))
        place = place_cache_add(cache, location);
    if (place->address != address) {
        place->address = address;
        for (uint32_t i = 0; i < place->address_count; i++)
            put_address(place->text + place->address_offsets[i], address);
    }
    append_with_slack(out, place->text, place->size);
    return place;
}

/* NULL for NO_LOCATION, and where nothing was mapped. */
struct location *place_mapped(const struct place_style *style, location_id location);

/* NULL if it has none. */
const struct symbol *place_symbol(const struct place_style *style, location_id location);

const char *place_binary_name(const struct place_style *style, location_id location);

/* Appends `prefix` and "FILE:LINE", or "BINARY[ADDRESS]" if that is unknown; nothing if unmapped.
 */
void place_source_line(struct buffer *out, const struct place_style *style, location_id location,
                       const char *prefix);

/* The address as objdump shows it in the location's binary; `fallback` if there is none. */
uint64_t place_file_address(const struct place_style *style, location_id location,
                            uint64_t fallback);
