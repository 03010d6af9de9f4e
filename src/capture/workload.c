#include "capture/workload.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_RUN = 127 };

/* The channel closes on exec; before that it carries one byte in, and an errno value out. */
static _Noreturn void run_when_told(int channel, char *const *argv, struct workload_options options)
{
    char go;
    if (options.output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) == 1) {
        if (options.signals)
            signals_restore(options.signals);
        execvp(argv[0], argv);
        int code = errno;
        send(channel, &code, sizeof code, MSG_NOSIGNAL);
    }
    _exit(STATUS_NOT_RUN);
}

struct error *workload_prepare(struct workload *workload, char *const *argv,
                               struct workload_options options)
{
    int ends[2];
    *workload = (struct workload){.name = argv[0]};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_system(errno, "cannot start %s", argv[0]);
    pid_t pid = fork();
    int code = errno;
    if (pid == 0) {
        close(ends[0]);
        run_when_told(ends[1], argv, options);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return error_system(code, "cannot start %s", argv[0]);
    }
    workload->pid = pid;
    workload->channel = ends[0];
    workload->is_held = true;
    return NULL;
}

struct error *workload_start(struct workload *workload)
{
    int code = 0;
    if (send(workload->channel, "", 1, MSG_NOSIGNAL) != 1 ||
        TEMP_FAILURE_RETRY(read(workload->channel, &code, sizeof code)) < 0)
        code = errno;
    close(workload->channel);
    workload->is_held = false;
    if (!code)
        return NULL;
    workload_reap(workload, true);
    /* The code is left out of the error because a workload's EPIPE is not perch's. */
    return error_new("cannot run %s: %s", workload->name, strerror(code));
}

bool workload_reap(struct workload *workload, bool block)
{
    if (workload->pid && !workload->has_ended)
        workload->has_ended = TEMP_FAILURE_RETRY(wait4(workload->pid, &workload->wait_status,
                                                       block ? 0 : WNOHANG, &workload->usage)) != 0;
    return workload->has_ended;
}

void workload_terminate(struct workload *workload)
{
    if (!workload->pid || workload_reap(workload, false))
        return;
    if (workload->is_held) {
        close(workload->channel);
        workload->is_held = false;
    } else {
        kill(workload->pid, SIGTERM);
        kill(workload->pid, SIGCONT); /* a stopped process would never act on it */
    }
    workload_reap(workload, true);
}

int workload_exit_status(const struct workload *workload)
{
    int status = workload->wait_status;
    return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

void workload_release(struct workload *workload)
{
    workload_terminate(workload);
    if (workload->is_held)
        close(workload->channel);
    *workload = (struct workload){0};
}
