/* Writes the files that name a recording's objects into an archive, as perfdata/archive.h lays out.
 */
#pragma once

#include "base/text_pool.h"
#include "object/object.h"
#include "perfdata/archive.h"

DEFINE_HASH_MAP(cache_entry_map, struct build_id, char *, HASH_STRUCT, EQUAL_STRUCTS)

/* Zero it, then set the first two members. */
struct bundle {
    const struct output_file *output;
    int64_t modified_at;
    struct text_pool files; /* the names of those written */
    struct cache_entry_map entries;
};

/* Adds whichever of its binary, debug file, symbol list and JIT data can be found. */
struct error *bundle_add(struct bundle *bundle, struct object *object);
void bundle_release(struct bundle *bundle);
