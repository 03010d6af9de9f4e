#include "capture/record/sampling.h"

#include <inttypes.h>
#include <strings.h>
#include <time.h>

#include "base/log.h"
#include "base/number.h"
#include "capture/record/coresight.h"
#include "capture/record/sample_fields.h"
#include "linux/procfs.h"

enum { DEFAULT_FREQUENCY = 4000 };

/* What is worked out once for all events. */
struct plan {
    const struct sampling_options *options;
    const struct target *target;
    struct event_selection *selection;
    uint64_t frequency;
    int32_t clock;
    bool has_trace, has_times;
};

static struct error *choose_frequency(struct plan *plan, const struct kernel *kernel)
{
    const struct sampling_options *options = plan->options;
    const char *text = options->frequency;
    uint64_t most =
        (uint64_t)procfs_setting(kernel->procfs, "perf_event_max_sample_rate", INT32_MAX);
    plan->frequency = DEFAULT_FREQUENCY;
    if (text && options->period)
        return error_new("-F and -c exclude each other; choose a frequency or a period");
    if (text && text_equal(text, "max"))
        plan->frequency = most;
    else if (text && (!number_parse(text, &plan->frequency) || !plan->frequency))
        return error_new("-F: '%s' is not a number of samples a second, or max", text);
    if (plan->frequency <= most || options->period)
        return NULL;
    if (options->strict_frequency)
        return error_new("kernel.perf_event_max_sample_rate is %" PRIu64 "; raise it, or lower -F",
                         most);
    log_warning(
        "sampling at %" PRIu64 " Hz, the most that kernel.perf_event_max_sample_rate allows", most);
    plan->frequency = most;
    return NULL;
}

static struct error *choose_clock(struct plan *plan)
{
    static const struct {
        const char *name;
        int32_t id;
    } clocks[] = {
        {"monotonic", CLOCK_MONOTONIC},
        {"monotonic_raw", CLOCK_MONOTONIC_RAW},
        {"realtime", CLOCK_REALTIME},
        {"boottime", CLOCK_BOOTTIME},
        {"tai", CLOCK_TAI},
        {"mono", CLOCK_MONOTONIC},
        {"raw", CLOCK_MONOTONIC_RAW},
        {"real", CLOCK_REALTIME},
        {"boot", CLOCK_BOOTTIME},
    };
    const char *name = plan->options->clock;
    uint64_t number = 0;
    if (!name || (number_parse(name, &number) && number <= INT32_MAX)) {
        plan->clock = (int32_t)number;
        return NULL;
    }
    if (strncasecmp(name, "clock_", strlen("clock_")) == 0)
        name += strlen("clock_");
    for (size_t i = 0; i < ARRAY_COUNT(clocks); i++) {
        if (strcasecmp(name, clocks[i].name) == 0) {
            plan->clock = clocks[i].id;
            return NULL;
        }
    }
    return error_new("-k: there is no clock '%s'; use monotonic, monotonic_raw, realtime, boottime "
                     "or tai",
                     plan->options->clock);
}

static bool term_or(struct optional_number term, bool otherwise)
{
    return term.is_set ? term.value : otherwise;
}

static void set_rate(const struct plan *plan, struct selected_event *event)
{
    const struct sampling_options *options = plan->options;
    const struct event_terms *terms = &event->terms;
    struct event_attr *attr = &event->attr;
    bool marks_each_hit = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;
    uint64_t period = options->period ?: marks_each_hit && !options->frequency;
    if (terms->period.is_set || terms->frequency.is_set)
        period = terms->period.is_set ? terms->period.value : 0;
    attr->freq = !period && !terms->period.is_set;
    attr->sample_period = !attr->freq               ? period
                          : terms->frequency.is_set ? terms->frequency.value
                                                    : plan->frequency;
    /* With a fixed period, this field would make a software event sample every hit. */
    if (!options->no_periods &&
        (attr->freq || options->periods || (attr->type == PERF_TYPE_TRACEPOINT && period == 1)))
        attr->sample_type |= PERF_SAMPLE_PERIOD;
    const struct selected_event *leader = &plan->selection->events.items[event->leader];
    bool is_only_read = leader != event && leader->wants_sample_read;
    if (options->no_samples || is_only_read) {
        attr->freq = 0;
        attr->sample_period = 0;
    }
}

/* What every event has, so that all their records can be told apart and put in order. */
static void set_common(const struct plan *plan, struct selected_event *event)
{
    const struct sampling_options *options = plan->options;
    const struct target *target = plan->target;
    const struct selected_event *leader = &plan->selection->events.items[event->leader];
    struct event_attr *attr = &event->attr;
    attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID;
    if (term_or(event->terms.time, plan->has_times))
        attr->sample_type |= PERF_SAMPLE_TIME;
    if (options->cpus || options->raw || target->kind == TARGET_CPUS ||
        (plan->has_trace && !target->is_per_thread))
        attr->sample_type |= PERF_SAMPLE_CPU;
    if (options->identifiers || plan->selection->events.count > 1)
        attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
    attr->sample_id_all = 1;
    attr->read_format = PERF_FORMAT_ID | READ_FORMAT_LOST;
    if (options->thread_counts || options->running_times)
        attr->read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr->use_clockid = options->clock != NULL;
    attr->clockid = plan->clock;
    attr->wakeup_events = options->no_buffering;
    /* The kernel cannot map a buffer that follows a thread and is inherited too. */
    attr->inherit = target->kind != TARGET_CPUS && !target->is_per_thread &&
                    term_or(leader->terms.inherit, !options->no_inherit);
    attr->disabled = leader == event;
    attr->enable_on_exec = leader == event && target->kind == TARGET_WORKLOAD;
}

