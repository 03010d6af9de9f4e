/*
 * The traced code as basic blocks, each decoded once for all workers and linked to its successors,
 * so that following a traced branch costs one load.
 *
 * A block's id is even. A step is one execution of a block: its id, plus 1 if the branch at its end
 * was taken. A code address has its lowest bit set in T32 code.
 */
#pragma once

#include <stdatomic.h>

#include "arch/instruction.h"
#include "base/hash_map.h"
#include "hwtrace/world.h"
#include "sample/branch.h"

typedef uint32_t block_id;
typedef uint32_t step_id;

enum {
    NO_BLOCK = 0,
    BLOCK_TOLD_BY_TRACE = 2, /* the successor of an indirect branch */
    FIRST_BLOCK = 4,
    THUMB_BIT = 1,
};

static inline uint64_t without_thumb_bit(uint64_t code_address)
{
    return code_address & ~(uint64_t)THUMB_BIT;
}

struct code_block {
    uint64_t address;    /* a code address */
    const uint8_t *code; /* NULL if it is missing; then there are no instructions */
    union {
        uint64_t target; /* the code address that a direct branch goes to; 0 if unrelocated */
        void *owner;     /* of missing code */
    };
    uint16_t size, instructions;
    uint8_t last_size;
    uint8_t isa;
    uint8_t branch;    /* the enum branch_kind of its last instruction */
    bool has_waypoint; /* the trace reports its last instruction; else it was cut short */
};

/* A successor in the low half, NO_BLOCK unless it is always the same; instructions in the high. */
typedef _Atomic uint64_t block_link;

struct block_table {
    struct code_block *blocks; /* by id / 2; they never move or change */
    block_link *links;         /* by step */
    struct block_index *index;
};

/* Blocks beyond `capacity` count as missing code. */
struct block_table *block_table_new(size_t capacity);
void block_table_free(struct block_table *table);
bool block_table_is_full(const struct block_table *table);

static inline const struct code_block *block_of(const struct block_table *table, step_id step)
{
    return &table->blocks[step / 2];
}

static inline uint64_t block_start(const struct code_block *block)
{
    return without_thumb_bit(block->address);
}

static inline uint64_t block_last(const struct code_block *block)
{
    return block_start(block) + block->size - block->last_size;
}

/* The size of the instruction `offset` bytes into the block. */
static inline unsigned block_instruction_size(const struct code_block *block, size_t offset)
{
    return block->isa == ISA_T32 ? t32_size(load_u16(block->code + offset, HOST_IS_BIG_ENDIAN)) : 4;
}

/* How many bytes into the block its instruction number `index` is. */
size_t block_instruction_offset(const struct code_block *block, unsigned index);

static inline bool branch_is_direct(enum branch_kind kind)
{
    return kind == BRANCH_JUMP || kind == BRANCH_CONDITIONAL_JUMP || kind == BRANCH_CALL;
}

static inline uint64_t hash_code_address(uint64_t address)
{
    return address * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

DEFINE_HASH_MAP(block_address_map, uint64_t, block_id, hash_code_address, EQUAL_SCALARS)

/* The blocks that one worker has looked up in one address space. */
struct code_view {
    struct block_table *table;
    const struct trace_world *world;
    struct trace_context viewer;
    struct block_address_map blocks;
};

/* The block at a code address. It is there even if the code is not. */
block_id code_view_find(struct code_view *view, uint64_t address);

/* The same, cut to `size` bytes, of which the last instruction is not a waypoint unless it ends
 * there. */
block_id code_view_find_part(struct code_view *view, uint64_t address, uint64_t size);

/* Remembers what follows the step, if that is the same for everyone who can see its block. */
void code_view_link(struct code_view *view, step_id step);

/* Whether the bytes just before a code address read as a system call. */
bool code_view_follows_syscall(struct code_view *view, uint64_t address);
