/* The events that stat counts besides, or in place of, those of -e. */
#include "cli/stat/values.h"
#include "sample/generic_event.h"

static bool is_selected(const struct event_selection *selection, const char *name)
{
    VECTOR_FOR_EACH (event, &selection->events) {
        if (event->tool ? text_equal(event->base_name, name) : generic_event_is(&event->attr, name))
            return true;
    }
    return false;
}

static struct error *add_operand(struct stat_values *values, const char *operand, bool is_default)
{
    /* As in perf, the elapsed time gets a line of its own only with -M. */
    if (!operand || (is_default && text_equal(operand, RATIO_ELAPSED)))
        return NULL;
    if (text_equal(operand, RATIO_CLOCK))
        operand = target_watches_cpus(&values->target) ? "cpu-clock" : "task-clock";
    return is_selected(&values->selection, operand)
               ? NULL
               : event_selection_add(&values->selection, operand);
}

static struct error *add_operands(struct stat_values *values, bool is_default)
{
    VECTOR_FOR_EACH (ratio, &values->ratios) {
        TRY(add_operand(values, (*ratio)->numerator, is_default));
        TRY(add_operand(values, (*ratio)->rival, is_default));
        TRY(add_operand(values, (*ratio)->denominator, is_default));
    }
    return NULL;
}

/* In perf's order, which is alphabetical among the software events. */
static struct error *add_defaults(struct stat_values *values)
{
    TRY(event_selection_add(&values->selection,
                            target_watches_cpus(&values->target)
                                ? "context-switches,cpu-clock,cpu-migrations,page-faults"
                                : "context-switches,cpu-migrations,page-faults,task-clock"));
    TRY(event_selection_add(&values->selection, "branch-misses,branches,cpu-cycles,instructions"));
    return ratio_list_add(&values->ratios, "Default");
}

static struct error *prefer_pmu(struct event_selection *selection, const char *option,
                                const char *name, bool is_core_type)
{
    AUTO_FREE char *core_name = text_format("cpu_%s", name);
    struct pmu_range pmus = event_catalog_pmus(&selection->catalog);
    VECTOR_FOR_EACH (pmu, &pmus) {
        if (is_core_type
                ? pmu->is_core && (text_equal(pmu->name, name) || text_equal(pmu->name, core_name))
                : pmu_matches(pmu, name)) {
            event_selection_prefer_pmu(selection, pmu);
            return NULL;
        }
    }
    return error_new("%s: this machine has no %s '%s'; see `perch list pmu`", option,
                     is_core_type ? "core type" : "PMU", name);
}

static struct error *prefer_pmus(struct stat_values *values)
{
    if (values->core_type)
        TRY(prefer_pmu(&values->selection, "--cputype", values->core_type, true));
    return values->pmu ? prefer_pmu(&values->selection, "--pmu-filter", values->pmu, false) : NULL;
}

static void limit_privilege(struct stat_values *values)
{
    VECTOR_FOR_EACH (event, &values->selection.events) {
        event->attr.exclude_kernel = values->all_user;
        event->attr.exclude_user = values->all_kernel;
        event->has_privilege_modifier = true;
    }
}

/* Events that belong to no task leave only one way to count them. */
static bool has_only_uncore_events(const struct event_selection *selection)
{
    bool has_uncore = false;
    VECTOR_FOR_EACH (event, &selection->events) {
        if (!event->tool && !(event->pmu && event->pmu->is_uncore))
            return false;
        has_uncore |= !event->tool;
    }
    return has_uncore;
}

struct error *stat_choose_events(struct stat_values *values)
{
    static const char *const details[] = {"Default2", "Default3", "Default4"};
    struct event_selection *selection = &values->selection;
    bool has_choice = selection->events.count || values->ratios.count;
    if (values->counts_nothing)
        return has_choice ? error_new("--null counts nothing; leave out -e and -M") : NULL;
    TRY(add_operands(values, false));
    TRY(prefer_pmus(values));
    values->first_optional = selection->events.count;
    if (!has_choice)
        TRY(add_defaults(values));
    for (size_t i = 0; i < values->detail && i < ARRAY_COUNT(details); i++)
        TRY(ratio_list_add(&values->ratios, details[i]));
    TRY(add_operands(values, true));

    TRY(prefer_pmus(values));
    if (values->all_user || values->all_kernel)
        limit_privilege(values);
    if (has_only_uncore_events(selection) && !values->target.pids && !values->target.tids)
        values->target.all_cpus = true;
    if (values->each_cgroup) {
        text_split(&values->cgroup_of_copy, values->each_cgroup, ",");
        event_selection_repeat(selection, values->cgroup_of_copy.count);
    }
    return NULL;
}
