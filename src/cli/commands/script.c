#include "output/script.h"
#include "cli/code_options.h"
#include "cli/common_options.h"
#include "cli/header_options.h"
#include "output/dump.h"
#include "output/stat/readings.h"

struct script_values {
    struct session_options session;
    struct script_options script;
    struct header_options header;
    bool dumps_records;
};

/* The options that stand for a decoding and a choice of fields. */
static struct error *apply_shorthand(struct script_values *values, const char *itrace,
                                     const char *fields)
{
    values->session.default_itrace = itrace;
    values->script.shows_nanoseconds = true;
    return field_request_add(&values->script.fields, fields);
}

static struct error *add_fields(void *target, const char *argument)
{
    return field_request_add(target, argument);
}

static struct error *trace_calls(void *target, const char *argument)
{
    struct script_values *values = target;
    values->script.pads_binary_names = true;
    return apply_shorthand(values, "ce", "-ip,-addr,-event,-period,+callindent");
}

static struct error *trace_calls_and_returns(void *target, const char *argument)
{
    return apply_shorthand(target, "cre", "-ip,-addr,-event,-period,+callindent,+flags");
}

static struct error *trace_instructions(void *target, const char *argument)
{
    size_t is_text;
    TRY(option_choose(argument, OPTION_WORDS("raw", "disasm"), &is_text));
    return apply_shorthand(target, "i1ie",
                           is_text ? "-event,-period,+disasm" : "-event,-period,+insn");
}

static struct error *refuse_scripts(void *target, const char *argument)
{
    return error_new("perch does not run Python or Perl scripts or filter plug-ins; pipe the text "
                     "of perch script into the program, or use perch export");
}

static struct error *refuse_debug_mode(void *target, const char *argument)
{
    return error_new("is not supported; perch sorts samples, and reports lost ones, by default");
}

#define OPTIONS_OF struct script_values
static const struct option_spec options[] = {
    OPT_CALLBACK('F', "fields", script.fields, "[TYPE:]LIST", add_fields,
                 "the fields to show, or changes such as +pid,-period"),
    OPT_FLAG('G', "hide-call-graph", script.hides_call_chains, "show only the sampled address"),
    OPT_FLAG(0, "no-inline", script.hides_inlines, "leave inlined functions out of call chains"),
    OPT_UNSIGNED(0, "max-stack", session.max_stack, "N", "show at most this many frames"),
    OPT_TEXT(0, "stop-bt", script.last_frames, "LIST", "end call chains at these symbols"),
    OPT_FLAG(0, "no-merge-callchains", session.keep_deferred_apart,
             "show deferred user call chains on their own"),
    OPT_FLAG(0, "ns", script.shows_nanoseconds, "show times to the nanosecond"),
    OPT_FLAG(0, "reltime", script.is_time_relative, "show times from the first line's"),
    OPT_FLAG(0, "deltatime", script.is_time_delta, "show times from the previous line's"),
    OPT_FLAG('L', "Latency", script.is_compact, "shorten the command and CPU"),
    OPT_FLAG(0, "full-source-path", script.shows_full_paths, "show source files' directories"),
    OPT_GROUP(script.sources, source_options),
    OPT_GROUP(header, header_option_table),
    OPT_FLAG('D', "dump-raw-trace", dumps_records, "dump every record"),
    OPT_FLAG(0, "dump-unsorted-raw-trace", dumps_records, "the same"),
    OPT_FLAG(0, "show-task-events", script.shows.tasks, "show forks, renames and exits"),
    OPT_FLAG(0, "show-mmap-events", script.shows.mappings, "show new mappings"),
    OPT_FLAG(0, "show-switch-events", script.shows.switches, "show context switches"),
    OPT_FLAG(0, "show-namespace-events", script.shows.namespaces, "show tasks' namespaces"),
    OPT_FLAG(0, "show-cgroup-events", script.shows.cgroups, "show new cgroups"),
    OPT_FLAG(0, "show-lost-events", script.shows.losses, "show where records were lost"),
    OPT_FLAG(0, "show-round-events", script.shows.rounds, "show rounds, with all in file order"),
    OPT_FLAG(0, "show-bpf-events", script.shows.bpf, "show BPF programs coming and going"),
    OPT_FLAG(0, "show-text-poke-events", script.shows.text_pokes, "show changes to kernel code"),
    OPT_TEXT(0, "switch-on", script.on_event, "EVENT", "show samples only after one of this event"),
    OPT_TEXT(0, "switch-off", script.off_event, "EVENT", "stop showing them at one of this event"),
    OPT_FLAG(0, "show-on-off-events", script.shows_on_off_events, "show those two samples too"),
    OPT_ACTION(0, "call-trace", NULL, trace_calls, "show a hardware trace's calls"),
    OPT_ACTION(0, "call-ret-trace", NULL, trace_calls_and_returns, "show its calls and returns"),
    OPT_ACTION(0, "insn-trace", "raw|disasm", trace_instructions, "show its instructions",
               .default_value = "raw", .value_is_attached = true),
    OPT_TEXT(0, "graph-function", script.graph_functions, "LIST",
             "show only these functions and what they call"),
    OPT_UNSIGNED(0, "max-blocks", script.most_blocks, "N", "limit the blocks of brstackinsn"),
    OPT_GROUP(script.uses_intel_syntax, syntax_options),
    OPT_ACTION('d', "debug-mode", NULL, refuse_debug_mode, "refused"),
    OPT_GROUP(session, input_options),
    OPT_GROUP(session, filter_options),
    OPT_GROUP(session, itrace_options),
    OPT_GROUP(session, symbol_options),
    OPT_IGNORED(0, "addr2line", "PATH", "accepted; perch reads debug information itself"),
    OPT_IGNORED(0, "unwind-style", "STYLE", "accepted; perch has one unwinder"),
    OPT_ACTION('s', "script", "FILE", refuse_scripts, "refused: perch runs no scripts"),
    OPT_ACTION('g', "gen-script", "LANGUAGE", refuse_scripts, "refused likewise"),
    OPT_ACTION('l', "list", NULL, refuse_scripts, "refused likewise"),
    OPT_ACTION(0, "dlfilter", "FILE", refuse_scripts, "refused likewise"),
    {0},
};

