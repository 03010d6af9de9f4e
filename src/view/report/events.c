/* Which events share a column, being twins on different core types, and which a table. */
#include "base/text_pool.h"
#include "view/core_types.h"
#include "view/report/steps.h"

/* The most events side by side, and in one column. Further ones get tables of their own. */
enum { MOST_EVENTS_TOGETHER = 64 };

struct arrangement {
    struct report *report;
    bool has_groups;
    struct text_id_map first_twins;             /* a common name to the first event with it */
    VECTOR(struct report_table *) group_tables; /* by the leader's index */
};

static bool has_part_named(const struct report_event *event, const char *name)
{
    VECTOR_FOR_EACH (part, &event->parts) {
        if (strcmp((*part)->name, name) == 0)
            return true;
    }
    return false;
}

static bool join_twin(struct arrangement *arrangement, const struct event *event)
{
    struct report *report = arrangement->report;
    const char *common = core_event_common_name(event->name);
    if (!common || report->options.keeps_core_types_apart)
        return false;
    bool added;
    struct text_id_map_entry *first = text_id_map_insert(&arrangement->first_twins, common, &added);
    if (added) {
        first->value = event->index;
        return false;
    }
    struct report_place place = report->places.items[first->value];
    struct report_event *shown = &place.table->events.items[place.event];
    if (shown->parts.count == MOST_EVENTS_TOGETHER || has_part_named(shown, event->name))
        return false;
    vector_push(&shown->parts, event);
    shown->name = core_event_join_names(&report->arena, shown->name, event->name);
    report->places.items[event->index] = place;
    return true;
}

static void place_event(struct arrangement *arrangement, const struct event *event)
{
    struct report *report = arrangement->report;
    enum preference group = report->options.group;
    size_t leader = group == PREFER_NO                                ? event->index
                    : group == PREFER_YES && !arrangement->has_groups ? 0
                                                                      : event->leader->index;
    struct report_table **table = vector_at_grown(&arrangement->group_tables, leader);
    if (!join_twin(arrangement, event)) {
        if (!*table || (*table)->events.count == MOST_EVENTS_TOGETHER)
            *table = *vector_push(&report->tables, NEW(struct report_table));
        report->places.items[event->index] = (struct report_place){*table, (*table)->events.count};
        struct report_event *shown =
            vector_push(&(*table)->events, (struct report_event){event->name});
        vector_push(&shown->parts, event);
    }
    if (!*table)
        *table = report->places.items[event->index].table;
}

static void give_title(struct report *report, struct report_table *table)
{
    const struct event *first = table->events.items[0].parts.items[0];
    bool is_group = first->leader->group_size > 1 && report->options.group != PREFER_NO;
    CLEANUP(buffer_release) struct buffer title = {0};
    if (is_group) {
        const char *name = first->leader->group_name;
        buffer_format(&title, "%s { ", name ? name : "anon group");
    }
    VECTOR_FOR_EACH (event, &table->events)
        buffer_format(&title, "%s%s", event == table->events.items ? "" : ", ", event->name);
    buffer_text(&title, is_group ? " }" : "");
    table->title = arena_text(&report->arena, buffer_string(&title), title.size);
    table->is_about_group = is_group || table->events.count > 1 || first->group_size > 1;
}

void report_arrange_events(struct report *report)
{
    const event_list *events = &report->session->recording->events;
    const struct profile *profile = report->profile;
    AUTO_FREE bool *has_samples = NEW_ARRAY(bool, events->count);
    for (uint32_t id = 0; id < profile->context_count; id++)
        has_samples[profile_context(profile, id)->event->index] |=
            profile_context_samples(profile, id) > 0;
    /* A profile may have faded since its entries were merged. */
    for (size_t i = 0; report->names && i < profile->entries.count; i++)
        has_samples[profile_context(profile, profile->entries.items[i].key.context)->event->index] =
            true;

    struct arrangement arrangement = {report};
    VECTOR_FOR_EACH (event, events) {
        arrangement.has_groups |= (*event)->group_size > 1;
        vector_push(&report->places, (struct report_place){0});
    }
    VECTOR_FOR_EACH (event, events) {
        if (has_samples[(*event)->index] || report->options.shows_empty_events)
            place_event(&arrangement, *event);
    }
    VECTOR_FOR_EACH (table, &report->tables)
        give_title(report, *table);
    text_id_map_release(&arrangement.first_twins);
    vector_release(&arrangement.group_tables);
}
