/*
 * A unit is the tree of debug entries of one compiled file. With split DWARF the binary keeps only
 * a skeleton, with the addresses and lines, and the tree is a split unit in another file.
 */
#pragma once

#include "base/range_table.h"
#include "dwarf/debug_file.h"

struct entry {
    uint32_t attributes; /* a bit for each valid item of `values` */
    struct attribute_value values[ATTRIBUTE_IGNORED + 1];
};

struct unit {
    struct debug_file *file;
    struct unit *skeleton;                       /* itself, unless this is a split unit */
    uint64_t offset, entries_offset, end_offset; /* in .debug_info */
    struct encoding encoding;
    uint8_t type; /* DW_UT_* */
    uint64_t abbreviations_offset, split_id;

    /* Valid after unit_read_root. */
    struct once root_once;
    struct abbreviation_table abbreviations;
    uint64_t base_address, addresses_base, texts_base, ranges_base;
};

/* The unit whose header is at `offset`, or NULL if that is damaged. */
struct unit *unit_new(struct debug_file *file, uint64_t offset);
void unit_free(struct unit *unit);

/* Fills `file->units`, once. */
void debug_file_list_units(struct debug_file *file);

/* The index in `file->units` of the unit around `offset`, or their count. */
size_t debug_file_find_unit(struct debug_file *file, uint64_t offset);

/* Gets the unit ready for the calls below. `root`, unless NULL, gets its first entry. */
void unit_read_root(struct unit *unit, struct entry *root);

/* From the entry at this offset in .debug_info to the unit's end. */
struct cursor unit_cursor(const struct unit *unit, uint64_t offset);

/* Starts on the next entry. NULL at the end of a list of children, and when the cursor fails. */
static inline const struct abbreviation *unit_next_entry(const struct unit *unit,
                                                         struct cursor *cursor)
{
    uint64_t code = cursor_short_uleb128(cursor);
    if (!code)
        return NULL;
    const struct abbreviation *found = abbreviation_table_find(&unit->abbreviations, code);
    if (UNLIKELY(!found))
        cursor_fail(cursor);
    return found;
}

/* One of these two finishes it. */
void unit_read_entry(const struct unit *unit, struct cursor *cursor,
                     const struct abbreviation *abbreviation, struct entry *entry);

static inline void unit_skip_entry(const struct unit *unit, struct cursor *cursor,
                                   const struct abbreviation *abbreviation)
{
    struct entry unused;
    if (abbreviation->size_varies)
        unit_read_entry(unit, cursor, abbreviation, &unused);
    else
        cursor_skip(cursor, abbreviation->fixed_size);
}

static inline bool entry_has(const struct entry *entry, enum attribute attribute)
{
    return entry->attributes >> attribute & 1;
}

/* 0 if it is absent. */
static inline uint64_t entry_number(const struct entry *entry, enum attribute attribute)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): its bit vouches for it */
    return entry_has(entry, attribute) ? entry->values[attribute].number : 0;
}

/* NULL if it is absent or damaged. */
const char *unit_text(const struct unit *unit, struct attribute_value value);
const char *entry_text(const struct unit *unit, const struct entry *entry,
                       enum attribute attribute);

/* An item of .debug_addr. */
uint64_t unit_indexed_address(const struct unit *unit, uint64_t index);
uint64_t entry_address(const struct unit *unit, const struct entry *entry,
                       enum attribute attribute);

/* The linkage name, or else the name, of the function whose entry is at `offset`; or NULL. */
const char *unit_function_name(struct unit *unit, uint64_t offset);

/* Adds the entry's ranges of live code to `table`, each with `value`. */
void entry_add_ranges(const struct unit *unit, const struct entry *entry, size_t value,
                      range_table *table);
