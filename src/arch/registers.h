/*
 * A processor's registers under their two numberings: the kernel's, which are the bits of a
 * sample's register mask, and DWARF's, which unwind tables use.
 */
#pragma once

#include "arch/machine.h"

enum { REGISTER_NONE = 0xff, DWARF_REGISTER_LIMIT = 33 };

/*
 * The name that perf shows, or NULL. `kernel` is the machine that made the recording: it decides
 * the numbering, also for its 32-bit processes. A register that takes two bits has its name on
 * both.
 */
const char *register_name(struct machine kernel, unsigned number);

/* The mask bits of the register with this name, in either case; 0 if there is none. */
uint64_t register_mask_of_name(struct machine kernel, const char *name);

/* The registers that every kernel of this kind can sample: what `--call-graph dwarf` asks for. */
uint64_t register_default_mask(struct machine kernel);

/* Those that a frame-pointer recording needs to find the caller of a leaf; 0 if none would help. */
uint64_t register_leaf_caller_mask(struct machine kernel);

/* How a process uses its registers. Numbers are DWARF's unless they say otherwise. */
struct register_layout {
    uint8_t word_size; /* of a register saved on the stack */
    uint8_t count;     /* the registers that unwinding needs are numbered below this */
    uint8_t stack_pointer, frame_pointer;
    uint8_t link;        /* REGISTER_NONE where calls push their return address */
    uint8_t link_column; /* what unwind tables call `link`, which may be past `count` */
    uint8_t kernel_pc;   /* the kernel's number for the program counter */
    uint8_t kernel_numbers[DWARF_REGISTER_LIMIT];
};

/* NULL for a processor whose stacks perch cannot unwind. */
const struct register_layout *register_layout_of(struct machine process);
