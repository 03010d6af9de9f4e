/*
 * An annotated function as data, for any front end to draw: its instructions with their weights,
 * where each branch goes, and the source lines that they came from.
 *
 *     code_counter_sink -> code_counter_merge -> code_function_at -> listing_new
 */
#pragma once

#include "disasm/function_code.h"
#include "dwarf/source_text.h"
#include "view/annotate/functions.h"
#include "view/branch_sites.h"

enum listing_kind {
    LISTING_PLAIN,
    LISTING_JUMP, /* within the function, or into the middle of another */
    LISTING_CALL,
    LISTING_TAIL_CALL,
    LISTING_RETURN,
    LISTING_INDIRECT_JUMP,
    LISTING_INDIRECT_CALL,
    LISTING_SYSCALL,
    LISTING_DATA,
};

/* "jump", "tail_call" and so on; NULL for LISTING_PLAIN. */
const char *listing_kind_name(enum listing_kind kind);

/* Where a direct branch goes. */
struct listing_target {
    bool has_address; /* false in a module, for a symbol outside it */
    uint64_t address;
    const char *symbol; /* NULL if unknown */
    uint64_t symbol_offset;
    uint32_t index;                /* of the instruction that a jump's arrow ends at, or NO_INDEX */
    struct code_function function; /* to follow the branch; its object is NULL if there is none */
};

/* From branch stacks or a trace. */
struct listing_flow {
    uint64_t executions;
    uint64_t taken; /* how many of the executions branched */
    struct branch_tally
        leaving; /* every record of this branch; its cycles are the run's before it */
    double instructions_per_cycle; /* of the runs that end here; 0 if unknown */
    branch_target_list targets;    /* of an indirect jump or call */
};

struct listing_instruction {
    uint64_t address;
    struct span bytes;
    enum instruction_set isa;
    const char *text;    /* without a direct branch's target */
    const char *comment; /* what a PC-relative operand refers to, or NULL */
    enum listing_kind kind;
    bool is_conditional, is_jump_target, starts_block;
    struct listing_target target;      /* if listing_has_target */
    const struct source_chain *source; /* NULL if unknown */
    uint32_t line;                     /* an index of the listing's lines, or NO_INDEX */
    struct code_weight *weights;       /* by column */
    struct listing_flow flow;
};

static inline bool listing_has_target(const struct listing_instruction *instruction)
{
    return instruction->kind == LISTING_JUMP || instruction->kind == LISTING_CALL ||
           instruction->kind == LISTING_TAIL_CALL;
}

/* Appends the text with its target, as in "bl 0x4011f4 <memcpy>". */
void listing_format_instruction(struct buffer *out, const struct listing_instruction *instruction);

struct listing_line {
    const char *file;
    uint32_t number;
    const char *text;            /* NULL if the source was not found or not asked for */
    struct code_weight *weights; /* of all its instructions, by column */
};

struct listing {
    struct code_function function;
    const char *name;
    const struct code_counts *counts;
    struct code_weight *totals; /* by column */
    VECTOR(struct listing_instruction) instructions;
    VECTOR(struct listing_line) lines; /* in order of first use */
    bool has_executions, has_cycles;
    struct arena arena;
};

/* Only a trace can tell. */
static inline bool listing_never_ran(const struct listing *listing,
                                     const struct listing_instruction *instruction)
{
    return listing->counts->is_exact && !instruction->flow.executions &&
           instruction->kind != LISTING_DATA;
}

struct percent_type {
    bool is_global;      /* of the whole recording rather than of the function */
    bool counts_samples; /* rather than periods */
};

double listing_percent(const struct listing *listing, struct percent_type type,
                       const struct code_weight *weights, size_t column);

/* What listings are made from. Workers with different numbers may use it at once. */
struct listing_context {
    const struct code_counts *counts;
    struct disassembler *disassembler;
    bool wants_lines;
    struct source_texts *source_texts; /* NULL leaves out the lines' text */
};

/* Fails if the function's code is not to be had, saying how to supply it. */
struct error *listing_check(const struct code_function *function);

/* For a function that passed the check. It has at least one instruction. */
struct listing *listing_new(const struct listing_context *context, unsigned worker,
                            const struct code_function *function);
void listing_free(struct listing *listing);
DEFINE_CLEANUP(listing)
