/* A unit's line program, run once into rows that can be searched. */
#pragma once

#include "base/buffer.h"
#include "dwarf/unit.h"

struct line_row {
    uint32_t offset; /* from the start of its sequence */
    uint32_t line, file, discriminator;
};

struct line_file {
    const char *name;
    uint64_t directory;
};

/* A zeroed table is empty. */
struct line_table {
    const char *unit_directory;
    VECTOR(const char *) directories;
    VECTOR(struct line_file) files; /* by the number that rows and calls use */
    VECTOR(struct line_row) rows;
    VECTOR(size_t) sequence_bounds; /* sequence N has the rows from item N up to item N + 1 */
    range_table sequences;
};

void line_table_read(struct line_table *table, struct unit *unit);
void line_table_release(struct line_table *table);

/* NULL if no row covers the address. */
const struct line_row *line_table_find(const struct line_table *table, uint64_t address);

/* Appends a file's full path. False if the table has no such file. */
bool line_table_path(const struct line_table *table, uint64_t file, struct buffer *path);
