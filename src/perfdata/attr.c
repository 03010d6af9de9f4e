#include <stddef.h>

#include "base/number.h"
#include "perfdata/header.h"

/* Compilers for the two byte orders fill each byte with bit fields from opposite ends. */
static void mirror_flags(uint8_t *flags)
{
    for (size_t i = 0; i < sizeof(uint64_t); i++) {
        uint8_t mirrored = 0;
        for (unsigned bit = 0; bit < 8; bit++)
            mirrored |= (flags[i] >> bit & 1) << (7 - bit);
        flags[i] = mirrored;
    }
}

/* Mirroring also reverses the two bits of the one wider field. */
static void mirror_precision(struct event_attr *attr)
{
    attr->precise_ip = (attr->precise_ip >> 1 | attr->precise_ip << 1) & 3;
}

static void swap_attr(struct event_attr *attr)
{
    /* The size of each field in turn; 0 stands for the word of flags. */
    static const uint8_t sizes[] = {4, 4, 8, 8, 8, 8, 0, 4, 4, 8, 8, 8, 8, 4, 4, 8,
                                    4, 2, 2, 4, 4, 8, 8, 8, 2, 2, 2, 2, 4, 4, 8, 8};
    uint8_t *field = (uint8_t *)attr;
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        for (size_t low = 0; low < sizes[i] / 2U; low++) {
            uint8_t byte = field[low];
            field[low] = field[sizes[i] - 1 - low];
            field[sizes[i] - 1 - low] = byte;
        }
        if (!sizes[i])
            mirror_flags(field);
        field += sizes[i] ? sizes[i] : sizeof(uint64_t);
    }
}

struct event_attr attr_read(struct cursor *cursor)
{
    struct cursor ahead = *cursor;
    cursor_skip(&ahead, offsetof(struct event_attr, size));
    uint32_t size = cursor_u32(&ahead);
    struct span bytes = cursor_take(cursor, MAX(size, (uint32_t)PERF_ATTR_SIZE_VER0));
    struct event_attr attr = {0};
    if (bytes.size)
        memcpy(&attr, bytes.data, MIN(bytes.size, sizeof attr));
    if (cursor->swap) {
        swap_attr(&attr);
        mirror_precision(&attr);
    }
    return attr;
}

void attr_write(struct buffer *out, const struct event_attr *attr, bool swap)
{
    struct event_attr stored = *attr;
    if (swap) {
        mirror_precision(&stored);
        swap_attr(&stored);
    }
    size_t known = MIN(attr->size, sizeof stored);
    buffer_append(out, &stored, known);
    buffer_repeat(out, 0, attr->size - known);
}
