/*
 * Abbreviations give the layout of debug entries. They are compiled here for two uses: stepping
 * over an entry, which is most of the work, and picking out the few attributes that perch wants.
 */
#pragma once

#include "base/arena.h"
#include "base/hash_map.h"
#include "dwarf/form.h"

enum attribute {
    ATTRIBUTE_NAME,
    ATTRIBUTE_LINKAGE_NAME,
    ATTRIBUTE_ORIGIN, /* an abstract origin or a specification */
    ATTRIBUTE_LOW_PC,
    ATTRIBUTE_HIGH_PC,
    ATTRIBUTE_RANGES,
    ATTRIBUTE_CALL_FILE,
    ATTRIBUTE_CALL_LINE,
    ATTRIBUTE_DISCRIMINATOR,
    ATTRIBUTE_LINE_TABLE,
    ATTRIBUTE_DIRECTORY,
    ATTRIBUTE_SPLIT_NAME,
    ATTRIBUTE_SPLIT_ID,
    ATTRIBUTE_ADDRESSES_BASE,
    ATTRIBUTE_TEXTS_BASE,
    ATTRIBUTE_RANGES_BASE,
    ATTRIBUTE_IGNORED,
};

struct field {
    uint16_t form;
    uint8_t attribute;
    uint8_t size;      /* or FORM_SIZE_VARIES */
    uint16_t gap;      /* the size of the ignored fixed-size fields before this one */
    uint64_t constant; /* of DW_FORM_implicit_const */
};

struct abbreviation {
    uint64_t code;
    const struct field *fields;
    uint32_t attributes; /* a bit for each that it has */
    uint16_t tag, field_count;
    uint16_t final_gap;
    uint16_t fixed_size; /* of all its fields, unless `size_varies` */
    bool has_children, size_varies;
};

struct abbreviation_table {
    const struct abbreviation *items; /* by code */
    size_t count;
    size_t stored_size;
};

DEFINE_HASH_MAP(abbreviation_map, uint64_t, struct abbreviation_table, hash_u64, EQUAL_SCALARS)

/* Units often share a table. One thread at a time. */
struct abbreviation_cache {
    struct abbreviation_map tables;
    struct arena arena;
};

/* `stored_size` is 0 if the table had been read before. */
struct abbreviation_table abbreviation_cache_get(struct abbreviation_cache *cache,
                                                 struct span section, uint64_t offset,
                                                 struct encoding encoding);
void abbreviation_cache_release(struct abbreviation_cache *cache);

const struct abbreviation *abbreviation_table_search(const struct abbreviation_table *table,
                                                     uint64_t code);

/* NULL if there is none. Compilers number them 1, 2, 3... */
static inline const struct abbreviation *
abbreviation_table_find(const struct abbreviation_table *table, uint64_t code)
{
    if (LIKELY(code - 1 < table->count && table->items[code - 1].code == code))
        return &table->items[code - 1];
    return abbreviation_table_search(table, code);
}
