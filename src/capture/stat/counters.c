#include "capture/stat/counters.h"

#include "base/number.h"
#include "linux/procfs.h"
#include "sample/generic_event.h"

static void complete_attrs(struct event_selection *selection, struct counter_options options)
{
    VECTOR_FOR_EACH (event, &selection->events) {
        bool leads = event == &selection->events.items[event->leader];
        event->attr.sample_type = PERF_SAMPLE_IDENTIFIER;
        event->attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        event->attr.inherit =
            event->terms.inherit.is_set ? event->terms.inherit.value : options.inherits;
        event->attr.disabled = leads;
        event->attr.enable_on_exec = leads && options.starts_at_exec;
    }
}

static struct error *check_cpu_terms(const struct event_selection *selection,
                                     const struct target *target)
{
    VECTOR_FOR_EACH (event, &selection->events) {
        if (target->kind != TARGET_CPUS && event->cpus.count &&
            !(event->pmu && event->pmu->cpus.count))
            return error_new("%s: the term cpu= needs -a or -C", event->name);
    }
    return NULL;
}

static void describe_target(struct counters *counters)
{
    const struct target *target = counters->set.target;
    if (target->kind == TARGET_CPUS)
        cpu_list_add_all(&counters->counts.cpus, &target->cpus);
    VECTOR_FOR_EACH (watched, &target->threads) {
        struct stat_thread thread = {.tid = watched->tid};
        struct procfs_thread found;
        if (target->kind == TARGET_THREADS &&
            procfs_read_thread(counters->set.kernel->procfs, thread.tid, &found))
            memcpy(thread.comm, found.comm, sizeof found.comm);
        vector_push(&counters->counts.threads, thread);
    }
}

static bool shares_its_name(const struct event_selection *selection,
                            const struct selected_event *event)
{
    VECTOR_FOR_EACH (other, &selection->events) {
        if (other != event && other->origin == event->origin)
            return true;
    }
    return false;
}

static void describe_counter(struct counters *counters, const struct open_event *opened,
                             bool is_default)
{
    const struct selected_event *event = opened->selected;
    bool names_pmu = event->pmu && shares_its_name(counters->set.selection, event);
    /* One missing default stays in sight, to show that there is no PMU. */
    bool is_cycles = generic_event_is(&event->attr, "cycles");
    struct stat_counter counter = {
        .attr = event->attr,
        .name = event->name,
        .base_name = event->base_name,
        .unit = event->unit,
        .pmu = names_pmu ? event->pmu->name : NULL,
        .cgroup = opened->cgroup,
        .scale = event->scale,
        .origin = event->origin,
        .is_on_core_pmu = event->pmu && event->pmu->is_core,
        .is_per_core = event->terms.is_per_core,
        .is_per_package = event->is_per_package,
        .is_snapshot = event->is_snapshot,
        .is_supported = !opened->refusal,
        .is_optional = is_default && !is_cycles,
    };
    VECTOR_FOR_EACH (descriptor, &opened->descriptors)
        vector_push(&counter.sites,
                    (struct stat_site){descriptor->cpu, (uint32_t)descriptor->thread});
    const cpu_list *cpus = &counters->counts.cpus;
    if (event->tool)
        vector_push(&counter.sites, (struct stat_site){.cpu = cpus->count ? cpus->items[0] : -1});
    vector_push(&counters->counts.counters, counter);
}

struct error *counters_open(struct counters *counters, const struct kernel *kernel,
                            const struct target *target, struct event_selection *selection,
                            struct counter_options options)
{
    TRY(check_cpu_terms(selection, target));
    complete_attrs(selection, options);
    open_events_init(&counters->set, kernel, target, selection);
    size_t count = selection->events.count, copies = options.each_cgroup->count;
    for (size_t i = 0; copies && i < count; i++)
        counters->set.events.items[i].cgroup = options.each_cgroup->items[i * copies / count];
    TRY(open_events_open(&counters->set, (struct open_options){
                                             .skips_unsupported = true,
                                             .falls_back_quietly = true,
                                             .before_attempt = options.before_attempt,
                                         }));
    describe_target(counters);
    bool has_supported = false;
    for (size_t i = 0; i < count; i++) {
        const struct open_event *opened = &counters->set.events.items[i];
        describe_counter(counters, opened, i % (count / MAX(copies, 1)) >= options.first_optional);
        has_supported |= !opened->refusal;
    }
    if (count && !has_supported)
        return error_new("No supported events found. The %s event is not supported here; -v says "
                         "why, and `perch list` shows what is",
                         selection->events.items[0].name);
    return NULL;
}

uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

static struct stat_reading read_tool(enum tool_event tool, uint64_t elapsed_ns,
                                     const struct rusage *usage)
{
    if (tool == TOOL_EVENT_DURATION_TIME)
        return (struct stat_reading){elapsed_ns, elapsed_ns, elapsed_ns};
    if (!usage)
        return (struct stat_reading){0};
    struct timeval time = tool == TOOL_EVENT_USER_TIME ? usage->ru_utime : usage->ru_stime;
    return (struct stat_reading){timeval_ns(time), elapsed_ns, elapsed_ns};
}

struct error *counters_read(struct counters *counters, uint64_t elapsed_ns,
                            const struct rusage *usage)
{
    counters->counts.elapsed_ns = elapsed_ns;
    for (size_t i = 0; i < counters->set.events.count; i++) {
        const struct open_event *opened = &counters->set.events.items[i];
        struct stat_site *site = counters->counts.counters.items[i].sites.items;
        if (opened->selected->tool)
            site->total = read_tool(opened->selected->tool, elapsed_ns, usage);
        VECTOR_FOR_EACH (descriptor, &opened->descriptors) {
            /* A pinned counter that lost its hardware reads as empty, and keeps its last total. */
            long size = kernel_read(counters->set.kernel, descriptor->fd, &site++->total,
                                    sizeof(struct stat_reading));
            if (size < 0)
                return error_system((int)-size, "%s: cannot read it", opened->selected->name);
        }
    }
    return NULL;
}

void counters_release(struct counters *counters)
{
    open_events_release(&counters->set);
    stat_counts_release(&counters->counts);
}
