#include "sample/build_id.h"

#include <stdio.h>

#include "base/number.h"

struct build_id build_id_from(struct span bytes)
{
    struct build_id id = {.size = (uint8_t)MIN(bytes.size, (size_t)BUILD_ID_MOST_BYTES)};
    if (id.size)
        memcpy(id.bytes, bytes.data, id.size);
    return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

struct build_id_text build_id_format(const struct build_id *id)
{
    struct build_id_text text = {""};
    for (size_t i = 0; i < id->size; i++)
        snprintf(text.hex + 2 * i, 3, "%02x", id->bytes[i]);
    return text;
}
