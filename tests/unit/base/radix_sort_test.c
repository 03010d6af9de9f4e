#include "base/radix_sort.h"
#include "support/test.h"

enum { MOST_ITEMS = 300 };

static void sorts_stably(void **state)
{
    uint64_t seed = 1, keys[MOST_ITEMS];
    struct keyed_item items[MOST_ITEMS], scratch[MOST_ITEMS];
    for (size_t count = 0; count <= MOST_ITEMS; count++) {
        uint64_t mask = test_random(&seed) >> count % 64 << count % 23;
        for (size_t i = 0; i < count; i++) {
            keys[i] = test_random(&seed) & mask;
            items[i] = (struct keyed_item){keys[i], &keys[i]};
        }
        radix_sort(items, scratch, count);
        for (size_t i = 1; i < count; i++) {
            assert_int_equal(items[i].key, *(uint64_t *)items[i].item);
            assert_true(items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].item < items[i].item));
        }
    }
}

TEST_MAIN(TEST(sorts_stably))
