#include "profile/branch_history.h"

#include "profile/quality_tally.h"

enum {
    LONGEST_CALL = 8,  /* in bytes, on any processor */
    LONGEST_LOOP = 32, /* in branches */
    SMALL_PAGE_SHIFT = 12,
    LARGE_PAGE_SHIFT = 21,
};

/* `length` branches that go round a body of `period`; both are 1 outside a loop. */
struct loop {
    size_t period, length;
};

static uint32_t traits_of(const struct branch_entry *branch, struct branch_info info)
{
    unsigned type = info.type + (info.type == BRANCH_TYPE_IS_EXTENDED ? info.extended_type : 0U);
    if (type == PERF_BR_UNKNOWN || type >= TRAIT_FORWARD)
        return 0;
    if (type == PERF_BR_COND)
        type = branch->to > branch->from ? TRAIT_FORWARD : TRAIT_BACKWARD;
    uint64_t changed = branch->from ^ branch->to;
    return 1U << type | (changed >> LARGE_PAGE_SHIFT   ? 1U << TRAIT_CROSSES_2M
                         : changed >> SMALL_PAGE_SHIFT ? 1U << TRAIT_CROSSES_4K
                                                       : 0);
}

static bool is_same_branch(const struct branch_entry *a, const struct branch_entry *b)
{
    return a->from == b->from && a->to == b->to;
}

/* The repetition that covers most of the start of these branches, by its shortest body. */
static struct loop find_loop(const struct branch_entry *branches, const uint32_t *used,
                             size_t count)
{
    struct loop best = {1, 1};
    for (size_t period = 1; period <= LONGEST_LOOP && 2 * period <= count && best.length < count;
         period++) {
        size_t length = period;
        while (length < count &&
               is_same_branch(&branches[used[length]], &branches[used[length - period]]))
            length++;
        /* Part of an iteration is the way in, unless it is where the stack was cut. */
        if (length < count)
            length -= length % period;
        if (length >= 2 * period && length > best.length)
            best = (struct loop){period, length};
    }
    return best;
}

static void add_frame(struct branch_history *history, location_id location)
{
    vector_push(&history->locations, location);
    vector_push(&history->steps, (struct history_step){0});
}

static void add_loop(struct branch_history *history, const struct sample *sample,
                     const uint32_t *used, struct loop loop)
{
    size_t start = history->steps.count, iterations = loop.length / loop.period;
    for (size_t i = 0; i < loop.period; i++) {
        add_frame(history, sample->resolved_branches[used[i]].to);
        add_frame(history, sample->resolved_branches[used[i]].from);
    }
    struct history_step *body = &history->steps.items[start], *newest_source = body + 1;
    for (size_t i = 0; i < loop.length; i++) {
        const struct branch_entry *branch = &sample->branches[used[i]];
        struct branch_info info = branch_entry_info(branch);
        struct history_step *target = &body[i % loop.period * 2], *source = target + 1;
        target->traits |= traits_of(branch, info);
        target->arrivals++;
        target->predicted += info.predicted;
        target->mispredicted += info.mispredicted;
        target->aborted += info.aborted;
        source->departures++;
        source->cycles += info.cycles;
        if (iterations > 1 && i < iterations * loop.period)
            newest_source->loop_cycles += info.cycles;
    }
    if (iterations > 1)
        newest_source->iterations = (uint16_t)iterations;
}

void branch_history_make(struct branch_history *history, const struct sample *sample)
{
    history->locations.count = history->steps.count = history->used.count = 0;
    size_t caller = 1; /* the first frame that the branches do not show already */
    for (uint32_t i = 0; i < sample->branch_count; i++) {
        if (branch_is_blank(&sample->branches[i]))
            continue;
        vector_push(&history->used, i);
        if (caller < sample->frame_count &&
            sample->frames[caller].address - sample->branches[i].from - 1 < LONGEST_CALL)
            caller++;
    }
    for (size_t done = 0; done < history->used.count;) {
        const uint32_t *rest = history->used.items + done;
        struct loop loop = find_loop(sample->branches, rest, history->used.count - done);
        add_loop(history, sample, rest, loop);
        done += loop.length;
    }
    for (size_t i = history->used.count ? caller : 0; i < sample->frame_count; i++)
        add_frame(history, sample->frames[i].location);
}

void branch_history_release(struct branch_history *history)
{
    vector_release(&history->locations);
    vector_release(&history->steps);
    vector_release(&history->used);
}

void branch_totals_add(struct branch_totals *totals, const struct history_step *step,
                       uint64_t samples)
{
    totals->traits |= step->traits;
    totals->arrivals += step->arrivals * samples;
    totals->predicted += step->predicted * samples;
    totals->mispredicted += step->mispredicted * samples;
    totals->aborted += step->aborted * samples;
    totals->departures += step->departures * samples;
    totals->cycles += step->cycles * samples;
    totals->loops += step->iterations ? samples : 0;
    totals->iterations += step->iterations * samples;
    totals->loop_cycles += step->loop_cycles * samples;
}
