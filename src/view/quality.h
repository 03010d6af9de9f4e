/* How far a profile can be trusted: what was lost, cut short or left without a name, and why. */
#pragma once

#include "pipeline/session.h"
#include "profile/quality_tally.h"

struct quality_problem {
    const char *code;   /* for programs, such as "not_found" */
    const char *advice; /* for people: "cause; remedy" */
};

struct cut_stacks {
    struct quality_problem problem;
    uint64_t count;
};

struct binary_quality {
    struct object *object; /* NULL for addresses outside every mapping */
    const char *name;
    uint64_t frames, unnamed_frames;
    struct quality_problem problem; /* zero if every frame has a name */
};

struct quality {
    uint64_t samples, lost_samples;
    bool had_full_buffer; /* otherwise the kernel or the processor dropped them by itself */
    uint64_t stacks, complete_stacks, unchecked_stacks;
    VECTOR(struct cut_stacks) cuts; /* commonest first */
    uint64_t frames, unnamed_frames;
    VECTOR(struct binary_quality) binaries; /* most unnamed frames first */
};

/* As in a problem's code, or "complete" or "unchecked". */
const char *quality_stack_end_code(enum stack_end end);

/* NULL if no sample was lost. */
const char *quality_loss_advice(const struct quality *quality);

/* Call it while no worker runs. */
struct quality quality_assess(const struct session *session, struct quality_tally *tally);
void quality_release(struct quality *quality);
