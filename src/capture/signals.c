#include "capture/signals.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

struct error *signals_catch(struct signals *signals)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGUSR2, SIGPIPE, SIGXFSZ};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < ARRAY_COUNT(caught); i++)
        sigaddset(&set, caught[i]);

    /* Under nohup a hang-up stays ignored. A blocked signal would be queued regardless. */
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN)
        sigdelset(&set, SIGHUP);

    signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals->fd < 0)
        return error_system(errno, "cannot watch for signals");
    pthread_sigmask(SIG_BLOCK, &set, &signals->original_mask);
    /* If SIGCHLD is ignored, the kernel discards the workload's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals->original_child_action);
    signals->are_caught = true;
    return NULL;
}

int signals_next(const struct signals *signals)
{
    struct signalfd_siginfo info;
    if (!signals->are_caught || read(signals->fd, &info, sizeof info) != sizeof info)
        return 0;
    return (int)info.ssi_signo;
}

void signals_restore(const struct signals *signals)
{
    if (!signals->are_caught)
        return;
    sigaction(SIGCHLD, &signals->original_child_action, NULL);
    pthread_sigmask(SIG_SETMASK, &signals->original_mask, NULL);
}

void signals_release(struct signals *signals)
{
    while (signals_next(signals))
        continue;
    signals_restore(signals);
    if (signals->are_caught)
        close(signals->fd);
    *signals = (struct signals){0};
}

void signals_die_by(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    /* It was the workload that crashed, and its core file must not be replaced by perch's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
}
