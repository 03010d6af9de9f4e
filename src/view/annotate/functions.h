/* The functions that can be listed: symbols, or in stripped code the unwind tables' ranges. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "pipeline/filter.h"
#include "profile/code_counts.h"

struct code_function {
    struct object *object;
    uint64_t start, end;         /* offsets */
    const struct symbol *symbol; /* NULL in stripped code */
};

/* The function around a place. False if neither a symbol nor an unwind table covers it. */
bool code_function_at(struct place place, struct code_function *function);

/* Its symbol's name, or else its address, as in "0x4006c0". */
const char *code_function_name(const struct code_function *function, struct arena *arena);

struct hot_function {
    struct code_function function;
    double share;       /* the percentage of its best column's period */
    double first_share; /* of the first column's, which orders the list */
};

struct hot_functions {
    VECTOR(struct hot_function) list; /* hottest first */
    uint64_t homeless_samples;        /* those in no function */
};

/* Every function in `scope` that has samples. */
void hot_functions_collect(struct hot_functions *functions, const struct code_counts *counts,
                           const struct filter *scope);

/*
 * Keeps those that have this name, or that hold this address ("0x4006c0"). Failing that it takes
 * the sampled binaries' other functions of the name; the error offers the nearest names.
 */
struct error *hot_functions_choose(struct hot_functions *functions,
                                   const struct code_counts *counts, const struct filter *scope,
                                   const char *name);

/* Keeps those whose share is at least `percent`. */
void hot_functions_limit(struct hot_functions *functions, double percent);

void hot_functions_release(struct hot_functions *functions);
