#include "view/branch_sites.h"

#include "base/number.h"
#include "base/parallel.h"
#include "base/percent.h"
#include "sample/branch_filter.h"

static int compare_names(const struct code_name *a, const struct code_name *b)
{
    return strcmp(a->dso, b->dso) ?: COMPARE(a->address, b->address);
}

static int compare_targets(const void *left, const void *right)
{
    const struct branch_target *a = left, *b = right;
    int order = COMPARE(b->count, a->count) ?: compare_names(&a->name, &b->name);
    return order ?: place_compare(a->place, b->place);
}

static int compare_sites(const void *left, const void *right)
{
    const struct branch_site *a = left, *b = right;
    int order = COMPARE(b->tally.count, a->tally.count) ?: compare_names(&a->name, &b->name);
    return order ?: COMPARE(a->kind, b->kind) ?: place_compare(a->place, b->place);
}

void branch_targets_add(branch_target_list *targets, const struct code_edge *edge)
{
    if (!targets->count || place_compare(vector_last(targets)->place, edge->to))
        vector_push(targets, (struct branch_target){edge->to, .first_edge = edge});
    vector_last(targets)->last_edge = edge;
    vector_last(targets)->count += edge->tally.count;
}

void branch_targets_sort(branch_target_list *targets)
{
    VECTOR_FOR_EACH (target, targets)
        target->name = code_name_of(target->place);
    vector_sort(targets, compare_targets);
}

static void add_edge(struct branch_sites *sites, const struct code_edge *edge, uint64_t filter)
{
    struct branch_info info = {.in_transaction = edge->in_transaction};
    if (!branch_filter_accepts(filter, edge->kind, info, edge->target_mode)) {
        if (edge->kind == BRANCH_NONE && branch_filter_selects_types(filter))
            sites->unknown_count += edge->tally.count;
        return;
    }
    if (!sites->list.count || vector_last(&sites->list)->kind != edge->kind ||
        place_compare(vector_last(&sites->list)->place, edge->from))
        vector_push(&sites->list, (struct branch_site){edge->from, .kind = edge->kind});
    struct branch_site *site = vector_last(&sites->list);
    branch_targets_add(&site->targets, edge);
    branch_tally_add(&site->tally, &edge->tally);
    branch_tally_add(&sites->total, &edge->tally);
}

static void drop_rare_sites(struct branch_sites *sites, double percent_limit)
{
    size_t kept = 0;
    VECTOR_FOR_EACH (site, &sites->list) {
        if (percent_of(site->tally.count, sites->total.count) >= percent_limit)
            sites->list.items[kept++] = *site;
        else
            vector_release(&site->targets);
    }
    sites->list.count = kept;
}

static void name_site(void *context, unsigned worker, size_t index)
{
    struct branch_site *site = (struct branch_site *)context + index;
    site->name = code_name_of(site->place);
    branch_targets_sort(&site->targets);
    if (!site->place.object)
        return;
    const struct source_chain *chain = object_find_source(site->place.object, site->place.offset);
    if (chain->count && chain->frames[0].file)
        site->source = &chain->frames[0];
}

struct branch_sites *branch_sites_new(const struct code_counts *counts,
                                      const struct branch_sites_options *options)
{
    struct branch_sites *sites = NEW(struct branch_sites);
    sites->is_exact = counts->is_exact;
    VECTOR_FOR_EACH (edge, &counts->edges) {
        if (filter_accepts_place(options->scope, edge->from.object, edge->from.offset))
            add_edge(sites, edge, filter_branch_types(options->scope));
    }
    drop_rare_sites(sites, options->percent_limit);
    parallel_for(options->jobs, sites->list.count, name_site, sites->list.items);
    vector_sort(&sites->list, compare_sites);
    return sites;
}

void branch_sites_free(struct branch_sites *sites)
{
    VECTOR_FOR_EACH (site, &sites->list)
        vector_release(&site->targets);
    vector_release(&sites->list);
    free(sites);
}
