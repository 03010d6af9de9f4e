#include "capture/open_events.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/negotiation.h"
#include "linux/procfs.h"

void open_events_init(struct open_events *set, const struct kernel *kernel,
                      const struct target *target, struct event_selection *selection)
{
    *set = (struct open_events){kernel, target, selection};
    const text_list *cgroups = target->cgroups;
    size_t named = 0; /* events as the user named them, before any expansion */
    for (size_t i = 0; i < selection->events.count; i++) {
        struct open_event event = {.selected = &selection->events.items[i]};
        named += i && event.selected->origin == i;
        size_t turn = cgroups && cgroups->count > 1 ? named : 0;
        if (cgroups && turn < cgroups->count && *cgroups->items[turn])
            event.cgroup = cgroups->items[turn];
        vector_push(&set->events, event);
    }
}

static void close_event(struct open_event *event)
{
    VECTOR_FOR_EACH (descriptor, &event->descriptors)
        close(descriptor->fd);
    vector_release(&event->descriptors);
}

static struct error *open_cgroup(const struct open_events *set, const char *name, int *fd)
{
    AUTO_FREE char *mount = procfs_cgroup_mount(set->kernel->procfs);
    if (!mount)
        return error_new("-G: no cgroup file system with the perf_event controller is mounted");
    AUTO_FREE char *path = text_format("%s/%s", mount, name);
    *fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *fd < 0 ? error_system(errno, "-G: cgroup %s", path) : NULL;
}

typedef VECTOR(struct event_descriptor) site_list;

/* Where the event is to be opened. Each site's `fd` is that of the group's leader, or -1. */
static void list_sites(const struct open_events *set, const struct open_event *event, bool per_cpu,
                       site_list *sites)
{
    const struct target *target = set->target;
    const cpu_list *served = &event->selected->cpus;
    if (event->leader != event) {
        VECTOR_FOR_EACH (site, &event->leader->descriptors)
            if (site->cpu < 0 || !served->count || cpu_list_contains(served, site->cpu))
                vector_push(sites, *site);
    } else if (per_cpu || target->kind == TARGET_CPUS) {
        VECTOR_FOR_EACH (cpu, event->covers_every_cpu ? &target->online_cpus : &target->cpus)
            if (!served->count || cpu_list_contains(served, *cpu))
                for (size_t thread = 0; thread < target->threads.count; thread++)
                    vector_push(sites, (struct event_descriptor){-1, *cpu, thread});
    } else {
        for (size_t thread = 0; thread < target->threads.count; thread++)
            vector_push(sites, (struct event_descriptor){-1, -1, thread});
    }
}

static struct error *set_filter(const struct open_events *set, const struct open_event *event)
{
    const char *filter = event->selected->filter;
    for (size_t i = 0; filter && i < event->descriptors.count; i++) {
        int result = kernel_control(set->kernel, event->descriptors.items[i].fd,
                                    PERF_EVENT_IOC_SET_FILTER, (uintptr_t)filter);
        if (result < 0)
            return error_system(-result, "%s: the kernel refuses the filter '%s'",
                                event->selected->name, filter);
    }
    return NULL;
}

/* On a refusal by the kernel, also sets the event's `refusal`. */
static struct error *open_event(const struct open_events *set, const struct open_options *options,
                                struct open_event *event)
{
    AUTO_CLOSE int cgroup_fd = -1;
    if (event->cgroup)
        TRY(open_cgroup(set, event->cgroup, &cgroup_fd));
    AUTO_VECTOR site_list sites = {0};
    list_sites(set, event, options->per_cpu, &sites);

    struct negotiation negotiation = {set, options, event};
    int fd = 0;
    VECTOR_FOR_EACH (site, &sites) {
        int tid = set->target->threads.items[site->thread].tid;
        negotiation.place = (struct event_place){tid, site->cpu, site->fd, cgroup_fd};
        fd = event->descriptors.count ? negotiation_attempt(&negotiation)
                                      : negotiation_open(&negotiation);
        if (fd >= 0) {
            vector_push(&event->descriptors,
                        (struct event_descriptor){fd, site->cpu, site->thread});
        } else if (fd != -ESRCH && !(fd == -EACCES && set->target->tolerates_refusals)) {
            close_event(event);
            break;
        }
    }
    if (fd >= 0 || event->descriptors.count)
        return set_filter(set, event);
    event->refusal = -fd;
    return negotiation_explain(&negotiation, -fd);
}

