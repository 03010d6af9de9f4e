/* stat report: shows what stat record saved. */
#include "cli/common_options.h"
#include "cli/stat/values.h"
#include "perfdata/topology.h"
#include "pipeline/stat_replay.h"

struct reporting {
    const struct recording *recording;
    struct stat_display display;
};

static void reporting_release(struct reporting *reporting)
{
    stat_display_release(&reporting->display);
}

static char *describe_subject(const struct recording *recording)
{
    struct cursor words = recording_feature(recording, FEATURE_COMMAND_LINE);
    if (recording->is_pipe_format || words.failed)
        return text_copy(recording->is_pipe_format ? "'pipe'" : "'unknown'");
    CLEANUP(buffer_release) struct buffer line = {0};
    for (uint32_t left = cursor_u32(&words); left && !words.failed; left--)
        buffer_format(&line, line.size ? " %s" : "%s", feature_read_text(&words));
    return text_format("'%s'", buffer_string(&line));
}

static struct error *check_aggregation(const struct reporting *reporting,
                                       enum stat_aggregation aggregation,
                                       const struct stat_counts *counts)
{
    const char *name = reporting->recording->name, *kind = stat_place_style(aggregation).title;
    if (aggregation == STAT_GLOBAL)
        return NULL;
    if ((aggregation == STAT_BY_THREAD) != !counts->cpus.count)
        return error_new("%s: was not counted for each %s; record it with %s", name, kind,
                         counts->cpus.count ? "-p or -t" : "-a or -C");
    if (aggregation == STAT_BY_THREAD || aggregation == STAT_BY_CPU)
        return NULL;
    if (aggregation == STAT_BY_CLUSTER || aggregation == STAT_BY_CACHE ||
        !reporting->display.topology.count)
        return error_new("%s: does not say which %s each CPU belongs to; use -A", name, kind);
    return NULL;
}

static struct error *start_display(struct reporting *reporting, const struct stat_replay *replay)
{
    const struct stat_values *values = reporting->display.values;
    struct stat_config config = replay->config;
    recording_topology(reporting->recording, &reporting->display.topology);
    config.scales &= values->config.scales;
    if (values->has_aggregation)
        config.aggregation = values->config.aggregation;
    CLEANUP(error_freep)
    struct error *unsuitable = check_aggregation(reporting, config.aggregation, &replay->counts);
    if (unsuitable && values->has_aggregation)
        return TAKE(unsuitable);
    if (unsuitable)
        config.aggregation = replay->counts.cpus.count ? STAT_BY_CPU : STAT_GLOBAL;
    stat_display_start(&reporting->display, config, &replay->counts, false);
    return NULL;
}

static struct error *show_round(void *context, const struct stat_replay *replay, bool is_final)
{
    struct reporting *reporting = context;
    if (!reporting->display.has_table)
        TRY(start_display(reporting, replay));
    return is_final ? NULL : stat_display_interval(&reporting->display, &replay->counts);
}

struct error *stat_report(struct invocation *invocation)
{
    struct stat_values *values = invocation->values;
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(command_open_session(invocation, &(struct session_options){values->recording, .jobs = 1},
                             &session));
    CLEANUP(stat_replay_release) struct stat_replay replay = {0};
    CLEANUP(reporting_release) struct reporting reporting = {session->recording};
    struct stat_display *display = &reporting.display;
    TRY(stat_display_open(display, values));
    TRY(stat_replay_run(session, &replay, show_round, &reporting));
    if (display->printer.interval_count && !values->has_summary)
        return NULL;
    AUTO_FREE char *subject = describe_subject(session->recording);
    stat_table_add(&display->table, &replay.counts, false);
    return stat_display_result(display, &(struct stat_result){subject});
}
