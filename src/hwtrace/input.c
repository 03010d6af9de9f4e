#include "hwtrace/input.h"

#include "base/number.h"
#include "hwtrace/frames.h"

enum {
    ETM3_CONFIG_TIMESTAMPS = 1 << 28,
    ETM3_CONFIG_DATA = 3 << 2 | 1 << 20,
    ETM4_CONFIG_TIMESTAMPS = 1 << 11,
    ETM4_CONFIG_DATA_OR_CONDITIONS = 3 << 1 | 7 << 8 | 3 << 16,
    MAJOR_VERSION_PTM = 3,
    MAJOR_VERSION_ETM4 = 4,
};

bool trace_unit_is_before_etm4(const struct trace_unit *unit)
{
    return unit->protocol == PROTOCOL_ETM3 || unit->protocol == PROTOCOL_PTM;
}

void trace_unit_refine_protocol(struct trace_unit *unit)
{
    if (trace_unit_is_before_etm4(unit) && bits_extract(unit->idr, 8, 4) == MAJOR_VERSION_PTM)
        unit->protocol = PROTOCOL_PTM;
    else if (!trace_unit_is_before_etm4(unit) &&
             bits_extract(unit->idr1, 8, 4) == MAJOR_VERSION_ETM4)
        unit->protocol = PROTOCOL_ETM4;
}

bool trace_unit_has_timestamps(const struct trace_unit *unit)
{
    return unit->config &
           (trace_unit_is_before_etm4(unit) ? ETM3_CONFIG_TIMESTAMPS : ETM4_CONFIG_TIMESTAMPS);
}

struct error *trace_unit_check(const struct trace_unit *unit)
{
    if (unit->config &
        (trace_unit_is_before_etm4(unit) ? ETM3_CONFIG_DATA : ETM4_CONFIG_DATA_OR_CONDITIONS))
        return error_new("the trace of CPU %u includes data or conditional instructions, which "
                         "perch does not decode; capture program flow only",
                         unit->cpu);
    return NULL;
}

uint64_t trace_clock_convert(const struct trace_clock *clock, uint64_t timestamp)
{
    if (!clock->multiplier)
        return timestamp;
    if (clock->mask)
        timestamp = clock->cycles + ((timestamp - clock->cycles) & clock->mask);
    uint64_t whole = timestamp >> clock->shift, rest = timestamp - (whole << clock->shift);
    return clock->zero + whole * clock->multiplier + (rest * clock->multiplier >> clock->shift);
}

void trace_input_add_with_barriers(struct trace_input *input, struct trace_fragment fragment)
{
    struct cursor rest = cursor_over(fragment.bytes, false);
    while (cursor_remaining(&rest)) {
        struct span bytes = {rest.at, cursor_remaining(&rest)};
        fragment.bytes =
            cursor_take(&rest, fragment.raw_unit ? bytes.size : frames_find_barrier(bytes));
        if (fragment.bytes.size)
            vector_push(&input->fragments, fragment);
        cursor_skip(&rest, FRAME_SIZE);
    }
}

const struct trace_unit *trace_input_find_unit(const struct trace_input *input,
                                               const struct trace_fragment *fragment,
                                               unsigned trace_id)
{
    VECTOR_FOR_EACH (unit, &input->units) {
        bool in_sink =
            unit->sink == fragment->sink || unit->sink == ANY_SINK || fragment->sink == ANY_SINK;
        if (unit->trace_id == trace_id && in_sink)
            return unit;
    }
    return NULL;
}

void trace_input_release(struct trace_input *input)
{
    vector_release(&input->units);
    vector_release(&input->fragments);
}
