/* Answers a decoder's questions from a session's timeline and objects. */
#pragma once

#include "base/lock.h"
#include "hwtrace/world.h"
#include "pipeline/session.h"

struct cpu_switch {
    uint32_t cpu;
    struct moment when;
    struct thread_id thread;
};

struct session_world {
    struct session *session;
    VECTOR(struct cpu_switch) switches; /* who came onto which CPU, for trace without context IDs */
    struct once vectors_once;
    uint64_t vectors;
};

void session_world_note_record(struct session_world *world, const struct record *record,
                               struct moment when);

/* Call it once all records are noted. The owners of its code are objects. */
struct trace_world session_world_open(struct session_world *world, struct session *session);
void session_world_release(struct session_world *world);
