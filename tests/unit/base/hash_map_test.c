#include "base/hash_map.h"
#include "support/test.h"

enum { KEY_LIMIT = 300 };

/* A poor hash makes long probe sequences, which is where removal can go wrong. */
#define CLUSTERING_HASH(key) ((key) / 8)
DEFINE_HASH_MAP(count_map, uint64_t, int, CLUSTERING_HASH, EQUAL_SCALARS)

static void agrees_with_an_array(void **state)
{
    CLEANUP(count_map_release) struct count_map map = {0};
    int expected[KEY_LIMIT] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        uint64_t key = test_random(&seed) % KEY_LIMIT;
        struct count_map_entry *entry = count_map_find(&map, key);
        assert_int_equal(entry ? entry->value : 0, expected[key]);
        if (entry && test_random(&seed) % 2) {
            count_map_remove(&map, entry);
            expected[key] = 0;
        } else {
            count_map_insert(&map, key, NULL)->value++;
            expected[key]++;
        }
    }
    size_t visited = 0;
    HASH_MAP_FOR_EACH (entry, &map)
        visited++;
    assert_int_equal(visited, map.count);
}

TEST_MAIN(TEST(agrees_with_an_array))
