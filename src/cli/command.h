/*
 * A subcommand. The file cli/commands/NAME.c defines `const struct command command_NAME`, and the
 * build lists it; nothing else has to know of it.
 */
#pragma once

#include "cli/options.h"

struct invocation {
    void *values;             /* the parsed options: a copy of `defaults`, then changed */
    struct operands operands; /* what is left of the command's words */
    struct operands whole_command_line;
    const char *build_id_directory; /* from perch --buildid-dir DIR COMMAND, or NULL */
    const char *output; /* set it before opening a session, unless it is standard output */
    int exit_status;    /* set it to pass on a workload's */
};

struct command {
    const char *name;
    const char *summary;     /* one line, for the list of commands */
    const char *usage;       /* what follows "perch NAME" */
    const char *description; /* for --help: a few lines and examples */
    const struct option_spec *options;
    size_t values_size;
    const void *defaults; /* NULL for all zeros */
    bool takes_operands;
    bool runs_workload; /* options end at the first operand */
    struct error *(*run)(struct invocation *invocation);
    void (*release)(void *values); /* optional: frees what option callbacks allocated */
};

/* All of them, by name, ending with NULL. */
extern const struct command *const commands[];
struct error *command_find(const char *name, const struct command **command);

/* The options that come before the command's name. */
struct global_values {
    const char *build_id_directory;
    bool wants_version;
};
extern const struct option_spec global_options[];

/* Parses argv for the command, whose name is argv[0], and runs it or prints its help. */
struct error *command_run(const struct command *command, int argc, char **argv,
                          struct invocation *invocation);
