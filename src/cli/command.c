#include "cli/command.h"

#include "base/text.h"
#include "build_config.h"
#include "cli/manual.h"

#define COMMAND(name) extern const struct command command_##name;
PERCH_COMMANDS
#undef COMMAND

#define COMMAND(name) &command_##name,
const struct command *const commands[] = {PERCH_COMMANDS NULL};

#define OPTIONS_OF struct global_values
const struct option_spec global_options[] = {
    OPT_TEXT(0, "buildid-dir", build_id_directory, "DIR", "the build-ID cache (~/.debug)"),
    OPT_FLAG('v', "version", wants_version, "print the version"),
    OPT_IGNORED(0, "no-pager", NULL, "accepted; perch starts no pager"),
    {0},
};

struct error *command_find(const char *name, const struct command **command)
{
    for (const struct command *const *known = commands; *known; known++) {
        if (text_equal((*known)->name, name)) {
            *command = *known;
            return NULL;
        }
    }
    return error_new("there is no command '%s'; perch --help lists the commands", name);
}

static struct error *parse_and_run(const struct command *command, int argc, char **argv,
                                   struct invocation *invocation)
{
    struct options_result parsed;
    TRY(options_parse(command->options, invocation->values, argc, argv, command->runs_workload,
                      &parsed));
    if (parsed.wants_help)
        return manual_print_help(command);
    if (parsed.operands.count && !command->takes_operands && !command->runs_workload)
        return error_new("%s takes only options, not '%s'; see perch %s --help", command->name,
                         parsed.operands.items[0], command->name);
    invocation->operands = parsed.operands;
    return command->run(invocation);
}

struct error *command_run(const struct command *command, int argc, char **argv,
                          struct invocation *invocation)
{
    AUTO_FREE void *values = command->defaults
                                 ? memory_copy(command->defaults, command->values_size)
                                 : memory_zeroed(command->values_size, 1, 1);
    invocation->values = values;
    struct error *error = parse_and_run(command, argc, argv, invocation);
    if (command->release)
        command->release(values);
    return error;
}
