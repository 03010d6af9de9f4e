/*
 * Bytes to text, for any instruction set on any host, through LLVM's C interface. The library is
 * loaded when a disassembler is made, so commands that need none neither wait for it nor need it.
 */
#pragma once

#include "arch/instruction.h"
#include "base/error.h"

struct disassembler_options {
    unsigned jobs;     /* how many workers will decode */
    bool intel_syntax; /* for x86 */
};

enum { DISASSEMBLY_TEXT_SIZE = 160 };

struct disassembly {
    /* The mnemonic, a space and the operands. A direct branch ends with its target, as "0x4006c0".
     */
    char text[DISASSEMBLY_TEXT_SIZE];
    uint8_t target_at; /* where in `text` that target starts, or 0 */
    bool is_valid;     /* if not, `text` spells the bytes that were skipped */
    /* Its size is known on x86 too, and is 0 only without any bytes. IT blocks are heeded. */
    struct instruction instruction;
};

struct disassembler;

/* Takes about 20 ms. Without LLVM it fails, naming the package to install. */
struct error *disassembler_new(const struct disassembler_options *options,
                               struct disassembler **made);
void disassembler_free(struct disassembler *disassembler);
DEFINE_CLEANUP(disassembler)

/*
 * Decodes the instruction that starts `code`, which is at `address`. Workers with different
 * numbers may call this at once. T32 gets the conditions of an IT block if decoded in program
 * order.
 */
void disassembler_decode(struct disassembler *disassembler, unsigned worker_number,
                         enum instruction_set isa, struct span code, uint64_t address,
                         struct disassembly *result);
