#include "view/quality.h"

#include "base/number.h"
#include "pipeline/trace_source.h"
#include "profile/names.h"

static const struct quality_problem stack_problems[STACK_END_COUNT] = {
    [STACK_END_COPY_TOO_SMALL] = {"copy_too_small",
                                  "the stack copy is too small; record with --call-graph "
                                  "dwarf,65528, and --unwind to keep the file small"},
    [STACK_END_NOT_COPIED] = {"not_copied",
                              "the rest is on another stack, or beyond a page that was "
                              "not in memory; frame pointers (-g) get past both"},
    [STACK_END_NO_UNWIND_DATA] = {"no_unwind_data",
                                  "a function has no unwind data; build it with "
                                  "-fasynchronous-unwind-tables, or install its debug package"},
    [STACK_END_NO_BINARY] = {"no_binary", "a binary with the unwind data was not found; give its "
                                          "place with --symfs or --buildid-dir"},
    [STACK_END_NO_FRAME_POINTER] = {"no_frame_pointers",
                                    "code has no frame pointers; build it with "
                                    "-fno-omit-frame-pointer, or record with --call-graph dwarf"},
    [STACK_END_TOO_DEEP] = {"too_deep", "the stack is deeper than the limit; raise --max-stack or "
                                        "the sysctl kernel.perf_event_max_stack"},
    [STACK_END_STILL_DEFERRED] = {"still_deferred",
                                  "their deferred user frames came too late or never; record "
                                  "without `defer`"},
};

const char *quality_stack_end_code(enum stack_end end)
{
    return stack_problems[end].code ?: end == STACK_END_COMPLETE ? "complete" : "unchecked";
}

static struct quality_problem problem_of(const struct session *session, struct object *object)
{
    static const char *const codes[] = {
        [OBJECT_NOT_FOUND] = "not_found",
        [OBJECT_BUILD_ID_DIFFERS] = "build_id_differs",
        [OBJECT_FROM_ANOTHER_MACHINE] = "from_another_machine",
        [OBJECT_UNREADABLE] = "unreadable",
        [OBJECT_STRIPPED] = "stripped",
        [OBJECT_NO_JIT_MAP] = "no_jit_map",
    };
    if (!object && session_is_snapshot(session))
        return (struct quality_problem){"memory_dump",
                                        "a snapshot's memory dumps have no symbols; look the "
                                        "addresses up in the program's ELF file"};
    if (!object)
        return (struct quality_problem){
            "unmapped", "they lie outside every mapping, as after a stack walk through code "
                        "without frame pointers; record with --call-graph dwarf"};
    enum object_problem problem = object_problem(object);
    if (problem == OBJECT_USABLE)
        return (struct quality_problem){"no_symbol", "no symbol covers them"};
    return (struct quality_problem){problem < ARRAY_COUNT(codes) ? codes[problem] : "unusable",
                                    object_problem_text(object)};
}

static int compare_cuts(const void *first, const void *second)
{
    const struct cut_stacks *a = first, *b = second;
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : strcmp(a->problem.code, b->problem.code);
}

static int compare_binaries(const void *first, const void *second)
{
    const struct binary_quality *a = first, *b = second;
    if (a->unnamed_frames != b->unnamed_frames)
        return COMPARE(b->unnamed_frames, a->unnamed_frames);
    return a->frames != b->frames ? COMPARE(b->frames, a->frames)
                                  : object_compare(a->object, b->object);
}

static void assess_stacks(struct quality *quality, const struct quality_counts *counts)
{
    quality->complete_stacks = counts->stack_ends[STACK_END_COMPLETE];
    quality->unchecked_stacks = counts->stack_ends[STACK_END_UNCHECKED];
    for (size_t end = 0; end < STACK_END_COUNT; end++) {
        quality->stacks += counts->stack_ends[end];
        if (counts->stack_ends[end] && stack_problems[end].code)
            vector_push(&quality->cuts,
                        (struct cut_stacks){stack_problems[end], counts->stack_ends[end]});
    }
    vector_sort(&quality->cuts, compare_cuts);
}

static void assess_names(struct quality *quality, const struct quality_counts *counts,
                         const struct session *session)
{
    AUTO_VECTOR VECTOR(struct binary_quality) by_object = {0};
    for (location_id id = 1; id < counts->frames.count; id++) {
        uint64_t frames = counts->frames.items[id];
        if (!frames)
            continue;
        struct location *location = location_table_get(session->locations, id);
        struct object *object = location->key.object;
        struct binary_quality *binary =
            vector_at_grown(&by_object, object ? object_index(object) + 1 : 0);
        binary->object = object;
        binary->frames += frames;
        if (!object || !location_symbol(location))
            binary->unnamed_frames += frames;
    }
    VECTOR_FOR_EACH (binary, &by_object) {
        if (!binary->frames)
            continue;
        binary->name = binary->object ? object_name(binary->object) : "[unknown]";
        if (binary->unnamed_frames)
            binary->problem = problem_of(session, binary->object);
        quality->frames += binary->frames;
        quality->unnamed_frames += binary->unnamed_frames;
        vector_push(&quality->binaries, *binary);
    }
    vector_sort(&quality->binaries, compare_binaries);
}

struct quality quality_assess(const struct session *session, struct quality_tally *tally)
{
    const struct quality_counts *counts = quality_tally_merge(tally);
    /* Where the kernel tells of a loss in both ways, it is the same loss. */
    struct quality quality = {
        .samples = counts->samples,
        .lost_samples = MAX(session->totals.lost_samples, session->totals.lost_records),
        .had_full_buffer = session->totals.lost_records,
    };
    assess_stacks(&quality, counts);
    assess_names(&quality, counts, session);
    return quality;
}

const char *quality_loss_advice(const struct quality *quality)
{
    if (!quality->lost_samples)
        return NULL;
    return quality->had_full_buffer ? "the recorder fell behind; record with a larger buffer (-m) "
                                      "or a lower frequency (-F)"
                                    : "the kernel dropped them and reported no full buffer, as "
                                      "when timer interrupts come "
                                      "late; record with a lower frequency (-F)";
}

void quality_release(struct quality *quality)
{
    vector_release(&quality->cuts);
    vector_release(&quality->binaries);
}
