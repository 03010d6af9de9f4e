/* DWARF expressions, and the operations of an EXIDX entry. */
#include "fuzz/support/fuzz.h"
#include "unwind/exidx.h"
#include "unwind/frame_state.h"

enum { STACK_START = 0x1000 };

const unsigned fuzz_variant_count = 1;

static void evaluate(struct span input, struct machine machine, uint64_t word_mask)
{
    struct frame_state state = {.layout = register_layout_of(machine),
                                .word_mask = word_mask,
                                .stack = input,
                                .stack_start = STACK_START};
    for (unsigned slot = 0; slot < SLOT_COUNT; slot += 2)
        frame_state_set(&state, slot, STACK_START + slot);
    frame_state_evaluate(input, &state, &(uint64_t){0});
}

void fuzz_one(struct span input, unsigned variant)
{
    evaluate(input, (struct machine){ARCH_X86, ABI_64}, UINT64_MAX);
    evaluate(input, (struct machine){ARCH_X86, ABI_32}, UINT32_MAX);
    exidx_run(input, &(struct rule){0});
}
