/* What an event's samples hold: stacks, branches, registers and the plain fields. */
#pragma once

#include "capture/record/sampling.h"

/* Sets sample_type and the members of the attr that qualify it. */
struct error *sample_fields_configure(const struct sampling_options *options,
                                      struct selected_event *event);
