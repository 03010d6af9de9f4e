#include "pipeline/branch_selector.h"

#include <inttypes.h>

#include "base/log.h"
#include "disasm/branch_typing.h"

static enum branch_kind find_kind(struct branch_selector *selector,
                                  const struct location_table *locations, struct branch_info info,
                                  struct resolved_branch ends)
{
    enum branch_kind saved = branch_saved_kind(info);
    if (saved != BRANCH_NONE)
        return saved;
    const struct location *from = location_table_get(locations, ends.from);
    uint8_t *cached = vector_at_grown(&selector->kinds, ends.from);
    if (!*cached)
        *cached = 1 + instruction_branch_kind(location_instruction(from));
    return branch_kind_settle(saved, *cached - 1, from, location_table_get(locations, ends.to));
}

static bool accepts(struct branch_selector *selector, const struct location_table *locations,
                    uint64_t deferred, struct branch_info info, struct resolved_branch ends)
{
    bool needs_kind = deferred || branch_filter_selects_types(selector->filter);
    enum branch_kind kind = needs_kind ? find_kind(selector, locations, info, ends) : BRANCH_NONE;
    enum cpu_mode mode = location_table_get(locations, ends.to)->key.cpu_mode;
    bool is_accepted = branch_filter_accepts(selector->filter, kind, info, mode) &&
                       branch_filter_accepts(deferred, kind, info, mode);
    selector->unknown_count += needs_kind && kind == BRANCH_NONE && !is_accepted;
    return is_accepted;
}

static void select_entries(struct branch_selector *selector, struct resolver *resolver,
                           const struct location_table *locations, struct sample *sample)
{
    uint64_t deferred = branch_filter_deferred(&sample->event->attr);
    const uint64_t *counters = sample->details->branch_counters;
    selector->entries.count = selector->resolved.count = selector->counters.count = 0;
    for (size_t i = 0; i < sample->branch_count; i++) {
        const struct branch_entry *entry = &sample->branches[i];
        if (!entry->from && !entry->to)
            continue; /* an unused slot */
        struct resolved_branch ends = {
            resolver_locate(resolver, sample->task, CPU_MODE_UNKNOWN, entry->from),
            resolver_locate(resolver, sample->task, CPU_MODE_UNKNOWN, entry->to),
        };
        if (!accepts(selector, locations, deferred, branch_entry_info(entry), ends))
            continue;
        vector_push(&selector->entries, *entry);
        vector_push(&selector->resolved, ends);
        if (counters)
            vector_push(&selector->counters, counters[i]);
    }
    sample->branches = selector->entries.items;
    sample->branch_count = selector->entries.count;
    sample->resolved_branches = selector->resolved.items;
    if (counters) {
        selector->details = *sample->details;
        selector->details.branch_counters = selector->counters.items;
        sample->details = &selector->details;
    }
}

bool branch_selector_apply(struct branch_selector *selector, struct resolver *resolver,
                           const struct location_table *locations, struct sample *sample)
{
    select_entries(selector, resolver, locations, sample);
    if (sample->branch_kind == BRANCH_NONE)
        return true;
    location_id target = resolver_locate(resolver, sample->task, CPU_MODE_UNKNOWN, sample->addr);
    return branch_filter_accepts(selector->filter, sample->branch_kind, (struct branch_info){0},
                                 location_table_get(locations, target)->key.cpu_mode);
}

void branch_selector_explain(uint64_t unknown_count)
{
    if (unknown_count)
        log_warning("%" PRIu64 " branches of unknown type were left out: the recording has no type "
                    "for them and no binary shows one; give --symfs, or record with -j save_type",
                    unknown_count);
}

void branch_selector_release(struct branch_selector *selector)
{
    vector_release(&selector->kinds);
    vector_release(&selector->entries);
    vector_release(&selector->resolved);
    vector_release(&selector->counters);
}
