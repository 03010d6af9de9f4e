/*
 * 32-bit Arm's exception index. Its entries describe a function's body, not its prologue or
 * epilogues, and linkers merge equal neighbours, so one entry may cover several functions.
 */
#pragma once

#include "object/elf_file.h"
#include "unwind/rule.h"

struct exidx_entry {
    uint64_t start, end;
    uint64_t word_address; /* of its second word, which holds or points to its operations */
};

bool exidx_find(const struct elf_file *file, uint64_t address, struct exidx_entry *entry);

/* False if the entry says "cannot unwind", or is damaged. */
bool exidx_rule(const struct elf_file *file, const struct exidx_entry *entry, struct rule *rule);

/* The same for a list of unwind operations. */
bool exidx_run(struct span operations, struct rule *rule);
