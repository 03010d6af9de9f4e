/*
 * What code may refer to in a binary besides functions: variables, slots of the global offset
 * table, constants, and a module's relocations. All is by the file's own addresses. Any thread may
 * ask. Names are as linked, and not yet printable.
 */
#pragma once

#include "object/object.h"

/* Read on first use. Never NULL. */
const struct data_map *object_data_map(struct object *object);

struct data_name {
    const char *name;
    uint64_t offset;
    bool is_table_slot; /* the address holds a pointer to `name` */
};

bool data_map_name(const struct data_map *map, uint64_t address, struct data_name *name);

/* The read-only data from `address` to the end of its section; empty if it is in none. */
struct span data_map_constants(const struct data_map *map, uint64_t address);

/* Whether a word of the file may be an address as it stands, as in a non-PIE program. */
bool data_map_has_fixed_addresses(const struct data_map *map);

struct code_relocation {
    uint64_t address;
    const char *name; /* of a symbol or section */
    bool has_target;  /* it names the module's own code */
    uint64_t target;  /* the symbol's address plus the addend */
};

/* The relocation that loading applies to these bytes of a module's file, or NULL. */
const struct code_relocation *data_map_find_relocation(const struct data_map *map, uint64_t address,
                                                       struct span bytes);
