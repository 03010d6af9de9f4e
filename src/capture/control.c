#include "capture/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"

enum { LONGEST_COMMAND = 4096 };

static struct error *open_end(const char *name, bool is_fifo, int *fd)
{
    if (is_fifo) {
        /* Opened for both directions, it never blocks and outlives each writer. */
        *fd = open(name, O_RDWR | O_NONBLOCK | O_CLOEXEC);
        return *fd < 0 ? error_system(errno, "--control: %s; create it with mkfifo", name) : NULL;
    }
    uint64_t number;
    if (!number_parse(name, &number) || number > INT32_MAX || fcntl((int)number, F_GETFD) < 0)
        return error_new("--control: '%s' is not an open file descriptor", name);
    *fd = (int)number;
    return NULL;
}

struct error *control_open(struct control *control, const char *specification)
{
    *control = (struct control){.fd = -1, .ack_fd = -1};
    if (!specification)
        return NULL;
    CLEANUP(text_list_release) text_list ends = {0};
    bool is_fifo = text_starts_with(specification, "fifo:");
    if (is_fifo || text_starts_with(specification, "fd:"))
        text_split(&ends, strchr(specification, ':') + 1, ",");
    if (ends.count != 1 && ends.count != 2)
        return error_new("--control: '%s' is not fd:CTL[,ACK] or fifo:CTL[,ACK]", specification);
    control->owns_descriptors = is_fifo;
    TRY(open_end(ends.items[0], is_fifo, &control->fd));
    return ends.count == 2 ? open_end(ends.items[1], is_fifo, &control->ack_fd) : NULL;
}

static bool receive(struct control *control)
{
    struct buffer *pending = &control->pending;
    if (control->fd < 0 || poll(&(struct pollfd){control->fd, POLLIN}, 1, 0) <= 0)
        return false;
    ssize_t got = read(control->fd, buffer_room(pending, LONGEST_COMMAND), LONGEST_COMMAND);
    if (got > 0) {
        pending->size += (size_t)got;
    } else if (got == 0 || errno != EAGAIN) {
        if (control->owns_descriptors)
            close(control->fd);
        control->fd = -1;
    }
    return got > 0;
}

/* As in perf, a command ends at a newline, at a NUL, or where the writer paused. */
static const char *next_line(struct control *control)
{
    struct buffer *pending = &control->pending;
    while (pending->size < LONGEST_COMMAND && receive(control))
        continue;
    if (!pending->size)
        return NULL;
    size_t length = strcspn(buffer_string(pending), "\n");
    control->line.size = 0;
    buffer_append(&control->line, pending->data, length);
    size_t taken = MIN(length + 1, pending->size);
    pending->size -= taken;
    memmove(pending->data, pending->data + taken, pending->size);
    if (length && control->line.data[length - 1] == '\r')
        control->line.size--;
    return buffer_string(&control->line);
}

enum control_command control_next(struct control *control, const char **argument)
{
    static const char *const names[] = {
        [CONTROL_ENABLE] = "enable", [CONTROL_DISABLE] = "disable", [CONTROL_SNAPSHOT] = "snapshot",
        [CONTROL_EVLIST] = "evlist", [CONTROL_STOP] = "stop",       [CONTROL_PING] = "ping",
    };
    for (const char *line; (line = next_line(control));) {
        size_t length = strcspn(line, " ");
        for (size_t command = CONTROL_ENABLE; command < ARRAY_COUNT(names); command++) {
            if (strlen(names[command]) == length && text_starts_with(line, names[command])) {
                *argument = line + length + strspn(line + length, " ");
                return (enum control_command)command;
            }
        }
        if (*line)
            log_warning("--control: there is no command '%s'", line);
    }
    return CONTROL_NONE;
}

void control_acknowledge(const struct control *control)
{
    static const char ack[] = "ack\n"; /* perf sends the NUL too, and readers count on it */
    if (control->ack_fd >= 0)
        error_free(file_write(control->ack_fd, "--control", ack, sizeof ack));
}

void control_release(struct control *control)
{
    if (control->owns_descriptors) {
        file_close_at(&control->fd);
        file_close_at(&control->ack_fd);
    }
    buffer_release(&control->pending);
    buffer_release(&control->line);
    *control = (struct control){.fd = -1, .ack_fd = -1};
}
