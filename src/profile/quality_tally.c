#include "profile/quality_tally.h"

struct quality_tally *quality_tally_new(unsigned jobs)
{
    struct quality_tally *tally = NEW(struct quality_tally);
    tally->jobs = jobs;
    tally->workers = NEW_ARRAY(struct quality_counts, jobs);
    return tally;
}

void quality_tally_free(struct quality_tally *tally)
{
    for (unsigned i = 0; i < tally->jobs; i++)
        vector_release(&tally->workers[i].frames);
    free(tally->workers);
    free(tally);
}

static inline void add_delayed(struct quality_counts *counts, location_id location, uint64_t count)
{
    memory_prefetch(vector_at_grown(&counts->frames, location));
    struct delayed_frame *oldest =
        &counts->delayed[counts->next_delayed++ % QUALITY_DELAYED_FRAMES];
    counts->frames.items[oldest->location] += oldest->count;
    *oldest = (struct delayed_frame){location, count};
}

void quality_tally_sample(struct quality_tally *tally, unsigned worker, const struct sample *sample)
{
    struct quality_counts *counts = &tally->workers[worker];
    uint64_t count = sample->count;
    counts->samples += count;
    if (sample->is_filtered_out)
        return;
    for (size_t i = 0; sample->resolved_branches && i < sample->branch_count; i++) {
        if (!branch_is_blank(&sample->branches[i]))
            *vector_at_grown(&counts->frames, sample->resolved_branches[i].from) += count;
    }
    if (!sample->frame_count) {
        *vector_at_grown(&counts->frames, sample->location) += count;
        return;
    }
    counts->stack_ends[sample->stack_end] += count;
    const struct frame *end = sample->frames + sample->frame_count;
    for (const struct frame *frame = sample->frames; frame < end; frame++)
        add_delayed(counts, frame->location, count);
}

const struct quality_counts *quality_tally_merge(struct quality_tally *tally)
{
    for (unsigned worker = 0; worker < tally->jobs; worker++)
        for (size_t i = 0; i < QUALITY_DELAYED_FRAMES; i++)
            add_delayed(&tally->workers[worker], NO_LOCATION, 0);
    struct quality_counts *sums = &tally->workers[0];
    for (struct quality_counts *other = sums + 1; other < sums + tally->jobs; other++) {
        sums->samples += other->samples;
        for (size_t end = 0; end < STACK_END_COUNT; end++)
            sums->stack_ends[end] += other->stack_ends[end];
        for (size_t location = other->frames.count; location--;)
            *vector_at_grown(&sums->frames, location) += other->frames.items[location];
        vector_release(&other->frames);
        *other = (struct quality_counts){0};
    }
    return sums;
}