static struct error *run(struct invocation *invocation)
{
    struct script_values *values = invocation->values;
    if (invocation->operands.count)
        return error_prefix(refuse_scripts(NULL, NULL), "script %s", invocation->operands.items[0]);
    if (values->script.is_time_relative && values->script.is_time_delta)
        return error_new("--reltime and --deltatime exclude each other; give one");
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(command_open_session(invocation, &values->session, &session));
    TRY(header_print(&values->header, session));
    if (values->header.is_alone)
        return NULL;
    if (session->recording->features[FEATURE_STAT].data && !values->dumps_records)
        return stat_readings_print(session);
    return values->dumps_records ? dump_records(session) : script_print(session, &values->script);
}

static void release(void *context)
{
    struct script_values *values = context;
    source_options_release(&values->script.sources);
}

const struct command command_script = {
    .name = "script",
    .summary = "print every sample, in the text that flame-graph and other tools read",
    .usage = "[OPTIONS]",
    .description =
        "Prints a recording's samples in time order, each with its call chain.\n"
        "\n"
        "  perch script | stackcollapse-perf.pl | flamegraph.pl > flame.svg\n"
        "  perch script -F +pid,+srcline\n"
        "  perch script --itrace=b -F +flags,+addr\n"
        "\n"
        "Fields: comm pid tid cpu misc tod time period event trace ip sym symoff dso dsoff\n"
        "  srcline srccode addr data_src weight ins_lat retire_lat phys_addr data_page_size\n"
        "  code_page_size cgroup iregs uregs bpf-output flags callindent insn insnlen disasm\n"
        "  brstack brstacksym brstackoff brstackinsn brstackinsnlen brstackdisasm\n"
        "Types: hw sw trace raw break",
    .options = options,
    .values_size = sizeof(struct script_values),
    .defaults = &(const struct script_values){.session.default_itrace = "ce"},
    .takes_operands = true,
    .runs_workload = true, /* so that a script's own options do not hide why it is refused */
    .run = run,
    .release = release,
};
