/* What annotate, branches and the PGO exports begin with: a recording counted by place in the code.
 */
#pragma once

#include "cli/common_options.h"
#include "profile/code_counter.h"

struct code_analysis {
    struct session *session;
    /* --dsos, --symbols and --branch-filter. These choose what is shown, not what is counted. */
    struct filter *scope;
    struct code_counts *counts;
};

struct error *code_analysis_open(struct code_analysis *analysis,
                                 const struct invocation *invocation,
                                 const struct session_options *options);

/* The options' `jobs` and `locations` are taken from the session. */
struct error *code_analysis_count(struct code_analysis *analysis,
                                  struct code_counter_options options);

/* Fails, saying how to record them, unless some branches were counted. */
struct error *code_analysis_require_branches(const struct code_analysis *analysis);

void code_analysis_release(struct code_analysis *analysis);
