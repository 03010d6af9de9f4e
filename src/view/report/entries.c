/* What a report's options make of each entry of its profile. */
#include "view/report/report.h"

const struct function *report_parent_of(const struct report *report,
                                        const struct profile_entry *entry)
{
    const struct names *names = report->names;
    struct path path = names->paths[entry->key.stack];
    for (uint32_t i = 0; i < path.count; i++) {
        uint32_t site =
            path.sites[report->call_order == CALL_ORDER_CALLEE ? i : path.count - 1 - i];
        if (report->is_parent.items[names->sites.items[site].function])
            return names_function_at(names, site);
    }
    return NULL;
}

uint32_t report_site_of(const struct report *report, const struct profile_entry *entry)
{
    if (report->mode == REPORT_BRANCHES)
        return names_own_site(report->names, entry->key.target);
    struct path path = report->names->paths[entry->key.stack];
    if (!path.is_cut)
        return names_own_site(report->names, entry->key.location);
    uint32_t at = 0;
    while (at + 1 < path.count && names_function_at(report->names, path.sites[at])->is_inlined)
        at++;
    return path.sites[at];
}

static bool has_symbol(const struct names *names, location_id location)
{
    return names->sites.items[names_own_site(names, location)].symbol;
}

enum entry_standing report_standing_of(const struct report *report,
                                       const struct profile_entry *entry)
{
    const struct report_options *options = &report->options;
    if (options->hides_unresolved &&
        (!has_symbol(report->names, entry->key.location) ||
         (report->mode == REPORT_BRANCHES && !has_symbol(report->names, entry->key.target))))
        return ENTRY_DROPPED;
    if (profile_context(report->profile, entry->key.context)->is_filtered_out ||
        (options->excludes_other && !report_parent_of(report, entry)) ||
        (options->keeps && !options->keeps(options->keeps_context, entry)))
        return ENTRY_FILTERED_OUT;
    return ENTRY_SHOWN;
}
