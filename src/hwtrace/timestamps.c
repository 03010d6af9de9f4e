#include "hwtrace/timestamps.h"

#include "base/number.h"
#include "hwtrace/decoding.h"

enum { FRAGMENTS_TO_PROBE = 8, BYTES_TO_PROBE = 16 << 10, SLACK_NS = 10 * 1000 * 1000 };

bool timestamps_are_present(const struct trace_input *input)
{
    VECTOR_FOR_EACH (unit, &input->units)
        if (!trace_unit_has_timestamps(unit))
            return false;
    return true;
}

/* 0 if the start of the fragment has no timestamp. */
static uint64_t first_time_in(const struct trace_input *input, const struct trace_world *world,
                              struct trace_fragment fragment)
{
    fragment.bytes.size = MIN(fragment.bytes.size, BYTES_TO_PROBE);
    struct trace_input start = *input;
    start.fragments.items = &fragment;
    start.fragments.count = 1;
    CLEANUP(decoding_freep)
    struct decoding *decoding = decoding_new(
        &(struct decoding_options){&start, world, TIMESTAMPS_SHOWN, 1, USUAL_SLICE_SIZE});
    while (decoding_advance(decoding))
        for (struct placed_segment placed; decoding_next(decoding, &placed);)
            if (placed.when.time)
                return placed.when.time;
    return 0;
}

bool timestamps_are_comparable(const struct trace_input *input, const struct trace_world *world,
                               uint64_t earliest)
{
    bool are_virtual = input->clock.multiplier;
    VECTOR_FOR_EACH (unit, &input->units)
        are_virtual &= unit->has_virtual_time;
    if (are_virtual)
        return true;
    for (size_t at = 0; at < MIN(input->fragments.count, FRAGMENTS_TO_PROBE); at++) {
        const struct trace_fragment *fragment = &input->fragments.items[at];
        uint64_t time = first_time_in(input, world, *fragment);
        if (time)
            return time >= earliest - MIN(earliest, SLACK_NS) &&
                   time - MIN(time, SLACK_NS) <= fragment->end.time;
    }
    return false;
}
