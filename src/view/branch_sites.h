/* Branch instructions by how often they were taken, each with where it went. */
#pragma once

#include "dwarf/source.h"
#include "pipeline/filter.h"
#include "view/code_name.h"

struct branch_target {
    struct place place;
    struct code_name name;
    uint64_t count;
    const struct code_edge *first_edge, *last_edge; /* of the rows that it sums */
};

typedef VECTOR(struct branch_target) branch_target_list;

/* Adds an edge's target. Edges come in their table's order; branch_targets_sort ends the list. */
void branch_targets_add(branch_target_list *targets, const struct code_edge *edge);
void branch_targets_sort(branch_target_list *targets); /* the most frequent first */

struct branch_site {
    struct place place;
    struct code_name name;
    const struct source_frame *source; /* the innermost; NULL if unknown */
    enum branch_kind kind;
    struct branch_tally tally;
    branch_target_list targets;
};

struct branch_sites_options {
    const struct filter *scope; /* its binaries, symbols and branch filter choose the sites */
    double percent_limit;
    unsigned jobs;
};

struct branch_sites {
    VECTOR(struct branch_site) list; /* the most frequent first */
    struct branch_tally total;       /* the sites below the limit included */
    uint64_t unknown_count;          /* branches that the filter dropped for their unknown type */
    bool is_exact;
};

struct branch_sites *branch_sites_new(const struct code_counts *counts,
                                      const struct branch_sites_options *options);
void branch_sites_free(struct branch_sites *sites);
DEFINE_CLEANUP(branch_sites)
