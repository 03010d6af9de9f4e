#include "base/radix_sort.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGIT_LIMIT = 1 << DIGIT_BITS, FEW_ITEMS = 48 };

static void insertion_sort(struct keyed_item *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct keyed_item moved = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > moved.key; at--)
            items[at] = items[at - 1];
        items[at] = moved;
    }
}

static void sort_by_digit(const struct keyed_item *from, struct keyed_item *to, size_t count,
                          unsigned shift)
{
    size_t places[DIGIT_LIMIT + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].key >> shift) % DIGIT_LIMIT + 1]++;
    for (size_t digit = 1; digit < DIGIT_LIMIT; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].key >> shift) % DIGIT_LIMIT]++] = from[i];
}

void radix_sort(struct keyed_item *items, struct keyed_item *scratch, size_t count)
{
    if (count <= FEW_ITEMS) {
        insertion_sort(items, count);
        return;
    }
    uint64_t varying_bits = 0;
    for (size_t i = 1; i < count; i++)
        varying_bits |= items[i].key ^ items[0].key;
    struct keyed_item *from = items, *to = scratch;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying_bits >> shift) % DIGIT_LIMIT == 0)
            continue;
        sort_by_digit(from, to, count, shift);
        struct keyed_item *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}
