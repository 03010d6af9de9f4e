#include "cli/code_analysis.h"

struct error *code_analysis_open(struct code_analysis *analysis,
                                 const struct invocation *invocation,
                                 const struct session_options *options)
{
    struct session_options rest = *options;
    struct filter_options scope = {
        .dsos = TAKE(rest.filter.dsos),
        .symbols = TAKE(rest.filter.symbols),
        .branches = TAKE(rest.filter.branches),
    };
    TRY(filter_new(&scope, &analysis->scope));
    return command_open_session(invocation, &rest, &analysis->session);
}

struct error *code_analysis_count(struct code_analysis *analysis,
                                  struct code_counter_options options)
{
    struct session *session = analysis->session;
    options.jobs = session->options.jobs;
    options.locations = session->locations;
    CLEANUP(code_counter_freep) struct code_counter *counter = code_counter_new(&options);
    struct sink sink = code_counter_sink(counter);
    TRY(session_run(session, &sink));
    analysis->counts = code_counter_merge(counter);
    return NULL;
}

struct error *code_analysis_require_branches(const struct code_analysis *analysis)
{
    if (analysis->counts->edges.count)
        return NULL;
    session_explain_problems(analysis->session);
    return error_new("%s: has no branches, or the filters leave none; record with -b or -j, or "
                     "record a hardware trace",
                     analysis->session->recording->name);
}

void code_analysis_release(struct code_analysis *analysis)
{
    code_counts_freep(&analysis->counts);
    filter_freep(&analysis->scope);
    session_freep(&analysis->session);
}
