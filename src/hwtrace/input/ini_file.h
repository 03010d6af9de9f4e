/* An INI file as a list of its settings. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

struct ini_setting {
    const char *section, *key, *value;
};

typedef VECTOR(struct ini_setting) ini_file;

/* The texts go into the arena. Release the list even after an error. */
struct error *ini_file_parse(ini_file *file, struct span text, struct arena *arena);

/* The first value of the key, in either case, or NULL. Keys may have a remark, as in `PC(size:64)`.
 */
const char *ini_file_find(const ini_file *file, const char *section, const char *key);
