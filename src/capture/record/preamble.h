/* The records that perch makes itself at the start and the end of each file. */
#pragma once

#include "capture/record/recorder_state.h"

/* What the IDs stand for, how the hardware clock relates to time, and a trace's metadata. */
struct error *preamble_describe_events(const struct recorder *recorder, struct buffer *out);

/* The kernel, and the target's tasks and mappings, as they are now. */
void preamble_describe_existing(const struct recorder *recorder, struct buffer *out);

/* A LOST_SAMPLES record for each descriptor that has dropped samples since the last call. */
void preamble_describe_losses(struct recorder *recorder, struct buffer *out);
