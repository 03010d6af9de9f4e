/* How a line begins: the thread, CPU and time, and for a sample its period and event. */
#pragma once

#include "base/buffer.h"
#include "output/script/fields.h"
#include "perfdata/wall_clock.h"

struct head_style {
    bool is_compact, shows_nanoseconds;
    int event_width;
    struct wall_clock clock;
};

struct line_head {
    field_set fields;
    const struct event *event;
    const char *comm;
    bool pads_comm;
    uint16_t misc;
    uint32_t record_type;
    int32_t pid, tid;
    uint32_t cpu;
    uint64_t time;       /* as recorded */
    uint64_t shown_time; /* which may be relative */
    uint64_t period;
};

/* Returns the offset in `out` of the time's decimals, if it has them. */
size_t line_head_text(struct buffer *out, const struct head_style *style,
                      const struct line_head *head);

enum { HEAD_CACHE_SLOTS = 64 };

/* The heads of recent samples. The next one of a thread mostly differs only in those decimals. */
struct head_cache {
    struct cached_head {
        struct line_head head;
        struct buffer text;
        size_t decimals_at;
    } slots[HEAD_CACHE_SLOTS];
};

/* `event` must decide the head's `fields`, `pads_comm` and `record_type`. */
void head_cache_append(struct buffer *out, struct head_cache *cache, const struct head_style *style,
                       const struct line_head *head);
void head_cache_release(struct head_cache *cache);
