#include "capture/live_recording.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void *record_into_pipe(void *context)
{
    struct live_recording *live = context;
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);
    live->error = recorder_run(live->recorder, &live->result);
    close(live->write_fd);
    return NULL;
}

static struct error *start_thread(struct live_recording *live, const struct kernel *kernel,
                                  struct recorder_options options,
                                  struct event_selection *selection)
{
    options.output.path = NULL;
    options.output.pipe_fd = live->write_fd;
    TRY(recorder_open(kernel, &options, selection, &live->recorder));
    int code = pthread_create(&live->thread, NULL, record_into_pipe, live);
    live->is_running = code == 0;
    return code ? error_system(code, "cannot start the recorder's thread") : NULL;
}

struct error *live_recording_start(struct live_recording *live, const struct kernel *kernel,
                                   const struct recorder_options *options,
                                   struct event_selection *selection, struct recording **recording)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_system(errno, "cannot create a pipe");
    *live = (struct live_recording){.write_fd = ends[1]};
    struct error *error = start_thread(live, kernel, *options, selection);
    if (error) {
        close(ends[0]);
        close(ends[1]);
        return error;
    }
    /* A stream that ends at once means that the recorder failed, and it knows why. */
    CLEANUP(error_freep)
    struct error *unreadable = recording_open_fd(ends[0], "the recording", recording);
    return unreadable ? live_recording_finish(live) ?: TAKE(unreadable) : NULL;
}

struct error *live_recording_finish(struct live_recording *live)
{
    if (live->is_running) {
        recorder_stop(live->recorder);
        pthread_join(live->thread, NULL);
        live->is_running = false;
    }
    return TAKE(live->error);
}

void live_recording_release(struct live_recording *live)
{
    error_free(live_recording_finish(live));
    recorder_freep(&live->recorder);
    *live = (struct live_recording){0};
}
