/* A running recording: waiting for data, signals, commands and deadlines, and acting on them. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>

#include "base/log.h"
#include "base/percent.h"
#include "capture/record/recorder_state.h"

enum { POLL_STOP, POLL_SIGNALS, POLL_CONTROL, POLL_FIRST_RING };
enum { FIRST_PASS_MILLISECONDS = 5 };

struct loop {
    struct recorder *recorder;
    VECTOR(struct pollfd) polled;
    uint64_t started_at, part_started_at; /* in milliseconds */
    size_t delay_steps_done;
    bool is_tracing, is_done, wants_switch;
};

static uint64_t milliseconds_now(void)
{
    return clock_monotonic_ns() / (NANOSECONDS_PER_SECOND / 1000);
}

/* A tracker of its own stays on throughout. `name` chooses events by prefix; "" is all. */
static struct error *set_sampling(struct loop *loop, bool enabled, const char *name)
{
    const struct recorder *recorder = loop->recorder;
    const struct open_events *set = &recorder->events;
    bool is_known = false;
    VECTOR_FOR_EACH (event, &set->events) {
        bool only_tracks = event == recorder->tracker && event != set->events.items;
        if (only_tracks ||
            (*name ? !text_starts_with(event->selected->name, name) : event->leader != event))
            continue;
        TRY(open_event_enable(set, event, enabled));
        is_known = true;
        if (event == recorder->trace)
            loop->is_tracing = enabled;
    }
    if (!is_known)
        log_warning("--control: there is no event '%s'", name);
    return NULL;
}

static struct error *take_traces(struct loop *loop, size_t most)
{
    struct recorder *recorder = loop->recorder;
    VECTOR_FOR_EACH (slot, &recorder->rings.slots)
        if (slot->trace_fd >= 0)
            TRY(collector_take_trace(&recorder->collector, slot, most));
    return NULL;
}

/* `everything` includes the overwritable rings, which are otherwise left to run. */
static struct error *drain(struct loop *loop, bool everything)
{
    struct recorder *recorder = loop->recorder;
    struct collector *collector = &recorder->collector;
    uint64_t truncated = collector->totals.truncated_traces;
    bool ends_round = !recorder->options.describes_at_end;
    collector_begin_pass(collector, &recorder->rings);
    VECTOR_FOR_EACH (slot, &recorder->rings.slots) {
        if (everything || !slot->overwrites)
            TRY(collector_take_records(collector, slot));
        else
            ends_round = false;
    }
    if (!recorder->options.snapshots.are_on)
        TRY(take_traces(loop, SIZE_MAX));
    /* The kernel stops a trace whose buffer has filled. */
    if (loop->is_tracing && collector->totals.truncated_traces > truncated)
        TRY(open_event_enable(&recorder->events, recorder->trace, true));
    if (recorder->options.marks_idle_rounds)
        collector->rounds_owed = MAX(collector->rounds_owed, 1U);
    return collector_flush(collector, ends_round);
}

/* Stopping the trace makes the hardware hand over what it holds. */
static struct error *take_snapshot(struct loop *loop)
{
    struct recorder *recorder = loop->recorder;
    uint64_t bytes = recorder->options.snapshots.bytes;
    TRY(open_event_enable(&recorder->events, recorder->trace, false));
    TRY(drain(loop, false));
    TRY(take_traces(loop, bytes ? (size_t)MIN(bytes, SIZE_MAX) : SIZE_MAX));
    return loop->is_tracing ? open_event_enable(&recorder->events, recorder->trace, true) : NULL;
}

static struct error *switch_output(struct loop *loop)
{
    struct recorder *recorder = loop->recorder;
    CLEANUP(buffer_release) struct buffer preamble = {0};
    TRY(drain(loop, true));
    TRY(recorder_end_part(recorder));
    if (recorder->options.after_switch)
        recorder->options.after_switch(recorder->destination.path);
    loop->part_started_at = milliseconds_now();
    loop->wants_switch = false;
    TRY(recorder_prepare_part(recorder, &preamble));
    return recorder_begin_part(recorder, &preamble);
}

