/* The formats of `perch export` that optimizers read. */
#include "base/log.h"
#include "cli/code_analysis.h"
#include "cli/export_format.h"
#include "output/pgo.h"

struct pgo_format {
    void (*write)(const struct pgo_profile *profile, struct buffer *out);
    bool takes_samples; /* so that it can do without branches */
};

static struct error *export_pgo(const struct invocation *invocation,
                                const struct export_values *values, struct pgo_format format,
                                struct export_stream *out)
{
    struct session_options options = values->session;
    options.input = values->inputs.items[0];
    if (options.filter.dsos || options.filter.symbols || options.filter.branches)
        return error_new("--dsos, --symbols and --branch-filter do not apply to %s, which "
                         "describes one whole binary; choose that with --binary",
                         values->format);
    options.objects.extra_file = values->binary;
    CLEANUP(code_analysis_release) struct code_analysis analysis = {0};
    TRY(code_analysis_open(&analysis, invocation, &options));
    TRY(code_analysis_count(&analysis,
                            (struct code_counter_options){.skips_hits = !format.takes_samples}));
    if (!format.takes_samples)
        TRY(code_analysis_require_branches(&analysis));

    CLEANUP(pgo_profile_freep) struct pgo_profile *profile = NULL;
    TRY(pgo_profile_new(analysis.counts, analysis.session->objects, values->binary, &profile));
    format.write(profile, &out->bytes);
    if (analysis.counts->has_filtered_stacks)
        log_warning("branch stacks of only some types give no ranges; record with -b or -j any,u");
    else if (!profile->ranges.count && format.takes_samples)
        log_warning("there are samples but no branches; give create_llvm_prof --use_lbr=false");
    session_explain_damage(analysis.session);
    return NULL;
}

struct error *export_autofdo(const struct invocation *invocation,
                             const struct export_values *values, struct export_stream *out)
{
    return export_pgo(invocation, values, (struct pgo_format){pgo_write_autofdo, true}, out);
}

struct error *export_profgen(const struct invocation *invocation,
                             const struct export_values *values, struct export_stream *out)
{
    return export_pgo(invocation, values, (struct pgo_format){pgo_write_profgen}, out);
}

struct error *export_bolt(const struct invocation *invocation, const struct export_values *values,
                          struct export_stream *out)
{
    return export_pgo(invocation, values, (struct pgo_format){pgo_write_bolt}, out);
}
