#include <errno.h>
#include <sys/eventfd.h>

#include "base/log.h"
#include "capture/record/address_filter.h"
#include "capture/record/coresight.h"
#include "capture/record/kcore.h"
#include "capture/record/recorder_state.h"
#include "perfdata/record_reader.h"

/* Soon enough to find most short-lived processes of a container still alive. */
enum { DEFAULT_FLUSH_MILLISECONDS = 100 };

static struct error *settle_options(struct recorder_options *options)
{
    struct recorder_output *output = &options->output;
    options->flush_milliseconds = options->flush_milliseconds ?: DEFAULT_FLUSH_MILLISECONDS;
    options->sampling.is_switched = options->delay.is_set || options->control;
    options->sampling.no_build_ids_in_mappings |= options->no_build_ids;
    output->has_stamped_name |= switching_is_set(&output->switching);
    if (output->most_files && !switching_is_set(&output->switching))
        return error_new("--switch-max-files needs --switch-output");
    return NULL;
}

static struct error *find_trace(struct recorder *recorder)
{
    VECTOR_FOR_EACH (event, &recorder->events.events) {
        if (!event_is_coresight(event->selected))
            continue;
        if (recorder->trace)
            return error_new("a recording can have only one cs_etm event");
        recorder->trace = event;
        TRY(error_prefix(
            address_filter_resolve(recorder->kernel, recorder->selection, event->selected),
            "--filter"));
    }
    if (recorder->options.snapshots.are_on && !recorder->trace)
        return error_new("--snapshot needs a hardware trace, as with -e cs_etm//");
    return NULL;
}

static struct error *open_all(struct recorder *recorder)
{
    const struct recorder_options *options = &recorder->options;
    struct event_selection *selection = recorder->selection;
    bool user_chose_events = selection->events.count;
    size_t tracker;
    TRY(sampling_configure(&options->sampling, recorder->kernel, &recorder->target, selection,
                           &tracker));
    open_events_init(&recorder->events, recorder->kernel, &recorder->target, selection);
    struct open_event *events = recorder->events.events.items;
    recorder->tracker = &events[tracker];
    if (tracker) {
        /* A task may map its code on one CPU, or outside a cgroup, and then run it in view. */
        events[tracker].covers_every_cpu = true;
        events[tracker].cgroup = NULL;
    }
    for (size_t i = 0; options->delay.is_set && i < tracker; i++)
        events[i].selected->attr.enable_on_exec = 0;
    TRY(find_trace(recorder));

    uint32_t asked_type = events[0].selected->attr.type;
    TRY(open_events_open(&recorder->events,
                         (struct open_options){.per_cpu = !recorder->target.is_per_thread,
                                               .falls_back_to_clock = true,
                                               .before_attempt = options->before_attempt}));
    if (user_chose_events && events[0].selected->attr.type != asked_type)
        log_warning("this machine cannot sample cycles, so %s stands in", events[0].selected->name);
    return NULL;
}

static struct error *describe_event(struct recorder *recorder, const struct open_event *opened)
{
    struct recording *described = recorder->described;
    const struct selected_event *selected = opened->selected;
    struct event *event = recording_add_event(described, &selected->attr, selected->name);
    event->group_size = (uint32_t)selected->group_size;
    event->group_name = selected->group_name;
    VECTOR_FOR_EACH (descriptor, &opened->descriptors) {
        uint64_t id;
        TRY(open_events_id(&recorder->events, descriptor->fd, &id));
        vector_push(&event->ids, id);
        event_id_map_insert(&described->ids, id, NULL)->value = (struct event_id){
            .event = event,
            .index = (int32_t)ring_index_of(&recorder->target, descriptor),
            .cpu = descriptor->cpu,
            .tid = recorder->target.threads.items[descriptor->thread].tid,
        };
    }
    return NULL;
}

struct error *recorder_open(const struct kernel *kernel, const struct recorder_options *options,
                            struct event_selection *selection, struct recorder **result)
{
    CLEANUP(recorder_freep) struct recorder *recorder = NEW(struct recorder);
    *recorder = (struct recorder){kernel, *options, selection};
    recorder->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (recorder->stop_fd < 0)
        return error_system(errno, "cannot create an eventfd");
    recorder->described = NEW(struct recording);
    recorder->described->reader = record_reader_new();
    recorder->collector.described = recorder->described;
    recorder->collector.files = used_files_new(kernel);

    TRY(settle_options(&recorder->options));
    if (options->output.has_kcore)
        TRY(kcore_check(kernel));
    TRY(control_open(&recorder->control, options->control));
    TRY(target_resolve(kernel, &recorder->options.target,
                       options->workload ? options->workload->pid : 0, &recorder->target));
    TRY(open_all(recorder));
    VECTOR_FOR_EACH (event, &recorder->events.events)
        TRY(describe_event(recorder, event));
    TRY(ring_set_map(&recorder->rings, &recorder->events, options->ring_sizes,
                     options->snapshots.are_on));
    *result = TAKE(recorder);
    return NULL;
}

void recorder_stop(struct recorder *recorder)
{
    eventfd_write(recorder->stop_fd, 1);
}

void recorder_free(struct recorder *recorder)
{
    struct collector *collector = &recorder->collector;
    if (collector->writer)
        writer_free(collector->writer);
    used_files_freep(&collector->files);
    collector_release(collector);
    destination_release(&recorder->destination);
    ring_set_release(&recorder->rings);
    open_events_release(&recorder->events);
    target_release(&recorder->target);
    control_release(&recorder->control);
    recording_freep(&recorder->described);
    text_list_release(&recorder->finished_paths);
    vector_release(&recorder->reported_losses);
    file_close_at(&recorder->stop_fd);
    free(recorder);
}
