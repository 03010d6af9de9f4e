/* The text of -e, on a machine with the PMUs and tracepoints below. */
#include "event/selection.h"
#include "fuzz/support/folder.h"

#define PMUS "bus/event_source/devices/"

const unsigned fuzz_variant_count = 1;

static void describe_machine(void)
{
    static const char *const files[][2] = {
        {"devices/system/cpu/online", "0-3"},
        {PMUS "software/type", "1"},
        {PMUS "cpu_core/type", "4"},
        {PMUS "cpu_core/cpus", "0-1"},
        {PMUS "cpu_core/format/event", "config:0-7,32-35"},
        {PMUS "cpu_core/format/ldlat", "config1:0-15"},
        {PMUS "cpu_core/events/mem-loads", "event=0xcd,ldlat=3"},
        {PMUS "cpu_core/events/slots", "event=0"},
        {PMUS "cpu_core/events/topdown-retiring", "event=1"},
        {PMUS "cpu_atom/type", "10"},
        {PMUS "cpu_atom/cpus", "2-3"},
        {PMUS "uncore_imc_0/type", "20"},
        {PMUS "uncore_imc_0/cpumask", "0"},
        {PMUS "uncore_imc_0/format/bank", "config3:4-7"},
        {PMUS "uncore_imc_0/events/reads", "config=5,bank=?"},
        {PMUS "cs_etm/type", "8"},
        {"events/sched/sched_switch/id", "300"},
        {"events/sched/sched_wakeup/id", "301"},
    };
    folder_reset();
    for (size_t i = 0; i < ARRAY_COUNT(files); i++)
        folder_put_text(files[i][0], "%s\n", files[i][1]);
}

void fuzz_one(struct span input, unsigned variant)
{
    if (!folder_path())
        describe_machine();
    CLEANUP(event_selection_release)
    struct event_selection selection = {.catalog = {folder_path(), folder_path()}};
    AUTO_FREE char *text =
        text_format("%.*s", (int)input.size, input.size ? (char *)input.data : "");
    CLEANUP(error_freep) struct error *error = event_selection_add(&selection, text);
    if (!error)
        error = event_selection_filter(&selection, "prev_pid != 1");
    VECTOR_FOR_EACH (event, &selection.events)
        if (event->leader + selection.events.items[event->leader].group_size >
            selection.events.count)
            abort();
}
