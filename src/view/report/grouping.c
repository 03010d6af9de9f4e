/* Adds a profile's entries up into rows. */
#include "base/hash_map.h"
#include "base/number.h"
#include "view/report/cells.h"
#include "view/report/steps.h"

enum { PREFETCH_DISTANCE = 3, MOST_CHUNK_MEMBERS = 127 };

DEFINE_HASH_MAP(row_map, uint64_t, struct report_row *, hash_u64, EQUAL_SCALARS)

/* The row that a frame class was last seen in, and the entry that it was last seen for. */
struct recent_row {
    struct report_row *row;
    uint32_t entry_class;
    uint32_t entry; /* plus 1 */
    uint32_t member;
};

struct chosen_entry {
    uint32_t index, site;
};

struct grouping {
    const struct report *report;
    struct report_table *table;
    struct classifier classifier;
    bool keeps_members;
    row_list *rows;
    struct row_map displaced_rows; /* those that `recent` has lost, by their pair of classes */
    struct recent_row *recent;     /* by frame class */
    VECTOR(struct chosen_entry) entries;

    /* The entry at hand. */
    uint32_t entry_index, entry_class;
    const struct profile_entry *entry;
    size_t event;
};

static struct report_row *add_row(struct grouping *grouping, uint32_t frame_class, uint32_t site)
{
    struct report_table *table = grouping->table;
    struct report_row *row =
        arena_alloc(&table->arena, sizeof *row + table->events.count * sizeof *row->sums);
    row->cells = classifier_join(&grouping->classifier, grouping->entry_class, frame_class);
    row->site = site;
    row->source_site = names_own_site(grouping->report->names, grouping->entry->key.location);
    row->level = (uint16_t)grouping->classifier.level;
    for (size_t i = 0; table->layout.needs_extras && i < table->events.count; i++)
        row->sums[i].extras = ARENA_NEW(&table->arena, struct report_extras);
    vector_push(grouping->rows, row);
    return row;
}

static void switch_row(struct grouping *grouping, struct recent_row *recent, uint32_t frame_class,
                       uint32_t site)
{
    struct row_map_entry *known = NULL;
    if (recent->row) {
        uint64_t high = (uint64_t)frame_class << 32;
        row_map_insert(&grouping->displaced_rows, high | recent->entry_class, NULL)->value =
            recent->row;
        known = row_map_find(&grouping->displaced_rows, high | grouping->entry_class);
    }
    recent->row = known ? known->value : add_row(grouping, frame_class, site);
    recent->entry_class = grouping->entry_class;
}

static void add_branch_totals(const struct grouping *grouping, struct branch_totals *totals)
{
    const struct profile *profile = grouping->report->profile;
    if (profile->options.unit != PROFILE_BRANCH_HISTORY)
        return;
    const struct profile_entry *entry = grouping->entry;
    const struct history_step *steps = profile_history_steps(profile, entry);
    for (size_t i = profile_stack(profile, entry->key.stack).count; i--;)
        branch_totals_add(totals, &steps[i], entry->weight.count);
}

static void add_self(const struct grouping *grouping, struct report_row *row, uint32_t site)
{
    const struct report *report = grouping->report;
    struct profile_weight weight = grouping->entry->weight;
    struct report_sums *sums = &row->sums[grouping->event];
    profile_weight_add(&sums->self, weight);
    if (!sums->extras)
        return;
    unsigned mode = report->names->sites.items[site].location->cpu_mode;
    sums->extras->mode_periods[mode < CPU_MODE_COUNT ? mode : CPU_MODE_UNKNOWN] += weight.period;
    const uint64_t *weights =
        profile_context(report->profile, grouping->entry->key.context)->weights;
    for (size_t i = 0; i < PROFILE_WEIGHT_COUNT; i++)
        sums->extras->weights[i] += weights[i] * weight.count;
    add_branch_totals(grouping, &sums->extras->branches);
}

static void add_member_chunk(struct report_table *table, struct report_row *row)
{
    row->member_room = row->member_chunk_size =
        (uint16_t)MIN(2 * row->member_chunk_size + 1, MOST_CHUNK_MEMBERS);
    size_t link = table->members.count;
    vector_reserve(&table->members, link + 1 + row->member_room);
    table->members.count += 1 + row->member_room;
    table->members.items[link] = (struct row_member){row->last_member, .is_link = true};
    row->last_member = (uint32_t)link;
}

/*
 * Counts the entry towards the site's row, once however often the row recurs on its path. Returns
 * the row, or NULL if the site is hidden.
 */
