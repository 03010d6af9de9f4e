/* The call trees of rows, made on demand from their members. */
#include "view/report/report.h"

static struct call_path path_of_member(const struct report *report, const struct row_member *member,
                                       enum row_calls calls)
{
    const struct profile_entry *entry = &report->profile->entries.items[member->entry];
    struct path whole = report->names->paths[entry->key.stack];
    if (!whole.count)
        return call_path_from_leaf(whole, entry->weight);
    struct call_path path;
    if (calls == ROW_CALLERS) {
        struct path part = {whole.sites + member->innermost, whole.count - member->innermost};
        path = call_path_from_leaf(part, entry->weight);
    } else if (calls == ROW_CALLEES_AND_OWN_PATHS && member->is_self) {
        path = call_path_from_root(whole, entry->weight);
    } else {
        path =
            call_path_from_root((struct path){whole.sites, member->outermost + 1U}, entry->weight);
    }
    if (report->profile->options.unit == PROFILE_BRANCH_HISTORY)
        path.branch = profile_history_steps(report->profile, entry) + (path.first - whole.sites);
    return path;
}

static size_t event_of_member(const struct report *report, const struct row_member *member)
{
    return report_place_of(report, report->profile->entries.items[member->entry].key.context).event;
}

void report_row_calls(const struct report *report, const struct report_table *table,
                      const struct report_row *row, size_t event, enum row_calls calls,
                      struct call_threshold threshold, struct call_tree *tree)
{
    const struct row_member *members = table->members.items;
    for (const struct row_member *member = &members[row->last_member]; member != members;) {
        if (member->is_link) {
            member = &members[member->entry];
            continue;
        }
        if (table->events.count == 1 || event_of_member(report, member) == event)
            vector_push(&tree->paths, path_of_member(report, member, calls));
        member--;
    }
    call_tree_build(tree, &report->labels, threshold);
}

bool report_row_call_graph(const struct report *report, const struct report_table *table,
                           const struct report_row *row, struct call_tree *tree)
{
    const struct call_graph_options *options = &report->options.call_graph;
    double share = options->threshold / 100;
    struct call_threshold threshold = {0};
    if (options->style == CALL_GRAPH_FRACTAL)
        threshold.least_share = share;
    else
        threshold.least_period = (uint64_t)((double)table->events.items[0].period * share);
    if (!report->has_call_graphs || !row->last_member ||
        row->sums[0].children.period < threshold.least_period)
        return false;
    enum row_calls calls =
        report->call_order == CALL_ORDER_CALLEE ? ROW_CALLERS : ROW_CALLEES_AND_OWN_PATHS;
    report_row_calls(report, table, row, 0, calls, threshold, tree);
    return tree->nodes.count > 1;
}
