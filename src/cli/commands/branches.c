#include "base/file.h"
#include "cli/code_analysis.h"
#include "output/branch_sites.h"
#include "pipeline/branch_selector.h"

struct branches_values {
    struct session_options session;
    double percent_limit;
    bool wants_json;
};

#define OPTIONS_OF struct branches_values
static const struct option_spec options[] = {
    OPT_TEXT('t', "type", session.filter.branches, "FILTERS",
             "only these branches, such as ind_jmp or any_call,u"),
    OPT_REAL(0, "percent-limit", percent_limit, "PERCENT", "leave out sites below this share"),
    OPT_FLAG(0, "json", wants_json, "print JSON"),
    OPT_GROUP(session, input_options),
    OPT_GROUP(session, filter_options),
    OPT_GROUP(session, symbol_options),
    OPT_GROUP(session, itrace_options),
    {0},
};

static struct error *run(struct invocation *invocation)
{
    const struct branches_values *values = invocation->values;
    CLEANUP(code_analysis_release) struct code_analysis analysis = {0};
    TRY(code_analysis_open(&analysis, invocation, &values->session));
    TRY(code_analysis_count(&analysis, (struct code_counter_options){.skips_hits = true}));
    TRY(code_analysis_require_branches(&analysis));

    struct branch_sites_options choice = {
        .scope = analysis.scope,
        .percent_limit = values->percent_limit,
        .jobs = analysis.session->options.jobs,
    };
    CLEANUP(branch_sites_freep)
    struct branch_sites *sites = branch_sites_new(analysis.counts, &choice);
    CLEANUP(buffer_release) struct buffer text = {0};
    (values->wants_json ? branch_sites_write_json : branch_sites_write_text)(sites, &text);
    TRY(file_print(&text));
    branch_selector_explain(sites->unknown_count);
    session_explain_problems(analysis.session);
    return NULL;
}

const struct command command_branches = {
    .name = "branches",
    .summary = "list branch sites and where they go",
    .usage = "[OPTIONS]",
    .description =
        "Lists the taken branches of a recording with branch stacks or a hardware trace:\n"
        "each site by weight, with its targets and their shares.\n"
        "\n"
        "  perch record -j ind_jmp,u ./program\n"
        "  perch branches --type ind_jmp",
    .options = options,
    .values_size = sizeof(struct branches_values),
    .run = run,
};
