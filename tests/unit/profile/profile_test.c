#include "profile/profile.h"
#include "support/test.h"

enum { JOBS = 3, TASKS = 2, LEAVES = 40, CALLERS = 30 };

static const struct event event = {0};
static const struct sample_details no_details = {0};
static const struct task tasks[TASKS] = {{.pid = 0, .tid = 0}, {.pid = 1, .tid = 1}};

typedef struct profile_weight weights[TASKS][LEAVES][CALLERS];

static void count_at_random(struct profile *profile, uint64_t *seed, weights expected)
{
    for (int i = 0; i < 5000; i++) {
        size_t task = test_random(seed) % TASKS;
        location_id leaf = test_random(seed) % LEAVES, caller = test_random(seed) % CALLERS;
        struct frame frames[] = {{.location = leaf}, {.location = caller}};
        struct sample sample = {
            .event = &event,
            .count = 1 + test_random(seed) % 4,
            .period = test_random(seed) % 1000,
            .details = &no_details,
            .task = &tasks[task],
            .location = leaf,
            .frames = frames,
            .frame_count = ARRAY_COUNT(frames),
        };
        profile_count(profile, test_random(seed) % JOBS, &sample);
        profile_weight_add(&expected[task][leaf][caller],
                           (struct profile_weight){sample.count, sample.period});
    }
}

static void assert_holds(const struct profile *profile, weights expected)
{
    weights found = {0};
    VECTOR_FOR_EACH (entry, &profile->entries) {
        struct profile_stack stack = profile_stack(profile, entry->key.stack);
        assert_int_equal(stack.count, 2);
        assert_int_equal(stack.locations[0], entry->key.location);
        int32_t task = profile_context(profile, entry->key.context)->tid;
        found[task][stack.locations[0]][stack.locations[1]] = entry->weight;
    }
    assert_memory_equal(found, expected, sizeof found);
}

static void workers_merge_again_and_again(void **state)
{
    struct profile_options options = {.fields = PROFILE_THREAD | PROFILE_STACK};
    CLEANUP(profile_freep) struct profile *profile = profile_new(&options, JOBS);
    weights expected = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 3; round++) {
        count_at_random(profile, &seed, expected);
        profile_merge(profile);
        assert_holds(profile, expected);
        assert_true(profile->stack_count <= LEAVES * CALLERS + 1);
    }
}

static void decay_fades_and_then_forgets(void **state)
{
    CLEANUP(profile_freep)
    struct profile *profile = profile_new(&(struct profile_options){0}, JOBS);
    struct sample sample = {
        .event = &event, .count = 8, .period = 800, .details = &no_details, .location = 1};
    profile_count(profile, JOBS - 1, &sample);
    profile_decay(profile, 7);
    profile_merge(profile);
    assert_int_equal(profile->entries.count, 1);
    assert_int_equal(profile->entries.items[0].weight.count, 7);
    assert_int_equal(profile->entries.items[0].weight.period, 700);
    profile_decay(profile, 0);
    profile_merge(profile);
    assert_int_equal(profile->entries.count, 0);
}

TEST_MAIN(TEST(workers_merge_again_and_again), TEST(decay_fades_and_then_forgets))
