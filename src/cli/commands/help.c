#include "cli/manual.h"

struct help_values {
    bool as_manual_page;
};

#define OPTIONS_OF struct help_values
static const struct option_spec options[] = {
    OPT_FLAG(0, "roff", as_manual_page, "print the source of a manual page instead"),
    {0},
};

static struct error *run(struct invocation *invocation)
{
    const struct help_values *values = invocation->values;
    const struct command *command = NULL;
    if (invocation->operands.count)
        TRY(command_find(invocation->operands.items[0], &command));
    return values->as_manual_page ? manual_print_page(command) : manual_print_help(command);
}

const struct command command_help = {
    .name = "help",
    .summary = "describe a command",
    .usage = "[COMMAND]",
    .description = "Describes a command and its options, or lists the commands.",
    .options = options,
    .values_size = sizeof(struct help_values),
    .takes_operands = true,
    .run = run,
};
