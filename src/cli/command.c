#include "cli/command.h"

#include "base/file.h"

static struct error *print_help(const struct command *command)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_format(&text, "Usage: perch %s %s\n\n%s\n", command->name, command->usage,
                  command->description);
    if (command->options) {
        buffer_text(&text, "\nOptions:\n");
        options_describe(command->options, &text);
    }
    return file_print(&text);
}

static struct error *parse_and_run(const struct command *command, int argc, char **argv,
                                   struct invocation *invocation)
{
    struct options_result parsed;
    TRY(options_parse(command->options, invocation->values, argc, argv, command->runs_workload,
                      &parsed));
    if (parsed.wants_help)
        return print_help(command);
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
                                 : NEW_ARRAY(char, command->values_size);
    invocation->values = values;
    struct error *error = parse_and_run(command, argc, argv, invocation);
    if (command->release)
        command->release(values);
    return error;
}
