#include "cli/common_options.h"
#include "cli/record_run.h"

static struct error *run(struct invocation *invocation)
{
    struct record_values *values = invocation->values;
    values->recorder.output.path = values->recorder.output.path ?: default_recording_output();
    int stop_signal = 0;
    TRY(record_run(invocation, values, &stop_signal));
    if (stop_signal)
        signals_die_by(stop_signal);
    return NULL;
}

static void release(void *values)
{
    record_values_release(values);
}

const struct command command_record = {
    .name = "record",
    .summary = "sample a command, running processes or the whole system",
    .usage = "[OPTIONS] [[--] COMMAND [ARGUMENTS]]",
    .description = "Samples until the command ends or Ctrl-C is pressed, and writes perf.data.\n\n"
                   "  perch record -g -- ./my-program\n"
                   "  perch record --call-graph dwarf --unwind -p 1234\n"
                   "  perch record -a -F 999 -g -- sleep 10",
    .options = record_options,
    .values_size = sizeof(struct record_values),
    .runs_workload = true,
    .run = run,
    .release = release,
};
