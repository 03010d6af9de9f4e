/*
 * Writes a session's recording out again, changed as the options say. What is not changed is copied
 * byte for byte, in the input's byte order. With the session's `itrace`, the trace gives way to the
 * samples made from it; open the session with `no_itrace` otherwise, and `keep_deferred_apart`.
 */
#pragma once

#include "perfdata/writer.h"
#include "pipeline/session.h"

struct rewrite_options {
    bool strips;              /* drop the recorded samples, and keep those made from a trace */
    bool converts_callchains; /* call chains in place of registers and stack copies */
    bool merges_jit;          /* an ELF file and a mapping for each function of a jitdump */
    bool lists_build_ids, puts_build_ids_in_mappings;
    const char *known_build_ids; /* "ID PATH,ID PATH...", or NULL */

    /* Optional: called after each write, by one thread at a time. */
    struct error *(*after_write)(void *context, struct writer *writer);
    void *context;
};

struct rewrite_totals {
    uint64_t samples;
    uint64_t stack_ends[STACK_END_COUNT]; /* of the converted ones */
    uint64_t overlong_stacks;
};

/* `writer` is new, and has the recording's byte order. It is finished on success. */
struct error *rewrite_recording(struct session *session, const struct rewrite_options *options,
                                struct writer *writer, struct rewrite_totals *totals);

/* Says how many converted stacks are incomplete, since the output can no longer tell. */
void rewrite_explain_cut_stacks(const struct rewrite_totals *totals);
