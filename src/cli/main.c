/* Finds the subcommand, runs it, and turns its error into a message and an exit status. */
#include <errno.h>
#include <signal.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/manual.h"
#include "cli/shrunk_file.h"

/*
 * Read by jemalloc. Reports spend much of their time on page faults and TLB misses, which huge
 * pages that are never given back cut by half. With one arena, later stages reuse what workers
 * freed.
 */
const char *malloc_conf = "thp:always,narenas:1,dirty_decay_ms:-1,oversize_threshold:0";

static struct error *run(int argc, char **argv, struct invocation *invocation)
{
    struct global_values values = {0};
    struct options_result parsed;
    argv[0] = "";
    TRY(options_parse(global_options, &values, argc, argv, true, &parsed));
    invocation->build_id_directory = values.build_id_directory;
    struct operands version = {(char *[]){"version", NULL}, 1};
    struct operands words = values.wants_version ? version : parsed.operands;
    if (!words.count)
        return manual_print_help(NULL);
    const struct command *command;
    TRY(command_find(words.items[0], &command));
    return command_run(command, words.count, words.items, invocation);
}

/* Unlike SIG_IGN, a handler is not passed on to a workload. */
static void let_the_write_fail(int signal)
{
}

int main(int argc, char **argv)
{
    /* Parsing reorders argv, but a recording keeps the command line as it was typed. */
    AUTO_FREE char **typed = memory_copy(argv, ((size_t)argc + 1) * sizeof(char *));
    struct invocation invocation = {.whole_command_line = {typed, argc}};
    shrunk_file_catch();
    signal(SIGXFSZ, let_the_write_fail);
    CLEANUP(error_freep) struct error *error = run(argc, argv, &invocation);
    log_progress_end();
    if (!error)
        return invocation.exit_status;
    if (error->system_code != EPIPE)
        log_error("%s", error->message);
    return invocation.exit_status ? invocation.exit_status : EXIT_FAILURE;
}
