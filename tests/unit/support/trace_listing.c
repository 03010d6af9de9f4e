/* Decodes what the trace assembler made, and spells out the samples. */
#include <inttypes.h>

#include "base/text.h"
#include "support/test.h"
#include "support/trace_assembler.h"

struct listing {
    struct buffer text;
    uint64_t time;
    int32_t tid;
};

static struct task_span find_task(void *context, struct thread_id thread,
                                  struct thread_id otherwise, uint32_t cpu, struct moment when)
{
    int32_t tid = thread.tid == -1 ? 0 : thread.tid;
    return (struct task_span){{tid, tid}, .until = LAST_MOMENT};
}

static uint64_t find_vectors(void *context)
{
    return ((const struct assembler *)context)->vectors;
}

static struct code_place find_code(void *context, const struct trace_context *viewer,
                                   uint64_t address)
{
    struct assembler *assembler = context;
    uint64_t offset = address - CODE_START;
    if (offset >= CODE_SIZE)
        return (struct code_place){0};
    return (struct code_place){assembler, offset, {assembler->code + offset, CODE_SIZE - offset}};
}

static void list_stacks(struct buffer *text, const struct sample *sample)
{
    for (size_t at = 0, shown = 0; at < sample->callchain.count; at++)
        if (sample->callchain.items[at] < PERF_CONTEXT_MAX)
            buffer_format(text, "%c%" PRIx64, shown++ ? ',' : '{', sample->callchain.items[at]);
    buffer_text(text, sample->callchain.count ? "}" : "");
    for (size_t at = 0; at < sample->branch_count; at++) {
        buffer_format(text, "%c%" PRIx64 ">%" PRIx64, at ? ',' : '[', sample->branches[at].from,
                      sample->branches[at].to);
        unsigned cycles = branch_entry_info(&sample->branches[at]).cycles;
        if (cycles)
            buffer_format(text, "/%u", cycles);
    }
    buffer_text(text, sample->branch_count ? "] " : " ");
}

static void list_sample(void *context, unsigned worker, struct sample *sample)
{
    static const char *const kinds[BRANCH_KIND_COUNT] = {
        "",       "jmp", "jcc", "ijmp", "call",  "icall", "ret",  "syscall",
        "sysret", "int", "irq", "iret", "start", "end",   "abort"};
    struct listing *listing = context;
    if (sample->origin.time != listing->time)
        buffer_format(&listing->text, "@%" PRIu64 " ", listing->time = sample->origin.time);
    if (sample->origin.tid != listing->tid)
        buffer_format(&listing->text, "#%d ", listing->tid = sample->origin.tid);
    enum branch_kind kind = sample->branch_kind;
    if (sample->event->attr.config == PERF_COUNT_HW_INSTRUCTIONS) {
        buffer_hex(&listing->text, sample->ip, 0);
    } else {
        buffer_text(&listing->text, kinds[kind]);
        if (kind != BRANCH_TRACE_START && kind != BRANCH_TRACE_END)
            buffer_format(&listing->text, ">%" PRIx64, sample->addr);
    }
    list_stacks(&listing->text, sample);
}

static void list_all(struct decoding *decoding, const struct sample_recipe *recipe)
{
    static const char *const problems[PROBLEM_COUNT] = {
        "", "no-code", "differs", "damage", "overflow", "truncated", "no-sync", "untold"};
    struct listing *listing = recipe->context;
    CLEANUP(stitcher_freep)
    struct stitcher *stitcher =
        stitcher_new(recipe->table, &recipe->itrace, recipe->itrace.callchain_size);
    AUTO_FREE struct sampler *sampler = NEW(struct sampler);
    sampler->recipe = recipe;
    while (decoding_advance(decoding)) {
        for (struct placed_segment placed; decoding_next(decoding, &placed);) {
            struct stitch stitch = stitcher_add(stitcher, &placed);
            sampler_take(sampler, &stitch);
            if (stitch.has_new_problem)
                buffer_format(&listing->text, "!%s ", problems[placed.segment->problem]);
        }
        stitcher_reuse_stacks(stitcher);
    }
}

char *assembler_decode(const struct assembler *assembler)
{
    CLEANUP(trace_input_release) struct trace_input input = {0};
    CLEANUP(buffer_release) struct buffer frames = {0};
    struct trace_fragment fragment = {{(uint8_t *)assembler->trace.data, assembler->trace.size},
                                      vector_push(&input.units, assembler->unit),
                                      .thread = {-1, -1}};
    if (assembler->uses_frames) {
        frames_pack(fragment.bytes, assembler->unit.trace_id, fragment.bytes.size, &frames);
        fragment.bytes = (struct span){(uint8_t *)frames.data, frames.size};
        fragment.raw_unit = NULL;
    }
    vector_push(&input.fragments, fragment);
    struct trace_world world = {(void *)assembler, find_task, find_code, find_vectors};
    bool is_timed = trace_unit_has_timestamps(&assembler->unit);
    CLEANUP(decoding_freep)
    struct decoding *decoding = decoding_new(&(struct decoding_options){
        &input, &world, is_timed ? TIMESTAMPS_TRUSTED : TIMESTAMPS_IGNORED, assembler->jobs,
        assembler->slice_size});

    struct listing listing = {0};
    struct sample_recipe recipe = {decoding_blocks(decoding), .has_times = true,
                                   .context = &listing, .deliver = list_sample};
    assert_ok(itrace_parse(assembler->itrace, &recipe.itrace));
    uint64_t id = 1, stacks = (recipe.itrace.callchain_size ? PERF_SAMPLE_CALLCHAIN : 0) |
                              (recipe.itrace.branch_stack_size ? PERF_SAMPLE_BRANCH_STACK : 0);
    struct event instructions = {{.config = PERF_COUNT_HW_INSTRUCTIONS, .sample_type = stacks},
                                 .ids = {&id, 1}};
    struct event branches = {{.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS}, .ids = {&id, 1}};
    recipe.instruction_event = recipe.itrace.period ? &instructions : NULL;
    recipe.branch_event = recipe.itrace.branch_kinds ? &branches : NULL;
    list_all(decoding, &recipe);
    listing.text.size -= listing.text.size > 0;
    buffer_string(&listing.text);
    return listing.text.data;
}
