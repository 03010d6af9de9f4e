#include "hwtrace/synth/tally.h"

static inline uint64_t hash_step_pair(uint64_t pair)
{
    return (pair ^ pair >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

/* By a step in the high half, and the block that followed it in the low. */
DEFINE_HASH_MAP(pair_counts, uint64_t, uint64_t, hash_step_pair, EQUAL_SCALARS)

/* All members of these two keys are as wide as each other, so they have no padding. */
struct occasion {
    uint64_t context, time;
};
DEFINE_HASH_MAP(occasion_counts, struct occasion, struct pair_counts, HASH_STRUCT, EQUAL_STRUCTS)

/* What ends a segment. */
struct ending {
    struct occasion occasion;
    uint64_t source, target, step_and_kind;
};

struct ending_sums {
    uint64_t count, cycles;
};
DEFINE_HASH_MAP(ending_counts, struct ending, struct ending_sums, HASH_STRUCT, EQUAL_STRUCTS)

struct tally {
    const struct block_table *table;
    struct occasion current;
    struct occasion_counts occasions;
    struct ending_counts endings;
};

struct tally *tally_new(const struct block_table *table)
{
    struct tally *tally = NEW(struct tally);
    tally->table = table;
    return tally;
}

void tally_free(struct tally *tally)
{
    HASH_MAP_FOR_EACH (occasion, &tally->occasions)
        pair_counts_release(&occasion->value);
    occasion_counts_release(&tally->occasions);
    ending_counts_release(&tally->endings);
    free(tally);
}

static void count_ending(struct tally *tally, const struct segment *segment, step_id step,
                         uint64_t source, struct step_branch branch)
{
    struct ending ending = {tally->current, source, branch.target,
                            (uint64_t)step << 32 | branch.kind};
    struct ending_sums *sums = &ending_counts_insert(&tally->endings, ending, NULL)->value;
    sums->count++;
    if (step != NO_BLOCK)
        sums->cycles += segment->cycles;
}

void tally_take(struct tally *tally, const struct stitch *stitch, uint64_t time)
{
    const struct segment *segment = stitch->segment;
    tally->current = (struct occasion){(uintptr_t)segment->context, time};
    struct step_branch last_branch = {segment->branch, segment->target};
    if (stitch->ends_trace)
        count_ending(tally, segment, NO_BLOCK, segment->source,
                     (struct step_branch){BRANCH_TRACE_END});
    if (segment->kind == SEGMENT_EXCEPTION)
        count_ending(tally, segment, NO_BLOCK, segment->source, last_branch);
    if (segment->kind != SEGMENT_RUN)
        return;

    const step_id *steps = stitch->chunk->path.steps.items + segment->first_step;
    const step_id *last = steps + segment->step_count - 1;
    if (stitch->starts_trace)
        count_ending(
            tally, segment, NO_BLOCK, 0,
            (struct step_branch){BRANCH_TRACE_START, block_start(block_of(tally->table, *steps))});
    struct pair_counts *pairs =
        &occasion_counts_insert(&tally->occasions, tally->current, NULL)->value;
    for (; steps < last; steps++)
        pair_counts_insert(pairs, (uint64_t)steps[0] << 32 | (steps[1] & ~1U), NULL)->value++;
    count_ending(tally, segment, *last, block_last(block_of(tally->table, *last)), last_branch);
}

static const struct trace_context *context_of(struct occasion occasion)
{
    return (const struct trace_context *)(uintptr_t)occasion.context;
}

void tally_visit(const struct tally *tally, tally_visitor *visit, void *context)
{
    HASH_MAP_FOR_EACH (counts, &tally->occasions) {
        HASH_MAP_FOR_EACH (pair, &counts->value) {
            step_id step = (step_id)(pair->key >> 32);
            const struct code_block *block = block_of(tally->table, step);
            struct step_branch branch = {step & 1 ? block->branch : BRANCH_NONE,
                                         block_start(block_of(tally->table, (step_id)pair->key))};
            visit(context, &(struct tally_entry){context_of(counts->key), block, block_last(block),
                                                 branch, pair->value, .time = counts->key.time});
        }
    }
    HASH_MAP_FOR_EACH (ending, &tally->endings) {
        step_id step = (step_id)(ending->key.step_and_kind >> 32);
        visit(context,
              &(struct tally_entry){context_of(ending->key.occasion),
                                    step == NO_BLOCK ? NULL : block_of(tally->table, step),
                                    ending->key.source,
                                    {(uint8_t)ending->key.step_and_kind, ending->key.target},
                                    ending->value.count,
                                    ending->value.cycles,
                                    ending->key.occasion.time});
    }
}