static struct error *handle_signals(struct loop *loop)
{
    struct recorder *recorder = loop->recorder;
    const struct recorder_options *options = &recorder->options;
    for (int number; options->signals && (number = signals_next(options->signals));) {
        if (signal_asks_to_stop(number)) {
            recorder->result.stop_signal = number;
            loop->is_done = true;
        } else if (number == SIGUSR2) {
            loop->wants_switch |= options->output.switching.on_signal;
            if (options->snapshots.are_on)
                TRY(take_snapshot(loop));
        }
    }
    return NULL;
}

static struct error *obey(struct loop *loop, enum control_command command, const char *argument)
{
    const struct recorder *recorder = loop->recorder;
    switch (command) {
    case CONTROL_ENABLE:
    case CONTROL_DISABLE:
        log_warning("Events %s", command == CONTROL_ENABLE ? "enabled" : "disabled");
        return set_sampling(loop, command == CONTROL_ENABLE, argument);
    case CONTROL_SNAPSHOT:
        return recorder->options.snapshots.are_on ? take_snapshot(loop) : NULL;
    case CONTROL_EVLIST:
        VECTOR_FOR_EACH (event, &recorder->selection->events)
            log_error("%s", event->name);
        return NULL;
    case CONTROL_STOP:
        loop->is_done = true;
        return NULL;
    default:
        return NULL;
    }
}

static struct error *handle_commands(struct loop *loop)
{
    struct control *control = &loop->recorder->control;
    const char *argument;
    for (enum control_command command; (command = control_next(control, &argument));) {
        TRY(obey(loop, command, argument));
        control_acknowledge(control);
    }
    return NULL;
}

/* Acts on the times that have come, and shortens `timeout` to the next one. */
static struct error *handle_deadlines(struct loop *loop, uint64_t *timeout)
{
    const struct recorder_options *options = &loop->recorder->options;
    uint64_t now = milliseconds_now();
    /* Passes start out frequent, to see a short workload's container while it exists. */
    *timeout = MIN(*timeout, FIRST_PASS_MILLISECONDS + (now - loop->started_at) / 4);
    for (; loop->delay_steps_done < options->delay.milliseconds.count; loop->delay_steps_done++) {
        uint64_t due = loop->started_at + options->delay.milliseconds.items[loop->delay_steps_done];
        if (due > now) {
            *timeout = MIN(*timeout, due - now);
            break;
        }
        TRY(set_sampling(loop, loop->delay_steps_done % 2 == 0, ""));
    }
    uint64_t seconds = options->output.switching.seconds;
    uint64_t due = loop->part_started_at + seconds * 1000;
    if (seconds)
        *timeout = MIN(*timeout, due - MIN(due, now));
    loop->wants_switch |= seconds && due <= now;
    return NULL;
}

static struct error *wait_for_work(struct loop *loop, uint64_t timeout)
{
    struct recorder *recorder = loop->recorder;
    const struct signals *signals = recorder->options.signals;
    loop->polled.count = 0;
    vector_push(&loop->polled, (struct pollfd){recorder->stop_fd, POLLIN});
    vector_push(&loop->polled, (struct pollfd){signals ? signals->fd : -1, POLLIN});
    vector_push(&loop->polled, (struct pollfd){recorder->control.fd, POLLIN});
    VECTOR_FOR_EACH (slot, &recorder->rings.slots)
        vector_push(&loop->polled,
                    (struct pollfd){ring_slot_poll_fd(slot), slot->overwrites ? 0 : POLLIN});
    if (poll(loop->polled.items, loop->polled.count, (int)timeout) < 0 && errno != EINTR)
        return error_system(errno, "cannot wait for samples");

    bool has_threads = false;
    for (size_t i = 0; i < recorder->rings.slots.count; i++) {
        struct ring_slot *slot = &recorder->rings.slots.items[i];
        slot->hung_up +=
            (loop->polled.items[POLL_FIRST_RING + i].revents & (POLLHUP | POLLERR)) != 0;
        has_threads |= ring_slot_poll_fd(slot) >= 0;
    }
    /* A workload sheds its events when it runs a set-user-ID program, but is still waited for. */
    loop->is_done |= loop->polled.items[POLL_STOP].revents ||
                     (!has_threads && recorder->target.kind == TARGET_THREADS);
    return NULL;
}

