#include "support/test.h"
#include "task/address_space.h"

enum { ADDRESS_LIMIT = 600, VERSION_COUNT = 1000, MOST_PROCESSES = 12 };

struct expected_byte {
    struct object *object;
    uint64_t offset;
};

static struct object *object_number(uintptr_t number)
{
    return (struct object *)number;
}

static void every_version_agrees_with_a_plain_array(void **state)
{
    static struct expected_byte expected[VERSION_COUNT][ADDRESS_LIMIT];
    const struct address_space *versions[VERSION_COUNT] = {0};
    CLEANUP(arena_release) struct arena arena = {0};
    uint64_t seed = 7;
    size_t latest[MOST_PROCESSES] = {0}, current = 0;
    for (size_t version = 1; version < VERSION_COUNT; version++) {
        /* Now and then another process runs, or a fork or an exec takes the place of one. */
        size_t event = test_random(&seed) % 64, other = test_random(&seed) % MOST_PROCESSES;
        if (event < 8) {
            current = other;
        } else if (event < 12) {
            address_space_share(versions[latest[current]]);
            latest[other] = latest[current];
        } else if (event == 12) {
            latest[other] = 0;
        }
        size_t parent = latest[current];
        latest[current] = version;
        struct mapping mapping = {.start = test_random(&seed) % (ADDRESS_LIMIT - 30)};
        mapping.end = mapping.start + test_random(&seed) % (version % 5 ? 6 : 30);
        mapping.offset = test_random(&seed) % 1000;
        mapping.object = object_number(version % 7 ? version : 0);
        versions[version] = address_space_with(versions[parent], mapping, &arena);
        memcpy(expected[version], expected[parent], sizeof expected[0]);
        for (uint64_t at = mapping.start; at < mapping.end; at++)
            expected[version][at] =
                (struct expected_byte){mapping.object, mapping.offset + at - mapping.start};
    }
    for (size_t version = 0; version < VERSION_COUNT; version++) {
        for (uint64_t at = 0; at < ADDRESS_LIMIT; at++) {
            const struct mapping *found = address_space_find(versions[version], at);
            assert_ptr_equal(found ? found->object : NULL, expected[version][at].object);
            if (found)
                assert_int_equal(found->offset + at - found->start, expected[version][at].offset);
        }
    }
}

static void filling_gaps_copies_no_mapping(void **state)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct mapping mapping = {0, 1, 0, object_number(1)};
    const struct address_space *space = address_space_with(NULL, mapping, &arena);
    const struct mapping *first = address_space_find(space, 0);
    for (uint64_t at = 1; at < VERSION_COUNT; at++)
        space = address_space_with(space, (struct mapping){at, at + 1, 0, mapping.object}, &arena);
    assert_ptr_equal(address_space_find(space, 0), first);
}

TEST_MAIN(TEST(every_version_agrees_with_a_plain_array), TEST(filling_gaps_copies_no_mapping))
