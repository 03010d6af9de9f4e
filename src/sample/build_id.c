#include "sample/build_id.h"

#include <stdio.h>
#include <stdlib.h>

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

bool build_id_parse(const char *hex, size_t length, struct build_id *id)
{
    *id = (struct build_id){0};
    if (length % 2 || length / 2 > BUILD_ID_MOST_BYTES ||
        strspn(hex, "0123456789abcdefABCDEF") != length)
        return false;
    for (; length; length -= 2, hex += 2)
        id->bytes[id->size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    return true;
}
