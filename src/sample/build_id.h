/* The identity of a binary. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/cursor.h"

enum { BUILD_ID_MOST_BYTES = 20 };

/* Bytes past `size` are zero. A size of 0 means none. */
struct build_id {
    uint8_t bytes[BUILD_ID_MOST_BYTES];
    uint8_t size;
};

struct build_id_text {
    char hex[2 * BUILD_ID_MOST_BYTES + 1];
};

/* Longer IDs are cut, as recordings cut them. */
struct build_id build_id_from(struct span bytes);

/* Sizes are ignored, because old recordings pad short IDs with zeros. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);

struct build_id_text build_id_format(const struct build_id *id);

/* False unless the `length` characters are pairs of hexadecimal digits, and not too many. */
bool build_id_parse(const char *hex, size_t length, struct build_id *id);