static inline struct report_row *visit(struct grouping *grouping, uint32_t site, uint16_t position,
                                       bool is_self)
{
    uint32_t frame_class = grouping->classifier.class_of_site[site];
    if (UNLIKELY(frame_class == HIDDEN_CLASS))
        return NULL;
    struct recent_row *recent = &grouping->recent[frame_class];
    struct report_table *table = grouping->table;
    if (recent->entry == grouping->entry_index + 1) {
        if (grouping->keeps_members)
            table->members.items[recent->member].outermost = position;
        return recent->row;
    }
    if (recent->entry_class != grouping->entry_class)
        switch_row(grouping, recent, frame_class, site);
    recent->entry = grouping->entry_index + 1;
    struct report_row *row = recent->row;
    profile_weight_add(&row->sums[grouping->event].children, grouping->entry->weight);
    if (grouping->keeps_members) {
        if (!row->member_room)
            add_member_chunk(table, row);
        row->member_room--;
        recent->member = ++row->last_member;
        table->members.items[recent->member] =
            (struct row_member){grouping->entry_index, position, position, is_self};
    }
    return row;
}

static void add_entry(struct grouping *grouping, struct chosen_entry chosen)
{
    const struct report *report = grouping->report;
    const struct profile_entry *entry = &report->profile->entries.items[chosen.index];
    struct path path = report->names->paths[entry->key.stack];
    grouping->entry = entry;
    grouping->entry_index = chosen.index;
    grouping->event = report_place_of(report, entry->key.context).event;
    grouping->entry_class = classifier_classify_entry(&grouping->classifier, entry);
    struct report_row *row = visit(grouping, chosen.site, 0, true);
    if (row) {
        add_self(grouping, row, chosen.site);
        row->depth = MAX(row->depth, (uint16_t)path.count);
    }
    bool from_root = report->call_order == CALL_ORDER_CALLER;
    for (uint32_t i = 0; report->has_children && i < path.count; i++) {
        row = visit(grouping, path.sites[i], (uint16_t)i, false);
        if (row)
            row->depth = MAX(row->depth, (uint16_t)(from_root ? i + 1 : path.count - i));
    }
}

static void choose_entries(struct grouping *grouping)
{
    const struct report *report = grouping->report;
    size_t most_members = grouping->table->members.count + 1;
    vector_reserve(&grouping->entries, grouping->table->entries.count);
    VECTOR_FOR_EACH (index, &grouping->table->entries) {
        const struct profile_entry *entry = &report->profile->entries.items[*index];
        struct chosen_entry chosen = {*index, report_site_of(report, entry)};
        vector_push(&grouping->entries, chosen);
        classifier_expect_site(&grouping->classifier, chosen.site);
        struct path path = report->names->paths[entry->key.stack];
        for (uint32_t i = 0; report->has_children && i < path.count; i++)
            classifier_expect_site(&grouping->classifier, path.sites[i]);
        most_members += 1 + (report->has_children ? path.count : 0);
    }
    /* Growing by steps would touch twice the memory. */
    if (grouping->keeps_members)
        vector_reserve(&grouping->table->members, 2 * most_members);
}

/* Starts loading what an entry will need: first each site's recent row, later that row itself. */
static void prefetch(const struct grouping *grouping, size_t at, bool loads_rows)
{
    if (at >= grouping->entries.count)
        return;
    const struct report *report = grouping->report;
    struct chosen_entry chosen = grouping->entries.items[at];
    struct path path = report->names->paths[report->profile->entries.items[chosen.index].key.stack];
    for (uint32_t i = report->has_children ? 0 : path.count; i <= path.count; i++) {
        uint32_t site = i < path.count ? path.sites[i] : chosen.site;
        const struct recent_row *recent =
            &grouping->recent[grouping->classifier.class_of_site[site]];
        if (loads_rows && recent->row)
            memory_prefetch_whole(&recent->row->last_member, CACHE_LINE);
        else
            memory_prefetch_whole(recent, sizeof *recent);
    }
}

void report_table_group(const struct report *report, struct report_table *table, unsigned level,
                        row_list *rows)
{
    struct grouping grouping = {
        .report = report,
        .table = table,
        .keeps_members = level + 1 == table->layout.level_count &&
                         (report->has_call_graphs || report->options.extra_fields & PROFILE_STACK),
        .rows = rows,
    };
    classifier_init(&grouping.classifier, report, table, level);
    choose_entries(&grouping);
    grouping.recent = NEW_ARRAY(struct recent_row, classifier_classify_sites(&grouping.classifier));
    vector_at_grown(&table->members, 0);
    for (size_t i = 0; i < grouping.entries.count; i++) {
        prefetch(&grouping, i + 2 * (size_t)PREFETCH_DISTANCE, false);
        prefetch(&grouping, i + PREFETCH_DISTANCE, true);
        add_entry(&grouping, grouping.entries.items[i]);
    }
    classifier_release(&grouping.classifier);
    row_map_release(&grouping.displaced_rows);
    vector_release(&grouping.entries);
    free(grouping.recent);
}
