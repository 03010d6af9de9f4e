/* A worker's cached way from addresses to locations. Sinks reach theirs through sink_worker. */
#pragma once

#include "pipeline/session.h"

struct resolver *resolver_new(struct session *session);
void resolver_free(struct resolver *resolver);

/* The result is valid until the next call. */
const struct task *resolver_task(struct resolver *resolver, struct thread_id thread,
                                 struct moment when);

/* With CPU_MODE_UNKNOWN, as for the ends of a branch, the address decides the mode. */
location_id resolver_locate(struct resolver *resolver, const struct task *task,
                            enum cpu_mode cpu_mode, uint64_t address);

/* Fills sample.frames from its call chain. They are valid until the next call. */
void resolver_resolve_callchain(struct resolver *resolver, struct sample *sample);

/* A hint that this sample of the same task comes next, so that its look-ups start early. */
void resolver_expect(struct resolver *resolver, const struct task *task, struct span record);

/* Drops what a change of the timeline may have outdated. */
void resolver_forget_tasks(struct resolver *resolver);
