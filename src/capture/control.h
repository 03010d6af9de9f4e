/* --control: another program steers a capture with one-line commands, and may wait for "ack". */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"

enum control_command {
    CONTROL_NONE,
    CONTROL_ENABLE,
    CONTROL_DISABLE,
    CONTROL_SNAPSHOT,
    CONTROL_EVLIST,
    CONTROL_STOP,
    CONTROL_PING,
};

struct control {
    int fd, ack_fd; /* -1 if absent; poll `fd` for input */
    bool owns_descriptors;
    struct buffer pending, line;
};

/* `specification` is fd:CTL[,ACK] or fifo:CTL[,ACK]; NULL gives a control that says nothing. */
struct error *control_open(struct control *control, const char *specification);

/*
 * The next complete command, without waiting. `argument` is what follows it, or "", and is valid
 * until the next call. Unknown commands get a warning.
 */
enum control_command control_next(struct control *control, const char **argument);

void control_acknowledge(const struct control *control);
void control_release(struct control *control);
