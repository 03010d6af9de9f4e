#include "support/test.h"
#include "task/address_space.h"

enum { ADDRESS_LIMIT = 200, VERSION_COUNT = 400 };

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
    for (size_t version = 1; version < VERSION_COUNT; version++) {
        /* Most changes build on the last version; the others are forks of an older one. */
        size_t parent = test_random(&seed) % 8 ? version - 1 : test_random(&seed) % version;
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

TEST_MAIN(TEST(every_version_agrees_with_a_plain_array))
