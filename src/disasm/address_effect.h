/*
 * How one instruction helps to form an address. RISC code builds addresses in steps, such as adrp
 * and add, or a literal load and an add to the PC; disasm/function_code.h follows the steps.
 */
#pragma once

#include "arch/instruction.h"

enum address_use {
    ADDRESS_UNUSED,
    ADDRESS_PART,    /* the destination gets a value that means nothing yet */
    ADDRESS_TAKEN,   /* the destination, if there is one, gets an address */
    ADDRESS_ACCESS,  /* memory is read or written there */
    ADDRESS_LITERAL, /* `size` constant bytes are loaded from there, into the destination if any */
    ADDRESS_BRANCH,  /* control goes there */
};

enum { NO_REGISTER = -1, TRACKED_REGISTERS = 32 };

/* The value in question is `addend`, plus the register `base` if there is one. */
struct address_effect {
    uint64_t addend;
    enum address_use use;
    int8_t base, destination;
    uint8_t size;
    bool adds_pc;       /* to a register, as 32-bit Arm's position-independent code does */
    uint32_t clobbered; /* the registers that it may change, by bit */
};

/* `code` is exactly one instruction, and `text` its disassembly. */
struct address_effect address_effect_of(enum instruction_set isa, struct span code,
                                        uint64_t address, const char *text);

/* The registers that a call may change. */
uint32_t call_clobbered_registers(enum instruction_set isa);

/* The address in an adr, adrp or literal load. */
bool a64_pc_relative_operand(struct span code, uint64_t address, uint64_t *operand);
