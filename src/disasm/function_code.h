/*
 * One function, decoded whole: that is what tells literal pools and jump tables from instructions,
 * and what a pair such as adrp and add refers to.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "disasm/address_effect.h"
#include "disasm/disassembler.h"
#include "object/object.h"

#define NO_INDEX UINT32_MAX

/* An instruction, or up to a word of data. */
struct code_item {
    uint64_t address;
    struct span bytes;
    const char *text;
    uint8_t target_at; /* as in struct disassembly */
    bool is_data;
    enum instruction_set isa;
    struct instruction instruction;
    uint32_t target_index; /* of the item that a direct branch goes to, or NO_INDEX */

    struct address_effect effect;
    bool has_reference, has_literal;
    uint64_t reference; /* the address that `effect` works out to */
    uint64_t literal;   /* the value that it loads, if that is of up to 8 bytes */

    /* In a module's unrelocated code: the symbol that it will refer to, or NULL. */
    const char *relocation;
};

struct function_code {
    struct object *object;
    uint64_t start, address; /* the offset and the address of its first byte */
    VECTOR(struct code_item) items;
    bool adds_pc_to_literals; /* so that its literals may be distances that look like addresses */
};

/* Decodes the offsets from `start` up to `end`, or as many as there are. Texts go to the arena. */
void function_code_decode(struct function_code *code, struct object *object, uint64_t start,
                          uint64_t end, struct disassembler *disassembler, unsigned worker,
                          struct arena *arena);
void function_code_release(struct function_code *code);

/* The item that holds an address, or NO_INDEX. */
uint32_t function_code_find(const struct function_code *code, uint64_t address);

/* The offset of an address, which may be outside the function. */
static inline uint64_t function_code_offset(const struct function_code *code, uint64_t address)
{
    uint64_t offset = address - code->address + code->start, exact;
    return object_address_to_offset(code->object, address, &exact) ? exact : offset;
}
