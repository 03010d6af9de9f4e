#include <limits.h>

#include "base/number.h"
#include "cli/common_options.h"
#include "cli/event_options.h"
#include "cli/manual.h"
#include "cli/stat/values.h"
#include "cli/target_options.h"

extern const struct command command_stat;

static struct error *add_ratios(void *list, const char *argument)
{
    return ratio_list_add(list, argument);
}

static struct error *add_detail(void *detail, const char *argument)
{
    ++*(unsigned *)detail;
    return NULL;
}

static struct error *set_delay(void *delay_ms, const char *argument)
{
    uint64_t number;
    if (text_equal(argument, "-1"))
        *(int *)delay_ms = STAT_STARTS_DISABLED;
    else if (number_parse(argument, &number) && number <= INT_MAX)
        *(int *)delay_ms = (int)number;
    else
        return error_new("'%s' is neither a number of milliseconds nor -1", argument);
    return NULL;
}

static struct error *set_separator(void *separator, const char *argument)
{
    *(const char **)separator = text_equal(argument, "\\t") ? "\t" : argument;
    return NULL;
}

static struct error *aggregate(struct stat_values *values, enum stat_aggregation aggregation)
{
    if (values->has_aggregation && values->config.aggregation != aggregation)
        return error_new("give only one of -A and the --per- options");
    values->has_aggregation = true;
    values->config.aggregation = aggregation;
    values->target.per_thread = aggregation == STAT_BY_THREAD;
    return NULL;
}

#define DEFINE_AGGREGATION(function, aggregation) \
    static struct error *function(void *values, const char *argument) \
    { \
        return aggregate(values, aggregation); \
    }
DEFINE_AGGREGATION(by_cpu, STAT_BY_CPU)
DEFINE_AGGREGATION(by_thread, STAT_BY_THREAD)
DEFINE_AGGREGATION(by_core, STAT_BY_CORE)
DEFINE_AGGREGATION(by_cluster, STAT_BY_CLUSTER)
DEFINE_AGGREGATION(by_die, STAT_BY_DIE)
DEFINE_AGGREGATION(by_socket, STAT_BY_SOCKET)
DEFINE_AGGREGATION(by_node, STAT_BY_NODE)

static struct error *by_cache(void *target, const char *level)
{
    struct stat_values *values = target;
    if (*level && (!strchr("Ll", level[0]) || level[1] < '1' || level[1] > '4' || level[2]))
        return error_new("'%s' is not a cache level from L1 to L4", level);
    values->config.cache_level = *level ? (unsigned)(level[1] - '0') : 0;
    return aggregate(values, STAT_BY_CACHE);
}

#define OPTIONS_OF struct stat_values
static const struct option_spec display_options[] = {
    OPT_ACTION('A', "no-aggr", NULL, by_cpu, "a line for each CPU and each PMU"),
    OPT_ACTION(0, "no-merge", NULL, by_cpu, "the same as -A"),
    OPT_ACTION(0, "per-thread", NULL, by_thread, "a line for each thread of -p, -t or -a"),
    OPT_ACTION(0, "per-core", NULL, by_core, "a line for each core"),
    OPT_ACTION(0, "per-cluster", NULL, by_cluster, "a line for each cluster of cores"),
    OPT_ACTION(0, "per-cache", "LEVEL", by_cache, "a line for each cache, such as L2 (the last)",
               .default_value = "", .value_is_attached = true),
    OPT_ACTION(0, "per-die", NULL, by_die, "a line for each die"),
    OPT_ACTION(0, "per-socket", NULL, by_socket, "a line for each socket"),
    OPT_ACTION(0, "per-node", NULL, by_node, "a line for each memory node"),
    OPT_FLAG(0, "hybrid-merge", merges_core_types, "sum an event over the core types"),
    OPT_FLAG(0, "scale", config.scales, "estimate multiplexed counts; --no-scale shows them raw"),
    OPT_CALLBACK('M', "metrics", ratios, "LIST", add_ratios,
                 "derive these ratios; see `perch list metric`"),
    OPT_FLAG(0, "metric-only", style.shows_only_ratios, "show only the ratios, as columns"),
    OPT_FLAG(0, "hide-zero-events", hides_zeros, "leave out counts of zero"),
    OPT_CALLBACK('x', "field-separator", style.separator, "TEXT", set_separator,
                 "print fields with this between them"),
    OPT_FLAG('j', "json-output", style.is_json, "print a JSON object on each line"),
    OPT_FLAG('B', "big-num", style.groups_digits, "group digits as the locale does (on)"),
    OPT_FLAG(0, "interval-clear", clears_screen, "clear the screen before each interval"),
    OPT_FLAG(0, "summary", has_summary, "print the totals after the intervals"),
    OPT_FLAG(0, "no-csv-summary", style.omits_summary_label, "do not label those totals in -x"),
    OPT_TEXT('o', "output", output, "FILE", "print here, not on standard error"),
    OPT_FLAG(0, "append", appends, "add to that file"),
    OPT_UNSIGNED(0, "log-fd", log_fd, "N", "print on this descriptor"),
    OPT_INCLUDE(verbosity_options),
    {0},
};

