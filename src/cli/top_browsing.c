#include "cli/top_browsing.h"

#include <inttypes.h>

#include "cli/browsing.h"

struct live_browsing {
    struct browsing browsing;
    struct live_controls controls;
    const struct annotate_style *style;
    const char *target;
    bool is_open;
};

static struct error *attach(void *context, struct report *report, struct sink *counting)
{
    struct live_browsing *live = context;
    *counting = explorer_sink(&live->browsing.explorer);
    return browsing_init(&live->browsing, report, live->style);
}

static void detach(void *context)
{
    struct live_browsing *live = context;
    browsing_release(&live->browsing);
    buffer_release(&live->controls.activity);
}

static struct error *draw(void *context, const struct top_frame *frame)
{
    struct live_browsing *live = context;
    struct browser *browser = &live->browsing.browser;
    const struct top_activity *activity = &frame->activity;
    live->controls.activity.size = 0;
    buffer_format(&live->controls.activity,
                  "%.0f samples/s  kernel: %.1f%%  lost: %" PRIu64 "/%" PRIu64 "  (%s)",
                  (double)activity->samples / frame->seconds,
                  percent_of(activity->kernel_samples, activity->samples), frame->lost,
                  frame->total_lost, live->target);
    explorer_forget(&live->browsing.explorer);
    browser_reload(browser);
    if (!live->is_open) {
        TRY(browser_open(browser));
        browsing_show_table(&live->browsing, &live->controls);
        live->is_open = true;
    }
    browser_draw(browser);
    return NULL;
}

static bool tick(void *context)
{
    struct live_browsing *live = context;
    return !live->is_open || browser_poll(&live->browsing.browser);
}

struct error *browse_top(const struct kernel *kernel, const struct top_options *options,
                         struct event_selection *selection, const struct annotate_style *style,
                         const char *target)
{
    struct live_browsing live = {
        .controls.forgets = options->forgets, .style = style, .target = target};
    struct top_display display = {
        &live, draw, tick, attach, detach, &live.controls.is_frozen, &live.controls.forgets};
    return top_run(kernel, options, selection, display);
}
