#include "capture/negotiation.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.h"
#include "sample/attr_size.h"
#include "sample/branch_filter.h"

/* What a recording can do without: first what some PMUs lack, then what older kernels do. */
enum concession {
    WITHOUT_GUESTS,
    WITHOUT_GUEST_EXCLUSION,
    WITHOUT_LOST_COUNTS,
    WITHOUT_BUILD_IDS,
    WITHOUT_KERNEL_SYMBOLS,
    WITHOUT_HARDWARE_INDEX,
    WITHOUT_WEIGHT_STRUCT,
    WITHOUT_INHERITED_READS,
    WITHOUT_BRANCH_FILTER,
    WITHOUT_BRANCH_TYPES,
    CONCESSION_COUNT,
};

static void concede(struct selected_event *event, enum concession concession, uint64_t asked_filter)
{
    struct event_attr *attr = &event->attr;
    uint64_t *filter = &attr->branch_sample_type;
    switch (concession) {
    case WITHOUT_GUESTS:
        attr->exclude_guest |= !event->has_guest_modifier;
        break;
    case WITHOUT_GUEST_EXCLUSION:
        if (!event->has_guest_modifier)
            attr->exclude_guest = attr->exclude_host = 0;
        break;
    case WITHOUT_LOST_COUNTS:
        attr->read_format &= ~(uint64_t)READ_FORMAT_LOST;
        break;
    case WITHOUT_BUILD_IDS:
        attr->build_id = 0;
        break;
    case WITHOUT_KERNEL_SYMBOLS:
        attr->ksymbol = attr->bpf_event = attr->text_poke = 0;
        break;
    case WITHOUT_HARDWARE_INDEX:
        *filter &= ~(uint64_t)PERF_SAMPLE_BRANCH_HW_INDEX;
        break;
    case WITHOUT_WEIGHT_STRUCT:
        if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
            attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
        break;
    case WITHOUT_INHERITED_READS:
        if (attr->sample_type & PERF_SAMPLE_READ)
            attr->inherit = 0;
        break;
    case WITHOUT_BRANCH_FILTER:
        if (branch_filter_defer(attr))
            *filter |= PERF_SAMPLE_BRANCH_TYPE_SAVE;
        break;
    default: /* only takes back the types that the previous concession asked for */
        if (!(asked_filter & PERF_SAMPLE_BRANCH_TYPE_SAVE))
            *filter &= ~(uint64_t)PERF_SAMPLE_BRANCH_TYPE_SAVE;
    }
}

static bool raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max)
        return false;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

int negotiation_attempt(const struct negotiation *negotiation)
{
    const struct event_attr *attr = &negotiation->event->selected->attr;
    int fd = kernel_open(negotiation->set->kernel, attr, negotiation->place);
    if (fd == -EMFILE && raise_file_limit())
        fd = kernel_open(negotiation->set->kernel, attr, negotiation->place);
    return fd;
}

static int attempt_changed(const struct negotiation *negotiation)
{
    struct selected_event *event = negotiation->event->selected;
    event->attr.size = event_attr_smallest_size(&event->attr);
    if (negotiation->options->before_attempt)
        negotiation->options->before_attempt(event);
    return negotiation_attempt(negotiation);
}

/* Applies a set of concessions to `wanted`. False if the result is the attr as it stands. */
static bool apply_concessions(struct selected_event *event, const struct event_attr *wanted,
                              unsigned concessions)
{
    struct event_attr before = event->attr;
    event->attr = *wanted;
    for (unsigned i = 0; i < CONCESSION_COUNT; i++)
        if (concessions & 1U << i)
            concede(event, i, wanted->branch_sample_type);
    return memcmp(&before, &event->attr, sizeof before) != 0;
}

/* The kernel does not say what it dislikes: give up more and more, then take back what can be. */
static int bargain(const struct negotiation *negotiation, int refusal)
{
    struct selected_event *event = negotiation->event->selected;
    const struct event_attr wanted = event->attr;
    unsigned made = 0, count = 0;
    int fd = refusal;
    for (; fd < 0 && count < CONCESSION_COUNT; count++) {
        if (apply_concessions(event, &wanted, made | 1U << count)) {
            made |= 1U << count;
            fd = attempt_changed(negotiation);
            /* Permissions are checked after the attr, so this refusal is the real one. */
            refusal = fd == -EACCES || fd == -ENOENT ? fd : refusal;
        }
    }
    for (unsigned i = 0; fd >= 0 && i + 1 < count; i++) {
        if (!(made & 1U << i))
            continue;
        apply_concessions(event, &wanted, made & ~(1U << i));
        int better = attempt_changed(negotiation);
        if (better >= 0) {
            close(fd);
            fd = better;
            made &= ~(1U << i);
        }
    }
    apply_concessions(event, &wanted, fd >= 0 ? made : 0);
    return fd >= 0 ? fd : refusal;
}