static const struct option_spec options[] = {
    OPT_GROUP(selection, event_options),
    OPT_CALLBACK('d', "detailed", detail, NULL, add_detail,
                 "add data caches; -dd adds TLBs, and -ddd prefetches"),
    OPT_FLAG('n', "null", counts_nothing, "count nothing; only time the command"),
    OPT_FLAG(0, "all-user", all_user, "count only in user space"),
    OPT_FLAG(0, "all-kernel", all_kernel, "count only in the kernel"),
    OPT_TEXT(0, "cputype", core_type, "TYPE", "only this core type, such as core or atom"),
    OPT_TEXT(0, "pmu-filter", pmu, "PMU", "only this one of the PMUs that share an event"),
    OPT_FLAG('i', "no-inherit", no_inherit, "leave out new threads and child processes"),
    OPT_TEXT(0, "for-each-cgroup", each_cgroup, "LIST", "count all events in each of these"),
    OPT_UNSIGNED('r', "repeat", repeat, "N", "run N times and show means; 0 goes on for ever"),
    OPT_FLAG(0, "table", has_run_table, "with -r, list each run's time"),
    OPT_TEXT(0, "pre", before, "COMMAND", "run this before each run"),
    OPT_TEXT(0, "post", after, "COMMAND", "run this after each run"),
    OPT_FLAG('S', "sync", syncs, "flush the file systems before each run"),
    OPT_UNSIGNED('I', "interval-print", schedule.interval_ms, "MS", "print the counts this often"),
    OPT_UNSIGNED(0, "interval-count", schedule.interval_count, "N", "stop after N intervals"),
    OPT_UNSIGNED(0, "timeout", schedule.timeout_ms, "MS", "stop after this long"),
    OPT_CALLBACK('D', "delay", schedule.delay_ms, "MS", set_delay,
                 "start counting later (-1: on command)"),
    OPT_TEXT(0, "control", control, "fd:N[,ACK]|fifo:PATH[,ACK]",
             "take commands: enable, disable, stop, ping"),
    OPT_INCLUDE(display_options),
    OPT_GROUP(target, target_option_table),
    OPT_IGNORED(0, "metric-no-group", NULL, "accepted; a ratio's events are not grouped"),
    OPT_IGNORED(0, "metric-no-threshold", NULL, "accepted; ratios have no thresholds"),
    {0},
};

static const struct option_spec record_options[] = {
    OPT_TEXT('o', "output", recording, "FILE", "the recording, or - (perf.data)"),
    OPT_INCLUDE(options),
    {0},
};

static const struct option_spec report_options[] = {
    OPT_TEXT('i', "input", recording, "FILE", "the recording, or - (perf.data)"),
    OPT_INCLUDE(display_options),
    {0},
};

static struct error *check(const struct stat_values *values, bool has_command)
{
    if (values->style.separator && values->style.is_json)
        return error_new("give only one of -x and -j");
    if (values->output && values->log_fd)
        return error_new("give only one of -o and --log-fd");
    if (values->all_user && values->all_kernel)
        return error_new("give only one of --all-user and --all-kernel");
    if (values->schedule.interval_count && !values->schedule.interval_ms)
        return error_new("--interval-count needs -I");
    if (values->has_run_table && (values->repeat < 2 || values->schedule.interval_ms))
        return error_new("--table needs -r with 2 or more, and excludes -I");
    if (values->counts_nothing && values->recording)
        return error_new("a recording needs events; leave out --null");
    if (values->repeat != 1 && values->recording)
        return error_new("a recording holds one run; leave out -r");
    if (values->repeat != 1 && !has_command && !values->schedule.timeout_ms)
        return error_new("-r needs a command to repeat, or --timeout");
    return NULL;
}

/* As in perf, three letters are enough. After "--", the word names a program. */
static bool is_subcommand(const struct invocation *invocation, const char *name)
{
    struct operands words = invocation->operands, line = invocation->whole_command_line;
    return words.count && strlen(words.items[0]) > 2 && text_starts_with(name, words.items[0]) &&
           !text_equal(line.items[line.count - words.count - 1], "--");
}

static struct error *run(struct invocation *invocation)
{
    struct stat_values *values = invocation->values;
    struct operands words = invocation->operands;
    bool records = is_subcommand(invocation, "record"),
         reports = is_subcommand(invocation, "report");
    if (records || reports) {
        struct options_result parsed;
        words.items[0] = "stat";
        values->recording = records ? default_recording_output() : NULL;
        TRY(options_parse(records ? record_options : report_options, values, words.count,
                          words.items, true, &parsed));
        if (parsed.wants_help)
            return manual_print_help(&command_stat);
        words = parsed.operands;
        invocation->output = values->output;
    }
    TRY(check(values, words.count));
    if (reports && words.count)
        return error_new("'%s' is one word too many; name the recording with -i", words.items[0]);
    values->config.interval_ms = values->schedule.interval_ms;
    return reports ? stat_report(invocation) : stat_count(invocation, words);
}

static void release(void *target)
{
    struct stat_values *values = target;
    event_selection_release(&values->selection);
    target_options_release(&values->target);
    text_list_release(&values->cgroup_of_copy);
    vector_release(&values->ratios);
}

const struct command command_stat = {
    .name = "stat",
    .summary = "count events in a command, running processes or the whole system",
    .usage = "[record|report] [OPTIONS] [[--] COMMAND [ARGUMENTS]]",
    .description =
        "Counts until the command ends or Ctrl-C is pressed, and prints the totals on\n"
        "standard error. `stat record` also saves them, in perf.data or the file of its\n"
        "-o; `stat report` shows that file, or the one of its -i.\n\n"
        "  perch stat -r 5 -- ./my-program\n"
        "  perch stat -e cycles,instructions -p 1234\n"
        "  perch stat -a --per-core -I 1000 -x,",
    .options = options,
    .values_size = sizeof(struct stat_values),
    .defaults = &(const struct stat_values){.repeat = 1,
                                            .config = {STAT_GLOBAL, .scales = true},
                                            .style.groups_digits = true},
    .runs_workload = true,
    .run = run,
    .release = release,
};
