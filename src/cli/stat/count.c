/* stat and stat record: the runs, and what is shown and saved of them. */
#include <stdio.h>
#include <sys/wait.h>

#include "base/log.h"
#include "capture/stat/saving.h"
#include "cli/sampling_options.h"
#include "cli/stat/values.h"
#include "linux/topology.h"

struct counting {
    struct stat_values *values;
    struct stat_plan plan;
    struct stat_display display;
    struct stat_saving saving;
    struct stat_result result;
    VECTOR(uint64_t) run_times;
    int stop_signal, exit_status;
};

static void counting_release(struct counting *counting)
{
    stat_display_release(&counting->display);
    stat_saving_release(&counting->saving);
    vector_release(&counting->run_times);
}

static bool needs_topology(const struct stat_config *config, const struct stat_counts *counts)
{
    bool is_needed = config->aggregation != STAT_GLOBAL && config->aggregation != STAT_BY_CPU;
    VECTOR_FOR_EACH (counter, &counts->counters)
        is_needed |= counter->is_per_core || counter->is_per_package;
    return is_needed;
}

static struct error *on_start(void *context, const struct stat_counts *counts)
{
    struct counting *counting = context;
    const struct stat_values *values = counting->values;
    struct stat_display *display = &counting->display;
    if (display->has_table)
        return NULL;
    if (needs_topology(&values->config, counts))
        topology_read(counting->plan.kernel->sysfs, &counts->cpus, values->config.cache_level,
                      &display->topology);
    stat_display_start(display, values->config, counts,
                       values->target.per_thread && !values->target.pids && !values->target.tids);
    return values->recording ? stat_saving_start(&counting->saving, values->recording, counts)
                             : NULL;
}

static struct error *on_interval(void *context, const struct stat_counts *counts)
{
    struct counting *counting = context;
    if (counting->saving.writer)
        TRY(stat_saving_add(&counting->saving, counts, false));
    return stat_display_interval(&counting->display, counts);
}

static struct error *run_hook(const struct stat_plan *plan, const char *option, const char *script)
{
    if (!script)
        return NULL;
    CLEANUP(workload_release) struct workload shell = {0};
    char *const words[] = {"/bin/sh", "-c", (char *)script, NULL};
    TRY(workload_prepare(&shell, words,
                         (struct workload_options){plan->signals, plan->command_output_to_stderr}));
    TRY(workload_start(&shell));
    workload_reap(&shell, true);
    int status = workload_exit_status(&shell);
    return status ? error_new("%s: '%s' failed with status %d", option, script, status) : NULL;
}

static void note_ending(struct counting *counting, const struct stat_run *run)
{
    const struct workload *workload = &run->workload;
    counting->stop_signal = run->stop_signal;
    counting->result.has_cpu_times = run->target.kind == TARGET_WORKLOAD;
    counting->result.user_ns = timeval_ns(workload->usage.ru_utime);
    counting->result.system_ns = timeval_ns(workload->usage.ru_stime);
    if (!workload->pid || run->ended_the_command)
        return;
    counting->exit_status = workload_exit_status(workload);
    if (WIFSIGNALED(workload->wait_status))
        log_warning("%s: %s", workload->name, strsignal(WTERMSIG(workload->wait_status)));
}

static struct error *run_once(struct counting *counting)
{
    const struct stat_values *values = counting->values;
    TRY(run_hook(&counting->plan, "--pre", values->before));
    if (values->syncs)
        sync();
    CLEANUP(stat_run_release) struct stat_run run = {0};
    TRY(stat_run(&counting->plan, &run));
    note_ending(counting, &run);
    const struct stat_counts *counts = &run.counters.counts;
    stat_table_add(&counting->display.table, counts, false);
    if (values->has_run_table)
        vector_push(&counting->run_times, counts->elapsed_ns);
    if (counting->saving.writer && !values->schedule.interval_ms)
        TRY(stat_saving_add(&counting->saving, counts, true));
    return run_hook(&counting->plan, "--post", values->after);
}

static struct error *show_result(struct counting *counting)
{
    const struct stat_values *values = counting->values;
    struct stat_display *display = &counting->display;
    counting->result.run_times_ns = counting->run_times.items;
    if (!values->schedule.interval_ms || values->has_summary)
        TRY(stat_display_result(display, &counting->result));
    stat_table_clear(&display->table);
    return NULL;
}

