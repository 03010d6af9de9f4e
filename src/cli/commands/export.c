#include "base/file.h"
#include "base/text.h"
#include "cli/export_format.h"

static const struct format {
    const char *name;
    export_function *export;
} formats[] = {
    {"autofdo", export_autofdo},
    {"llvm-profgen", export_profgen},
    {"bolt", export_bolt},
};

#define OPTIONS_OF struct export_values
static const struct option_spec options[] = {
    OPT_TEXT(0, "format", format, "NAME", "one of the formats above"),
    OPT_TEXT('o', "output", output, "FILE", "where to write (standard output)"),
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

static struct error *run(struct invocation *invocation)
{
    const struct export_values *values = invocation->values;
    const struct format *format;
    TRY(find_format(values->format, &format));
    CLEANUP(output_file_release) struct output_file file = {.fd = -1};
    TRY(output_file_open(&file, values->output, 0666));
    CLEANUP(buffer_release) struct buffer contents = {0};
    TRY(format->export(invocation, values, &contents));
    TRY(file_write(file.fd, values->output, contents.data, contents.size));
    return output_file_commit(&file);
}

const struct command command_export = {
    .name = "export",
    .summary = "write a profile for another tool",
    .usage = "--format NAME [OPTIONS]",
    .description = "Writes a recording in the form that another tool reads:\n"
                   "\n"
                   "  autofdo       create_llvm_prof --profiler=text, and create_gcov\n"
                   "  llvm-profgen  llvm-profgen --unsymbolized-profile\n"
                   "  bolt          perf2bolt --pa and llvm-bolt --pa",
    .options = options,
    .values_size = sizeof(struct export_values),
    .defaults = &(struct export_values){.output = "-"},
    .run = run,
};