static void check_sizes(struct loop *loop)
{
    const struct recorder *recorder = loop->recorder;
    const struct recorder_output *output = &recorder->options.output;
    uint64_t bytes = writer_totals(recorder->collector.writer).bytes;
    loop->wants_switch |=
        output->switching.bytes && bytes - recorder->preamble_bytes >= output->switching.bytes;
    if (output->most_bytes && recorder->result.written.bytes + bytes >= output->most_bytes) {
        log_warning("stopping, because the recording has reached --max-size");
        loop->is_done = true;
    }
}

static struct error *run_until_done(struct loop *loop)
{
    struct recorder *recorder = loop->recorder;
    struct workload *workload = recorder->options.workload;
    for (;;) {
        uint64_t timeout = recorder->options.flush_milliseconds;
        TRY(handle_deadlines(loop, &timeout));
        TRY(wait_for_work(loop, timeout));
        /* A workload's last act may have been to ask for a snapshot, after the wait was over. */
        bool has_ended = workload && workload_reap(workload, false);
        if (has_ended || loop->polled.items[POLL_SIGNALS].revents)
            TRY(handle_signals(loop));
        if (has_ended || loop->polled.items[POLL_CONTROL].revents)
            TRY(handle_commands(loop));
        if (has_ended || loop->is_done)
            return NULL;
        TRY(drain(loop, false));
        check_sizes(loop);
        if (loop->is_done)
            return NULL;
        if (loop->wants_switch)
            TRY(switch_output(loop));
    }
}

/* Tracking starts before procfs is read, so that no change falls between the two. */
static struct error *start(struct loop *loop)
{
    struct recorder *recorder = loop->recorder;
    const struct recorder_options *options = &recorder->options;
    bool starts_with_exec = recorder->target.kind == TARGET_WORKLOAD;
    CLEANUP(buffer_release) struct buffer preamble = {0};
    if (!starts_with_exec)
        TRY(open_event_enable(&recorder->events, recorder->tracker, true));
    TRY(recorder_prepare_part(recorder, &preamble));
    if (!starts_with_exec && !options->delay.is_set)
        TRY(set_sampling(loop, true, ""));
    loop->is_tracing = recorder->trace && !options->delay.is_set;
    if (options->workload)
        TRY(workload_start(options->workload));
    loop->started_at = loop->part_started_at = milliseconds_now();
    return recorder_begin_part(recorder, &preamble);
}

static void explain_losses(const struct recorder *recorder)
{
    const struct collector_totals *totals = &recorder->collector.totals;
    uint64_t lost = MAX(totals->lost_records, recorder->lost_samples),
             taken = lost + totals->samples;
    /* The kernel tells of a full buffer only with the next record that goes there, if one does. */
    uint64_t crowded_out = totals->lost_records ?: totals->saw_full_ring ? lost : 0;
    if (crowded_out)
        log_warning("%" PRIu64 " records (%.1f%%) were lost because a buffer was full; use a "
                    "larger -m or a lower -F",
                    crowded_out, percent_of(crowded_out, taken));
    if (percent_of(lost - crowded_out, taken) >= 1)
        log_warning("the kernel dropped %" PRIu64
                    " samples (%.1f%%) that there was room for, as it "
                    "does when timer interrupts come late; use a lower -F",
                    lost - crowded_out, percent_of(lost - crowded_out, taken));
    if (totals->truncated_traces)
        log_warning("trace was lost %" PRIu64 " times because its buffer was full; use a larger "
                    "-m,PAGES or an address filter",
                    totals->truncated_traces);
    if (recorder->options.snapshots.are_on && !totals->trace_buffers)
        log_warning("no snapshot was taken; send SIGUSR2, or use --snapshot=e for one at exit");
}

struct error *recorder_run(struct recorder *recorder, struct recorder_result *result)
{
    struct loop loop = {recorder};
    struct error *error = start(&loop) ?: run_until_done(&loop);
    vector_release(&loop.polled);
    TRY(error);
    loop.is_tracing = false;
    TRY(open_events_enable(&recorder->events, false));
    if (recorder->options.snapshots.at_exit)
        TRY(take_snapshot(&loop));
    TRY(drain(&loop, true));
    TRY(recorder_end_part(recorder));
    explain_losses(recorder);
    *result = recorder->result;
    result->path = recorder->destination.path;
    result->samples = recorder->collector.totals.samples;
    return NULL;
}
