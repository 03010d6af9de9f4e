#include "perfdata/wall_clock.h"

#include <time.h>

struct wall_clock wall_clock_read(struct cursor *feature)
{
    struct wall_clock clock;
    cursor_skip(feature, sizeof(uint32_t)); /* version */
    clock.clock_id = cursor_u32(feature);
    clock.time_of_day = cursor_u64(feature);
    clock.sample_time = cursor_u64(feature);
    return clock;
}

const char *wall_clock_source_name(const struct wall_clock *clock)
{
    static const char *const names[] = {
        [CLOCK_REALTIME] = "realtime",
        [CLOCK_MONOTONIC] = "monotonic",
        [CLOCK_MONOTONIC_RAW] = "monotonic_raw",
        [CLOCK_BOOTTIME] = "boottime",
        [CLOCK_TAI] = "tai",
    };
    const char *name = clock->clock_id < ARRAY_COUNT(names) ? names[clock->clock_id] : NULL;
    return name ? name : "(not found)";
}
