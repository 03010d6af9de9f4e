#include "event/grouping.h"

#include "base/number.h"

/* Intel's pseudo-encodings: event 0, with unit mask 4 for slots and from 0x80 for the metrics. */
enum { SLOTS_CONFIG = 0x400, METRIC_MASK = 0x80ff, METRIC_BITS = 0x8000 };

struct member {
    struct selected_event event;
    size_t group; /* 0 outside one */
    size_t index; /* as written */
    size_t place; /* the index of its group's first member */
    bool must_lead;
};
typedef VECTOR(struct member) member_list;

/* The PMU that an event's group is tied to, or NULL if it fits in any. */
static const struct pmu *tied_pmu(struct event_catalog *catalog, const struct selected_event *event)
{
    const struct pmu *pmu = event->pmu;
    if (!pmu || event->keeps_its_group)
        return NULL;
    return pmu->is_uncore || (pmu->is_core && event_catalog_core_count(catalog) > 1) ? pmu : NULL;
}

static size_t next_group(const member_list *members)
{
    size_t largest = 0;
    VECTOR_FOR_EACH (member, members)
        largest = MAX(largest, member->group);
    return largest + 1;
}

/* The first PMU keeps the group. The rest move to a new one, which is split in its turn. */
static void split_by_pmu(struct event_catalog *catalog, member_list *members)
{
    size_t end = next_group(members);
    for (size_t group = 1; group < end; group++) {
        const struct pmu *keeper = NULL;
        bool is_split = false;
        VECTOR_FOR_EACH (member, members) {
            const struct pmu *pmu = tied_pmu(catalog, &member->event);
            if (member->group != group || !pmu)
                continue;
            keeper = keeper ? keeper : pmu;
            if (pmu != keeper) {
                member->group = end;
                is_split = true;
            }
        }
        end += is_split;
    }
}

static bool is_top_down_metric(struct event_catalog *catalog, const struct selected_event *event)
{
    struct pmu_alias alias;
    return event->attr.type == PERF_TYPE_RAW && event->pmu &&
           (event->attr.config & METRIC_MASK) == METRIC_BITS &&
           pmu_find_alias(event->pmu, "slots", &catalog->arena, &alias);
}

static bool is_slots(const struct selected_event *event)
{
    return event->attr.type == PERF_TYPE_RAW && event->attr.config == SLOTS_CONFIG;
}

static void join_group(member_list *members, struct member *joiner, size_t group)
{
    size_t old = joiner->group;
    joiner->group = group;
    VECTOR_FOR_EACH (member, members)
        member->group = old && member->group == old ? group : member->group;
}

static void add_slots(struct event_selection *selection, member_list *members,
                      const struct selected_event *metric, size_t group)
{
    struct selected_event slots = {
        .attr = metric->attr,
        .name = "slots",
        .base_name = "slots",
        .origin = selection->events.count,
        .pmu = metric->pmu,
        .unit = "",
        .scale = 1,
    };
    slots.attr.config = SLOTS_CONFIG;
    cpu_list_add_all(&slots.cpus, &metric->cpus);
    vector_push(members, (struct member){slots, group, members->count, .must_lead = true});
}

static void gather_top_down(struct event_selection *selection, member_list *members)
{
    size_t group = next_group(members);
    const struct selected_event *metric = NULL;
    VECTOR_FOR_EACH (member, members) {
        if (is_top_down_metric(&selection->catalog, &member->event)) {
            metric = &member->event;
            join_group(members, member, group);
        }
    }
    if (!metric)
        return;
    VECTOR_FOR_EACH (member, members) {
        if (is_slots(&member->event)) {
            member->must_lead = true;
            join_group(members, member, group);
            return;
        }
    }
    add_slots(selection, members, metric, group);
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->place != b->place)
        return COMPARE(a->place, b->place);
    return a->must_lead != b->must_lead ? b->must_lead - a->must_lead : COMPARE(a->index, b->index);
}

static void sort_by_group(member_list *members)
{
    AUTO_FREE struct member **firsts = NEW_ARRAY(struct member *, next_group(members));
    VECTOR_FOR_EACH (member, members) {
        if (!member->group || !firsts[member->group])
            firsts[member->group] = member;
        member->place = firsts[member->group]->index;
    }
    vector_sort(members, compare_members);
}

void grouping_arrange(struct event_selection *selection, size_t first)
{
    AUTO_VECTOR member_list members = {0};
    for (size_t i = first; i < selection->events.count; i++) {
        const struct selected_event *event = &selection->events.items[i];
        vector_push(&members, (struct member){*event, event->leader, members.count});
    }
    split_by_pmu(&selection->catalog, &members);
    gather_top_down(selection, &members);
    sort_by_group(&members);

    selection->events.count = first;
    size_t leader = first;
    VECTOR_FOR_EACH (member, &members) {
        if (member == members.items || member->place != member[-1].place) {
            leader = selection->events.count;
        } else { /* the kernel takes these from the leader alone */
            member->event.attr.pinned = member->event.attr.exclusive = false;
            member->event.group_name = NULL;
        }
        member->event.leader = leader;
        vector_push(&selection->events, member->event);
        selection->events.items[leader].group_size += member->group != 0;
    }
}