static struct error *run_all(struct counting *counting)
{
    const struct stat_values *values = counting->values;
    /* Intervals use the table too, so their runs cannot be averaged in it. */
    bool shows_each_run = !values->repeat || values->schedule.interval_ms;
    for (unsigned done = 0; (!values->repeat || done < values->repeat) && !counting->stop_signal;
         done++) {
        TRY(run_once(counting));
        if (shows_each_run)
            TRY(show_result(counting));
    }
    if (counting->saving.writer)
        TRY(stat_saving_finish(&counting->saving));
    return shows_each_run ? NULL : show_result(counting);
}

static char *describe_subject(const struct target_options *target, struct operands command)
{
    if (target->pids || target->tids)
        return text_format("%s id '%s'", target->pids ? "process" : "thread",
                           target->pids ?: target->tids);
    if (target->user)
        return text_format("user '%s'", target->user);
    if (target->all_cpus)
        return text_copy("'system wide'");
    if (target->cpus)
        return text_format("'CPU(s) %s'", target->cpus);
    CLEANUP(buffer_release) struct buffer words = {0};
    for (int i = 0; i < command.count; i++)
        buffer_format(&words, i ? " %s" : "%s", command.items[i]);
    return text_format("'%s'", buffer_string(&words));
}

static struct error *settle_target(struct stat_values *values, struct operands command)
{
    struct target_options *target = &values->target;
    bool names_threads = target_names_threads(target);
    target->all_cpus |= !command.count && !names_threads && !target->cpus;
    target->lists_all_threads = true;
    TRY(stat_choose_events(values));
    bool watches_cpus = target_watches_cpus(target);
    enum stat_aggregation aggregation = values->config.aggregation;
    if (aggregation == STAT_BY_THREAD && (target->cpus || !(names_threads || target->all_cpus)))
        return error_new("--per-thread needs -p, -t or -a");
    if (aggregation != STAT_GLOBAL && aggregation != STAT_BY_THREAD && aggregation != STAT_BY_CPU &&
        !watches_cpus)
        return error_new("--per-%s needs -a or -C", stat_place_style(aggregation).title);
    if (values->each_cgroup &&
        (!watches_cpus || target->cgroups.count || !values->cgroup_of_copy.count))
        return error_new("--for-each-cgroup needs names of cgroups and -a or -C, and excludes -G");
    return NULL;
}

static struct error *count(struct invocation *invocation, struct operands command,
                           const struct signals *signals, int *stop_signal)
{
    struct stat_values *values = invocation->values;
    struct kernel kernel = kernel_of_host();
    CLEANUP(control_release) struct control control = {0};
    TRY(control_open(&control, values->control));
    AUTO_FREE char *subject = describe_subject(&values->target, command);
    bool records_to_pipe = values->recording && text_equal(values->recording, "-");
    CLEANUP(counting_release)
    struct counting counting = {
        .values = values,
        .plan = {&kernel, signals, &control, &values->target, &values->selection,
                 .command = command.count ? command.items : NULL,
                 .command_output_to_stderr = records_to_pipe,
                 .counters = {.inherits = !values->no_inherit,
                              .each_cgroup = &values->cgroup_of_copy,
                              .first_optional = values->first_optional,
                              .before_attempt = sampling_show_attempt},
                 .schedule = values->schedule, .observer = {&counting, on_start, on_interval}},
        .saving = {&kernel, &values->selection, invocation->whole_command_line.items,
                   values->config},
        .result.subject = subject,
    };
    TRY(stat_display_open(&counting.display, values));
    if (records_to_pipe && !counting.display.file.path)
        counting.display.printer.fd = -1; /* the reader of the pipe shows the counts */
    TRY(run_all(&counting));
    invocation->exit_status = counting.exit_status;
    *stop_signal = counting.stop_signal;
    return NULL;
}

struct error *stat_count(struct invocation *invocation, struct operands command)
{
    TRY(settle_target(invocation->values, command));
    CLEANUP(signals_release) struct signals signals = {0};
    TRY(signals_catch(&signals));
    int stop_signal = 0;
    TRY(count(invocation, command, &signals, &stop_signal));
    signals_release(&signals);
    if (stop_signal)
        signals_die_by(stop_signal);
    return NULL;
}
