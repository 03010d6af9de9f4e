/* The other files that DWARF may be spread over: dwz's supplement, and .dwo and .dwp files. */
#pragma once

#include "dwarf/unit.h"
#include "object/object.h"

/* The file that `file` names as its supplement, if it is found and has the right identity. */
struct debug_file *supplement_open(const struct debug_file *file, struct object *object);

/* Ready once zeroed and given its path. */
struct split_files {
    const char *binary_path;
    struct once package_once;
    struct debug_file *package;
    atomic_bool has_warned;
};

struct split_unit {
    struct unit *unit;       /* NULL if it was not found */
    struct debug_file *file; /* NULL if the unit is in the package */
};

/* Nothing if `skeleton` is an ordinary unit. Any thread may ask. */
struct split_unit split_unit_open(struct split_files *files, struct unit *skeleton);
void split_unit_release(struct split_unit *split);
void split_files_release(struct split_files *files);
