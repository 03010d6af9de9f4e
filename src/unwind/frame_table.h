/* Call-frame information: the entries of .eh_frame or .debug_frame, found by address. */
#pragma once

#include "base/range_table.h"
#include "object/section_cache.h"
#include "unwind/rule.h"

struct frame_table {
    struct cached_section entries;
    bool is_eh_frame;
    struct span search_table; /* the linker's, from .eh_frame_hdr */
    uint64_t search_base;
    struct once index_once;
    range_table index; /* made where there is no search table; its values are offsets */
};

/* One function's entry, together with the common entry that it refers to. */
struct frame_entry {
    uint64_t start, end;
    struct span common_program, program;
    uint64_t code_factor, return_column;
    int64_t data_factor;
    uint8_t pointer_encoding, address_size;
    bool has_augmentation, is_signal_frame;
};

/* `file` may be NULL. */
struct frame_table frame_table_of_eh_frame(const struct elf_file *file);
struct frame_table frame_table_of_debug_frame(const struct elf_file *file);
void frame_table_release(struct frame_table *table);

/* Any thread may ask. */
bool frame_table_find(struct frame_table *table, uint64_t address, struct frame_entry *entry);

/* Reads an encoded pointer at a cursor that is within the table's entries. */
uint64_t frame_table_read_pointer(const struct frame_table *table, struct cursor *cursor,
                                  uint8_t encoding, unsigned address_size);

/* Runs the entry's program up to `address`. */
bool frame_entry_rule(const struct frame_table *table, const struct frame_entry *entry,
                      uint64_t address, struct rule *rule);
