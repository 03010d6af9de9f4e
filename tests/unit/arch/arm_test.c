/* The encodings and targets are those that GNU objdump shows. */
#include "arch/instruction.h"
#include "support/test.h"

enum { ADDRESS = 0x10000 };

struct example {
    uint32_t word; /* in T32, with the first halfword on top if there are two */
    enum instruction_kind kind;
    bool is_conditional;
    uint64_t target;
};

static void check(enum instruction_set isa, const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        bool is_narrow = isa == ISA_T32 && example->word <= UINT16_MAX;
        uint32_t word = isa == ISA_T32 && !is_narrow ? example->word << 16 | example->word >> 16
                                                     : example->word;
        uint8_t bytes[] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), word >> 24};
        struct instruction found = instruction_classify(isa, (struct span){bytes, 4}, ADDRESS);
        if (found.kind != example->kind || found.is_conditional != example->is_conditional ||
            found.target != example->target || found.size != (is_narrow ? 2 : 4))
            fail_msg("%08x is misread", example->word);
        assert_int_equal(
            instruction_classify(isa, (struct span){bytes, found.size - 1U}, ADDRESS).size, 0);
    }
}

static void classifies_a64(void **state)
{
    static const struct example examples[] = {
        {0x17ffffff, INSTRUCTION_JUMP, false, 0xfffc},  /* b */
        {0x94000010, INSTRUCTION_CALL, false, 0x10040}, /* bl */
        {0x54ffffe1, INSTRUCTION_JUMP, true, 0xfffc},   /* b.ne */
        {0xb4000040, INSTRUCTION_JUMP, true, 0x10008},  /* cbz */
        {0x370fffe0, INSTRUCTION_JUMP, true, 0xfffc},   /* tbnz */
        {0xd61f03c0, INSTRUCTION_INDIRECT_JUMP},        /* br x30 */
        {0xd73f0822, INSTRUCTION_INDIRECT_CALL},        /* blraa */
        {0xd65f0bff, INSTRUCTION_RETURN},               /* retaa */
        {0xd69f03e0, INSTRUCTION_EXCEPTION_RETURN},     /* eret */
        {0xd4000001, INSTRUCTION_SYSCALL},              /* svc */
        {0xd4000002, INSTRUCTION_PLAIN},                /* hvc */
        {0xd5033fdf, INSTRUCTION_BARRIER},              /* isb */
        {0xd503205f, INSTRUCTION_WAIT},                 /* wfe */
        {0xd503203f, INSTRUCTION_PLAIN},                /* yield */
    };
    check(ISA_A64, examples, ARRAY_COUNT(examples));
}

static void classifies_a32(void **state)
{
    static const struct example examples[] = {
        {0x1afffffd, INSTRUCTION_JUMP, true, 0xfffc},   /* bne */
        {0xeb000000, INSTRUCTION_CALL, false, 0x10008}, /* bl */
        {0xfb000000, INSTRUCTION_CALL, false, 0x1000a}, /* blx */
        {0x012fff1e, INSTRUCTION_RETURN, true},         /* bxeq lr */
        {0xe8bd8010, INSTRUCTION_RETURN},               /* pop {r4, pc} */
        {0xe49df004, INSTRUCTION_RETURN},               /* ldr pc, [sp], #4 */
        {0x979ff100, INSTRUCTION_INDIRECT_JUMP, true},  /* ldrls pc, [pc, r0, lsl #2] */
        {0xe08ff100, INSTRUCTION_INDIRECT_JUMP},        /* add pc, pc, r0, lsl #2 */
        {0xe12fff33, INSTRUCTION_INDIRECT_CALL},        /* blx r3 */
        {0xe25ef004, INSTRUCTION_EXCEPTION_RETURN},     /* subs pc, lr, #4 */
        {0xe8ddffff, INSTRUCTION_EXCEPTION_RETURN},     /* ldm sp, {r0-pc}^ */
        {0xe320f000, INSTRUCTION_PLAIN},                /* nop, whose Rd field is all ones */
        {0xf5d0f000, INSTRUCTION_PLAIN},                /* pld, likewise */
    };
    check(ISA_A32, examples, ARRAY_COUNT(examples));
}

static void classifies_t32(void **state)
{
    static const struct example examples[] = {
        {0xd1fd, INSTRUCTION_JUMP, true, 0xfffe},       /* bne.n */
        {0xe7fe, INSTRUCTION_JUMP, false, 0x10000},     /* b.n */
        {0xb3f8, INSTRUCTION_JUMP, true, 0x10082},      /* cbz */
        {0xf47faffd, INSTRUCTION_JUMP, true, 0xfffe},   /* bne.w */
        {0xf7ffbffd, INSTRUCTION_JUMP, false, 0xfffe},  /* b.w */
        {0xf001f800, INSTRUCTION_CALL, false, 0x11004}, /* bl */
        {0xf7ffeffc, INSTRUCTION_CALL, false, 0xfffc},  /* blx */
        {0xbd10, INSTRUCTION_RETURN},                   /* pop {r4, pc} */
        {0xf85dfb04, INSTRUCTION_RETURN},               /* ldr.w pc, [sp], #4 */
        {0xe8dff003, INSTRUCTION_INDIRECT_JUMP},        /* tbb */
        {0x469f, INSTRUCTION_INDIRECT_JUMP},            /* mov pc, r3 */
        {0xf3de8f04, INSTRUCTION_EXCEPTION_RETURN},     /* subs pc, lr, #4 */
        {0xdf00, INSTRUCTION_SYSCALL},                  /* svc */
        {0xde00, INSTRUCTION_PLAIN},                    /* udf */
        {0xf3bf8f6f, INSTRUCTION_BARRIER},              /* isb */
    };
    check(ISA_T32, examples, ARRAY_COUNT(examples));
}

TEST_MAIN(TEST(classifies_a64), TEST(classifies_a32), TEST(classifies_t32))