static bool means_unsupported(int code)
{
    return code == ENOENT || code == EOPNOTSUPP || code == EINVAL || code == ENODEV ||
           code == ENXIO;
}

/* A member starts and stops with its leader; on its own it must do as the leader would. */
static void make_leader(struct open_event *event, const struct open_event *first)
{
    event->leader = event;
    event->selected->attr.disabled = first->selected->attr.disabled;
    event->selected->attr.enable_on_exec = first->selected->attr.enable_on_exec;
}

static struct error *open_together(const struct open_events *set,
                                   const struct open_options *options, struct open_event *first,
                                   size_t count)
{
    const struct open_event *leader = NULL;
    for (struct open_event *event = first; event < first + count; event++) {
        event->leader = leader;
        if (!leader)
            make_leader(event, first);
        if (event->selected->tool != TOOL_EVENT_NONE) {
            event->leader = event;
            continue;
        }
        CLEANUP(error_freep) struct error *error = open_event(set, options, event);
        bool may_part = leader && event->selected->is_weak_group;
        if (error &&
            (may_part || !options->skips_unsupported || !means_unsupported(event->refusal)))
            return TAKE(error);
        if (error) {
            log_verbose("%s", error->message);
            event->leader = event;
        } else if (!leader && event->descriptors.count) {
            leader = event;
        }
    }
    return NULL;
}

static struct error *open_group(const struct open_events *set, const struct open_options *options,
                                struct open_event *first, size_t count)
{
    CLEANUP(error_freep) struct error *error = open_together(set, options, first, count);
    if (!error || count == 1 || !first[count - 1].selected->is_weak_group)
        return TAKE(error);
    log_verbose("%s; opening the weak group's events apart", error->message);
    for (struct open_event *event = first; event < first + count; event++) {
        close_event(event);
        event->refusal = 0;
        event->selected->leader = (size_t)(event - set->events.items);
        event->selected->group_size = 0;
        make_leader(event, first);
    }
    for (size_t i = 0; i < count; i++)
        TRY(open_together(set, options, first + i, 1));
    return NULL;
}

struct error *open_events_open(struct open_events *set, struct open_options options)
{
    bool is_limited_to_user = false;
    for (size_t i = 0, count; i < set->events.count; i += count) {
        struct open_event *first = &set->events.items[i];
        count = first->selected->group_size ? first->selected->group_size : 1;
        TRY(open_group(set, &options, first, count));
        is_limited_to_user |= first->is_limited_to_user;
    }
    if (is_limited_to_user && !options.falls_back_quietly)
        log_warning("watching user space only, because kernel.perf_event_paranoid is %ld; for the "
                    "kernel too, use: sudo sysctl kernel.perf_event_paranoid=1",
                    procfs_setting(set->kernel->procfs, "perf_event_paranoid", 2));
    return NULL;
}

struct error *open_event_enable(const struct open_events *set, const struct open_event *event,
                                bool enabled)
{
    VECTOR_FOR_EACH (descriptor, &event->descriptors) {
        int result = kernel_control(set->kernel, descriptor->fd,
                                    enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
        if (result < 0)
            return error_system(-result, "%s: cannot %s it", event->selected->name,
                                enabled ? "start" : "stop");
    }
    return NULL;
}

struct error *open_events_enable(const struct open_events *set, bool enabled)
{
    VECTOR_FOR_EACH (event, &set->events)
        if (event->leader == event)
            TRY(open_event_enable(set, event, enabled));
    return NULL;
}

struct error *open_events_id(const struct open_events *set, int fd, uint64_t *id)
{
    int result = kernel_control(set->kernel, fd, PERF_EVENT_IOC_ID, (uintptr_t)id);
    return result < 0 ? error_system(-result, "cannot read an event's ID") : NULL;
}

void open_events_release(struct open_events *set)
{
    VECTOR_FOR_EACH (event, &set->events)
        close_event(event);
    vector_release(&set->events);
}