static int attempt_bargaining(const struct negotiation *negotiation)
{
    int fd = attempt_changed(negotiation);
    return fd == -EINVAL || fd == -EOPNOTSUPP ? bargain(negotiation, fd) : fd;
}

static int attempt_each_precision(const struct negotiation *negotiation)
{
    struct selected_event *event = negotiation->event->selected;
    if (event->wants_most_precise)
        event->attr.precise_ip = MOST_PRECISE;
    int fd = attempt_bargaining(negotiation);
    while (fd < 0 && event->wants_most_precise && event->attr.precise_ip) {
        event->attr.precise_ip--;
        fd = attempt_bargaining(negotiation);
    }
    return fd;
}

static int attempt_each_privilege(const struct negotiation *negotiation)
{
    struct selected_event *event = negotiation->event->selected;
    int fd = attempt_each_precision(negotiation);
    if (fd != -EACCES)
        return fd;
    struct event_attr *attr = &event->attr, before = *attr;
    if (!attr->exclude_kernel && !event->has_privilege_modifier)
        attr->exclude_kernel = attr->exclude_hv = 1;
    /* Newer kernels also ask for privilege before they walk their own stack. */
    if (attr->exclude_kernel && (attr->sample_type & PERF_SAMPLE_CALLCHAIN))
        attr->exclude_callchain_kernel = 1;
    return memcmp(attr, &before, sizeof before) == 0 ? fd : attempt_each_precision(negotiation);
}

static bool can_use_clock(const struct negotiation *negotiation, int refusal)
{
    const struct event_attr *attr = &negotiation->event->selected->attr;
    return negotiation->options->falls_back_to_clock && attr->type == PERF_TYPE_HARDWARE &&
           attr->config == PERF_COUNT_HW_CPU_CYCLES &&
           !(attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
           (refusal == -ENOENT || refusal == -ENODEV || refusal == -ENXIO ||
            refusal == -EOPNOTSUPP);
}

static void become_clock(const struct negotiation *negotiation, const struct event_attr *wanted)
{
    struct selected_event *event = negotiation->event->selected;
    bool watches_cpus = negotiation->set->target->kind == TARGET_CPUS;
    const char *modifiers = strrchr(event->name, ':');
    event->attr = *wanted;
    event->attr.type = PERF_TYPE_SOFTWARE;
    event->attr.config = watches_cpus ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
    event->attr.precise_ip = 0;
    event->wants_most_precise = false;
    event->base_name = watches_cpus ? "cpu-clock" : "task-clock";
    event->name = event->base_name;
    for (; modifiers && *modifiers; modifiers++)
        if (!strchr(":pP", *modifiers))
            event_selection_mark_name(negotiation->set->selection, event, *modifiers);
}

static void note_changes(const struct negotiation *negotiation, const struct event_attr *wanted)
{
    struct open_event *event = negotiation->event;
    const struct event_attr *attr = &event->selected->attr;
    if (attr->exclude_kernel && !wanted->exclude_kernel) {
        event->is_limited_to_user = true;
        event_selection_mark_name(negotiation->set->selection, event->selected, 'u');
    }
    if (wanted->inherit && !attr->inherit && event->leader == event)
        log_warning("%s: new threads and child processes are left out, because reading counters in "
                    "their samples needs Linux 6.12",
                    event->selected->name);
    if (branch_filter_deferred(attr)) {
        log_warning("%s: this processor cannot filter branches by that type, so all are recorded; "
                    "perch applies the filter when it reads the recording",
                    event->selected->name);
    }
}

int negotiation_open(const struct negotiation *negotiation)
{
    struct selected_event *event = negotiation->event->selected;
    const struct selected_event wanted = *event;
    int fd = attempt_each_privilege(negotiation);
    if (can_use_clock(negotiation, fd)) {
        become_clock(negotiation, &wanted.attr);
        fd = attempt_each_privilege(negotiation);
    }
    if (fd >= 0)
        note_changes(negotiation, &wanted.attr);
    else
        *event = wanted;
    return fd;
}