static struct error *refuse_unsupported(const struct selected_event *event)
{
    const struct event_terms *terms = &event->terms;
    if (event->tool != TOOL_EVENT_NONE)
        return error_new("it cannot be sampled; count it with perch stat");
    if (terms->aux_output.is_set || terms->aux_sample_size.is_set || terms->aux_action)
        return error_new("perch lacks the terms aux-output, aux-sample-size and aux-action");
    if (terms->max_events.is_set)
        return error_new("the term nr is for perf trace; limit a recording with --max-size");
    if (event->pmu && (text_starts_with(event->pmu->name, "arm_spe") ||
                       text_starts_with(event->pmu->name, "intel_pt") ||
                       text_starts_with(event->pmu->name, "intel_bts")))
        return error_new("the only hardware trace that perch records is CoreSight; use perf");
    if (terms->sink && !event_is_coresight(event))
        return error_new("only cs_etm has sinks");
    return NULL;
}

static struct error *configure_event(const struct plan *plan, struct selected_event *event)
{
    const struct sampling_options *options = plan->options;
    const struct selected_event *leader = &plan->selection->events.items[event->leader];
    struct event_attr *attr = &event->attr;
    TRY(refuse_unsupported(event));
    set_common(plan, event);
    if (options->all_user || options->all_kernel) {
        attr->exclude_kernel = options->all_user;
        attr->exclude_user = options->all_kernel;
        event->has_privilege_modifier = true;
    }
    if (event_is_coresight(event))
        return coresight_configure(event, plan->target);
    set_rate(plan, event);
    attr->inherit_stat = options->thread_counts;
    attr->write_backward = term_or(event->terms.overwrite, options->overwrite);
    if (leader->wants_sample_read || event->wants_sample_read) {
        attr->sample_type |= PERF_SAMPLE_READ;
        attr->read_format |= leader->group_size > 1 ? PERF_FORMAT_GROUP : 0;
    }
    return sample_fields_configure(options, event);
}

static void track_tasks(const struct plan *plan, struct event_attr *attr)
{
    const struct sampling_options *options = plan->options;
    attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = attr->ksymbol = 1;
    attr->bpf_event = !options->no_bpf_events;
    attr->build_id = !options->no_build_ids_in_mappings;
    attr->context_switch = options->switches || (plan->has_trace && !plan->target->is_per_thread);
    attr->namespaces = options->namespaces;
    attr->cgroup = options->cgroups;
    attr->mmap_data = options->data_mappings || options->addresses;
    VECTOR_FOR_EACH (event, &plan->selection->events) {
        /* perf's unwinder reads a binary's unwind tables through the mappings of its data. */
        attr->mmap_data |= (event->attr.sample_type & PERF_SAMPLE_STACK_USER) != 0;
        attr->defer_output |= event->attr.defer_callchain;
    }
}

/* The first event will not do if it might be off, absent or overwritten when a task changes. */
static bool needs_own_tracker(const struct plan *plan)
{
    const struct selected_event *first = &plan->selection->events.items[0];
    return plan->options->is_switched || plan->has_trace || plan->target->kind == TARGET_CPUS ||
           first->cpus.count || term_or(first->terms.overwrite, plan->options->overwrite) ||
           first->terms.inherit.is_set || first->terms.time.is_set;
}

struct error *sampling_configure(const struct sampling_options *options,
                                 const struct kernel *kernel, const struct target *target,
                                 struct event_selection *selection, size_t *tracker)
{
    struct plan plan = {options, target, selection, .has_times = !options->no_times};
    if (options->all_user && options->all_kernel)
        return error_new("--all-user and --all-kernel exclude each other");
    TRY(choose_frequency(&plan, kernel));
    TRY(choose_clock(&plan));
    if (!selection->events.count)
        TRY(event_selection_add(selection, "cycles:P"));
    VECTOR_FOR_EACH (event, &selection->events) {
        if (!event_is_coresight(event))
            continue;
        plan.has_trace = true;
        /* perf takes times in the records as a promise of timestamps in the trace. */
        plan.has_times &= coresight_has_timestamps(event, target);
    }
    size_t count = selection->events.count;
    *tracker = needs_own_tracker(&plan) ? count : 0;
    if (*tracker) {
        TRY(event_selection_add(selection, "dummy:u"));
        set_common(&plan, vector_last(&selection->events));
        vector_last(&selection->events)->attr.sample_period = 1;
    }
    for (struct selected_event *event = selection->events.items; count--; event++) {
        TRY(error_prefix(configure_event(&plan, event), "%s", event->name));
    }
    track_tasks(&plan, &selection->events.items[*tracker].attr);
    return NULL;
}
