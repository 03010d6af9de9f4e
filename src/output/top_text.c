#include "output/top_text.h"

#include <inttypes.h>

#include "base/percent.h"
#include "perfdata/recording.h"

enum { RULE_WIDTH = 79 };

static void print_events(struct buffer *out, const event_list *events)
{
    bool is_first = true;
    VECTOR_FOR_EACH (at, events) {
        const struct event *event = *at;
        if (event_is_dummy(event))
            continue;
        if (is_first)
            buffer_format(out, "%" PRIu64 "%s", event->attr.sample_period,
                          event->attr.freq ? "Hz" : "");
        buffer_format(out, is_first ? " %s" : "/%s", event->name);
        is_first = false;
    }
}

/* The last column is padded for the longest name of all, which is rarely among the rows shown. */
static struct error *append_trimmed(void *context, const struct buffer *piece)
{
    struct buffer *out = context;
    for (size_t i = 0; i < piece->size; i++) {
        while (piece->data[i] == '\n' && out->data[out->size - 1] == ' ')
            out->size--;
        buffer_char(out, piece->data[i]);
    }
    return NULL;
}

struct error *top_text(struct buffer *out, const struct top_frame *frame, const char *target,
                       const struct report_style *style)
{
    const struct top_activity *activity = &frame->activity;
    buffer_format(out,
                  "\n   PerfTop:%8.0f irqs/sec  kernel:%4.1f%%  exact: %4.1f%% lost: %" PRIu64
                  "/%" PRIu64 " [",
                  (double)activity->samples / frame->seconds,
                  percent_of(activity->kernel_samples, activity->samples),
                  percent_of(activity->exact_samples, activity->samples), frame->lost,
                  frame->total_lost);
    print_events(out, &frame->report->session->recording->events);
    buffer_format(out, "],  (%s)\n", target);
    buffer_repeat(out, '-', RULE_WIDTH);
    buffer_text(out, "\n\n");
    /* Several tables need their titles. */
    struct report_style chosen = *style;
    chosen.is_bare = frame->report->tables.count < 2;
    return report_text_write(frame->report, &chosen, append_trimmed, out);
}
