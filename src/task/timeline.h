/*
 * The history of every thread and address space. One thread adds changes in time order; while it
 * is not doing so, any number of workers may ask what held at a time.
 */
#pragma once

#include "sample/moment.h"
#include "sample/task.h"

struct thread_id {
    int32_t pid, tid; /* a pid of -1 means that it is not known */
};

/* `task` holds for `from` <= moment < `until`, as far as the timeline knows so far. */
struct task_span {
    struct task task;
    struct moment from, until;
};

struct timeline *timeline_new(void);
void timeline_free(struct timeline *timeline);

/* With `inherits_mappings` false, a new process starts empty: its mappings are listed next. */
void timeline_fork(struct timeline *timeline, struct moment when, struct thread_id child,
                   struct thread_id parent, bool inherits_mappings);
void timeline_rename(struct timeline *timeline, struct moment when, struct thread_id thread,
                     const char *comm);
void timeline_exec(struct timeline *timeline, struct moment when, struct thread_id thread);
void timeline_map(struct timeline *timeline, struct moment when, struct thread_id thread,
                  struct mapping mapping, bool is_executable_file);
void timeline_map_kernel(struct timeline *timeline, struct moment when, struct mapping mapping);

/* The first executable file that the process has mapped since its exec, or NULL. */
struct object *timeline_program(const struct timeline *timeline, int32_t pid);

/* Works for threads that no record announced too; with a pid of -1, it finds the thread's own. */
struct task_span timeline_find(struct timeline *timeline, struct thread_id id, struct moment when);
