/* Finds the subcommand, runs it, and turns its error into a message and an exit status. */
#include <errno.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "build_config.h"
#include "cli/command.h"

#define COMMAND(name) extern const struct command command_##name;
PERCH_COMMANDS
#undef COMMAND

#define COMMAND(name) &command_##name,
static const struct command *const commands[] = {PERCH_COMMANDS};

struct global_values {
    const char *build_id_directory;
    bool wants_version;
};

#define OPTIONS_OF struct global_values
static const struct option_spec global_options[] = {
    OPT_TEXT(0, "buildid-dir", build_id_directory, "DIR", "the build-ID cache (~/.debug)"),
    OPT_FLAG('v', "version", wants_version, "print the version"),
    OPT_IGNORED(0, "no-pager", NULL, "accepted; perch starts no pager"),
    {0},
};

static struct error *print_overview(void)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_text(&text, "Usage: perch [OPTIONS] COMMAND [ARGUMENTS]\n\n"
                       "A Linux profiler with perf's commands, flags and files.\n\nCommands:\n");
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        buffer_format(&text, "  %-15s%s\n", commands[i]->name, commands[i]->summary);
    buffer_text(&text, "\nOptions:\n");
    options_describe(global_options, &text);
    buffer_text(&text, "\nperch COMMAND --help describes a command.\n");
    return file_print(&text);
}

static struct error *run_named(struct operands words, struct invocation *invocation)
{
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        if (text_equal(commands[i]->name, words.items[0]))
            return command_run(commands[i], words.count, words.items, invocation);
    return error_new("there is no command '%s'; perch --help lists the commands", words.items[0]);
}

static struct error *run(int argc, char **argv, struct invocation *invocation)
{
    struct global_values values = {0};
    struct options_result parsed;
    TRY(options_parse(global_options, &values, argc, argv, true, &parsed));
    struct operands words = parsed.operands;
    invocation->build_id_directory = values.build_id_directory;
    if (values.wants_version)
        return run_named((struct operands){(char *[]){"version", NULL}, 1}, invocation);
    bool is_help = words.count && text_equal(words.items[0], "help");
    if (words.count == is_help)
        return print_overview();
    if (is_help)
        return run_named((struct operands){(char *[]){words.items[1], "--help", NULL}, 2},
                         invocation);
    return run_named(words, invocation);
}

int main(int argc, char **argv)
{
    /* Parsing reorders argv, but a recording keeps the command line as it was typed. */
    AUTO_FREE char **typed = memory_copy(argv, ((size_t)argc + 1) * sizeof(char *));
    struct invocation invocation = {.whole_command_line = {typed, argc}};
    CLEANUP(error_freep) struct error *error = run(argc, argv, &invocation);
    log_progress_end();
    if (!error)
        return invocation.exit_status;
    if (error->system_code != EPIPE)
        log_error("%s", error->message);
    return invocation.exit_status ? invocation.exit_status : EXIT_FAILURE;
}
