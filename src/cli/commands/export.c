#include "base/file.h"
#include "base/text.h"
#include "cli/export_format.h"

static const struct format {
    const char *name;
    export_function *export;
    bool is_binary, is_for_optimizers;
} formats[] = {
    {"folded", export_folded},
    {"svg", export_svg},
    {"pprof", export_pprof, .is_binary = true},
    {"firefox", export_firefox},
    {"speedscope", export_speedscope},
    {"perfetto", export_perfetto, .is_binary = true},
    {"autofdo", export_autofdo, .is_for_optimizers = true},
    {"llvm-profgen", export_profgen, .is_for_optimizers = true},
    {"bolt", export_bolt, .is_for_optimizers = true},
};

static struct error *add_input(void *target, const char *argument)
{
    input_list *inputs = target;
    vector_push(inputs, argument);
    return NULL;
}

#define OPTIONS_OF struct export_values
static const struct option_spec options[] = {
    OPT_TEXT(0, "format", format, "NAME", "one of the formats above"),
    OPT_TEXT('o', "output", output, "FILE", "where to write (standard output)"),
    OPT_CALLBACK('i', "input", inputs, "FILE", add_input, "a recording (perf.data); several merge"),
    OPT_TEXT('e', "event", event, "NAME", "the event to export (the first with samples)"),
    OPT_FLAG(0, "no-inline", no_inline, "leave out inlined functions and source lines"),
    OPT_UNSIGNED(0, "max-stack", session.max_stack, "N", "ignore frames beyond this depth"),
    OPT_TEXT(0, "binary", binary, "FILE", "the binary to optimize (the one with the most counts)"),
    OPT_GROUP(session, input_options),
    OPT_GROUP(session, filter_options),
    OPT_GROUP(session, symbol_options),
    OPT_GROUP(session, itrace_options),
    {0},
};

static struct error *find_format(const char *name, const struct format **format)
{
    CLEANUP(buffer_release) struct buffer names = {0};
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++) {
        *format = &formats[i];
        if (name && text_equal(name, formats[i].name))
            return NULL;
        buffer_format(&names, "%s%s", i ? ", " : "", formats[i].name);
    }
    return name ? error_new("format '%s' is unknown; choose from %s", name, buffer_string(&names))
                : error_new("give --format, as one of %s", buffer_string(&names));
}

static struct error *check_options(const struct export_values *values, const struct format *format)
{
    if (!format->is_for_optimizers && values->binary)
        return error_new("--binary does not apply to %s; choose binaries with --dsos",
                         format->name);
    if (format->is_for_optimizers && (values->inputs.count > 1 || values->event))
        return error_new("%s takes one -i and no --event; merge its profiles with llvm-profdata or "
                         "merge-fdata",
                         format->name);
    if (format->is_binary && text_equal(values->output, "-") && isatty(STDOUT_FILENO))
        return error_new("%s is not text; name a file with -o", format->name);
    return NULL;
}

static struct error *run(struct invocation *invocation)
{
    struct export_values *values = invocation->values;
    invocation->output = values->output;
    const struct format *format;
    TRY(find_format(values->format, &format));
    TRY(check_options(values, format));
    if (!values->inputs.count)
        vector_push(&values->inputs, NULL);
    CLEANUP(export_stream_release) struct export_stream out;
    TRY(export_stream_open(&out, values->output));
    TRY(format->export(invocation, values, &out));
    return export_stream_commit(&out);
}

static void release(void *values)
{
    vector_release(&((struct export_values *)values)->inputs);
}

const struct command command_export = {
    .name = "export",
    .summary = "write a profile for another tool",
    .usage = "--format NAME [OPTIONS]",
    .description = "Writes a recording in the form that another tool reads:\n"
                   "\n"
                   "  folded        a line for each stack, as flame graph tools take it\n"
                   "  svg           a flame graph\n"
                   "  pprof         go tool pprof, and servers that collect profiles\n"
                   "  firefox       the Firefox Profiler\n"
                   "  speedscope    speedscope\n"
                   "  perfetto      a timeline of calls for Perfetto; from a trace, every call\n"
                   "  autofdo       create_llvm_prof --profiler=text, and create_gcov\n"
                   "  llvm-profgen  llvm-profgen --unsymbolized-profile\n"
                   "  bolt          perf2bolt --pa and llvm-bolt --pa",
    .options = options,
    .values_size = sizeof(struct export_values),
    .defaults = &(struct export_values){.output = "-"},
    .run = run,
    .release = release,
};
