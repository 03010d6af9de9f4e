#include "hwtrace/synth/samples.h"

#include "base/number.h"
#include "hwtrace/synth/branch_stack.h"

enum { COST_OF_SAMPLE = 16 };

struct sample sample_in_context(const struct trace_context *context, uint64_t time)
{
    static const struct sample_details no_details;
    return (struct sample){
        .origin = {context->task.pid, context->task.tid, time, .cpu = context->cpu},
        .count = 1,
        .misc = context->cpu_mode,
        .cpu_mode = context->cpu_mode,
        .details = &no_details,
        .task = &context->task,
    };
}

void sample_set_event(struct sample *sample, const struct event *event)
{
    sample->event = event;
    sample->origin.id = sample->origin.stream_id = *event->ids.items;
}

/* `step` is the number, in its segment, of the step that the sample's instruction belongs to. */
static void emit(struct sampler *sampler, const struct stitch *stitch, size_t step,
                 const struct event *event)
{
    const struct sample_recipe *recipe = sampler->recipe;
    struct sample *sample = &sampler->sample;
    if (UNLIKELY(sampler->skip)) {
        sampler->skip--;
        return;
    }
    sample_set_event(sample, event);
    sample->call_depth = stitch->stack ? call_stack_depth(stitch->stack) : 0;
    sample->callchain = (struct words){sampler->chain};
    sample->branches = sampler->branches;
    sample->branch_count = 0;
    if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
        sample->callchain.count = call_stack_chain(stitch->stack, sample->ip, sample->cpu_mode,
                                                   recipe->itrace.callchain_size, sampler->chain);
    if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
        sample->branch_count =
            branch_stack_collect(recipe->table, stitch->chunk, stitch->segment,
                                 step + (event == recipe->branch_event && sample->ip),
                                 sampler->branches, recipe->itrace.branch_stack_size);
    recipe->deliver(recipe->context, sampler->worker, sample);
}

static void emit_branch(struct sampler *sampler, const struct stitch *stitch, size_t step,
                        struct step_branch branch)
{
    sampler->sample.branch_kind = branch.kind;
    sampler->sample.addr = branch.target;
    sampler->sample.period = 1;
    emit(sampler, stitch, step, sampler->recipe->branch_event);
}

/* For what no one instruction does. */
static void emit_transfer(struct sampler *sampler, const struct stitch *stitch, uint64_t source,
                          struct step_branch branch)
{
    if (!itrace_wants_branch(&sampler->recipe->itrace, branch.kind))
        return;
    sampler->sample.ip = source;
    emit_branch(sampler, stitch, 0, branch);
}

/* Emits the block's sampled instructions from number `due` on; returns the next one's number. */
static uint64_t emit_instructions(struct sampler *sampler, const struct stitch *stitch,
                                  const step_id *steps, size_t step, uint64_t due)
{
    const struct sample_recipe *recipe = sampler->recipe;
    const struct code_block *block = block_of(recipe->table, steps[step]);
    struct sample *sample = &sampler->sample;
    uint64_t interval = recipe->itrace.period_is_time ? INT64_MAX : recipe->itrace.period;
    for (; due < block->instructions; due += interval) {
        sample_set_instruction(sample, block, block_instruction_offset(block, (unsigned)due));
        struct step_branch branch = {BRANCH_NONE};
        if (due + 1 == block->instructions)
            branch = run_branch(recipe->table, steps, stitch->segment, step);
        sample->branch_kind = branch.kind;
        sample->addr = branch.kind == BRANCH_NONE ? 0 : branch.target;
        sample->period = stitch->period;
        emit(sampler, stitch, step, recipe->instruction_event);
    }
    return due;
}

/* The usual case of rare instruction samples, in which most steps are only added up. */
static void take_run_sparsely(struct sampler *sampler, const struct stitch *stitch,
                              const step_id *steps)
{
    const struct block_table *table = sampler->recipe->table;
    const struct code_block *blocks = table->blocks;
    uint64_t due = stitch->first_sample, passed = 0;
    for (size_t step = 0; due < stitch->segment->instructions; step++) {
        for (uint64_t after; (after = passed + blocks[steps[step] / 2].instructions) <= due; step++)
            passed = after;
        due = passed + emit_instructions(sampler, stitch, steps, step, due - passed);
        passed += block_of(table, steps[step])->instructions;
    }
}

static void take_run(struct sampler *sampler, const struct stitch *stitch, const step_id *steps)
{
    const struct sample_recipe *recipe = sampler->recipe;
    const struct segment *run = stitch->segment;
    uint64_t due = stitch->first_sample;
    for (size_t step = 0; step < run->step_count; step++) {
        const struct code_block *block = block_of(recipe->table, steps[step]);
        if (due < block->instructions)
            due = emit_instructions(sampler, stitch, steps, step, due);
        due -= block->instructions;
        struct step_branch branch = run_branch(recipe->table, steps, run, step);
        if (itrace_wants_branch(&recipe->itrace, branch.kind)) {
            sample_set_instruction(&sampler->sample, block, block->size - block->last_size);
            emit_branch(sampler, stitch, step, branch);
        }
        if (stitch->stack && block->branch > BRANCH_CONDITIONAL_JUMP)
            call_stack_take_step(stitch->stack, block, branch, run->context->cpu_mode);
    }
    if (stitch->stack)
        stitch->stack->stopped_at = run->target;
}

static bool looks_at_every_step(const struct sample_recipe *recipe, const struct stitch *stitch)
{
    return recipe->branch_event || stitch->stack;
}

void sampler_take(struct sampler *sampler, const struct stitch *stitch)
{
    const struct sample_recipe *recipe = sampler->recipe;
    const struct segment *segment = stitch->segment;
    if (!looks_at_every_step(recipe, stitch) && stitch->first_sample >= segment->instructions)
        return;
    sampler->sample =
        sample_in_context(segment->context, recipe->has_times ? segment->time : NO_TIME);
    sampler->skip = stitch->skip;
    const step_id *steps = stitch->chunk->path.steps.items + segment->first_step;
    if (stitch->starts_trace) {
        uint64_t start = block_start(block_of(recipe->table, *steps));
        if (stitch->stack)
            call_stack_resume(stitch->stack, start);
        emit_transfer(sampler, stitch, 0, (struct step_branch){BRANCH_TRACE_START, start});
    }
    if (stitch->ends_trace) {
        emit_transfer(sampler, stitch, segment->source, (struct step_branch){BRANCH_TRACE_END});
    } else if (segment->kind == SEGMENT_EXCEPTION) {
        emit_transfer(sampler, stitch, segment->source,
                      (struct step_branch){segment->branch, segment->target});
        if (stitch->stack)
            call_stack_take_exception(stitch->stack, segment);
    } else if (segment->kind == SEGMENT_RUN) {
        (looks_at_every_step(recipe, stitch) ? take_run : take_run_sparsely)(sampler, stitch,
                                                                             steps);
    }
}

uint64_t sample_recipe_cost(const struct sample_recipe *recipe, const struct stitch *stitch)
{
    const struct itrace *itrace = &recipe->itrace;
    const struct segment *segment = stitch->segment;
    uint64_t samples = recipe->branch_event ? segment->step_count + 1 : 0;
    if (stitch->first_sample < segment->instructions)
        samples += 1 + (itrace->period_is_time ? 0 : segment->instructions / itrace->period);
    uint64_t entries = itrace->callchain_size + itrace->branch_stack_size;
    uint64_t steps = samples || stitch->stack ? segment->step_count : 0;
    return 1 + steps + samples * COST_OF_SAMPLE * (1 + entries / 4);
}
