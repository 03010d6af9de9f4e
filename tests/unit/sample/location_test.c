#include "base/parallel.h"
#include "sample/location.h"
#include "support/test.h"

enum { THREADS = 4, KEY_COUNT = 70000 };

struct race {
    struct location_table *table;
    location_id ids[THREADS][KEY_COUNT];
};

static struct location_key key_number(size_t number)
{
    return (struct location_key){NULL, number / 4, CPU_MODE_KERNEL + number % 2, number & 2};
}

static void intern_all(void *context, unsigned worker, size_t index)
{
    struct race *race = context;
    for (size_t number = 0; number < KEY_COUNT; number++)
        race->ids[index][number] = location_table_intern(race->table, key_number(number));
}

static void threads_agree_on_one_id_for_each_key(void **state)
{
    AUTO_FREE struct race *race = NEW(struct race);
    race->table = location_table_new();
    parallel_for(THREADS, THREADS, intern_all, race);
    assert_int_equal(location_table_limit(race->table), KEY_COUNT + 1);
    for (size_t thread = 1; thread < THREADS; thread++)
        assert_memory_equal(race->ids[thread], race->ids[0], sizeof race->ids[0]);
    for (size_t number = 0; number < KEY_COUNT; number++) {
        const struct location *location = location_table_get(race->table, race->ids[0][number]);
        assert_int_equal(location->key.offset, key_number(number).offset);
        assert_int_equal(location->key.cpu_mode, key_number(number).cpu_mode);
    }
    location_table_free(race->table);
}

TEST_MAIN(TEST(threads_agree_on_one_id_for_each_key))
