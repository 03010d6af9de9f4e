#include "disasm/address_effect.h"
#include "disasm/disassembler.h"
#include "support/test.h"

static struct disassembler *open_disassembler(void)
{
    struct disassembler *disassembler = NULL;
    error_free(disassembler_new(&(struct disassembler_options){.jobs = 1}, &disassembler));
    return disassembler;
}

static const char *decode(struct disassembler *disassembler, enum instruction_set isa,
                          const char *bytes, uint64_t address, struct disassembly *result)
{
    struct span code = {(const uint8_t *)bytes, strlen(bytes)};
    disassembler_decode(disassembler, 0, isa, code, address, result);
    return result->text;
}

static void an_it_block_ends_where_decoding_jumps(void **state)
{
    CLEANUP(disassembler_freep) struct disassembler *disassembler = open_disassembler();
    if (!disassembler)
        skip();
    struct disassembly result;
    assert_string_equal(decode(disassembler, ISA_T32, "\x04\xbf", 0x100, &result), "itt eq");
    assert_string_equal(decode(disassembler, ISA_T32, "\x70\x47", 0x102, &result), "bxeq lr");
    assert_true(result.instruction.is_conditional);
    assert_string_equal(decode(disassembler, ISA_T32, "\x70\x47", 0x200, &result), "bx lr");
    assert_false(result.instruction.is_conditional);
}

static void branches_show_their_target(void **state)
{
    CLEANUP(disassembler_freep) struct disassembler *disassembler = open_disassembler();
    if (!disassembler)
        skip();
    struct disassembly result;
    assert_string_equal(decode(disassembler, ISA_X86_64, "\x75\xfe", 0x100, &result), "jne 0x100");
    assert_string_equal(decode(disassembler, ISA_POWERPC, "\xfd\xff\xff\x4b", 0x100, &result),
                        "bl 0xfc");
    assert_string_equal(decode(disassembler, ISA_S390, "\xc0\xe5\xff\xff\xff\xfe", 0x100, &result),
                        "brasl %r14, 0xfc");
}

static void any_bytes_decode_within_their_bounds(void **state)
{
    CLEANUP(disassembler_freep) struct disassembler *disassembler = open_disassembler();
    if (!disassembler)
        skip();
    uint64_t seed = 1;
    for (unsigned round = 0; round < 100000; round++) {
        uint64_t words[] = {test_random(&seed), test_random(&seed)};
        size_t size = 1 + test_random(&seed) % sizeof words;
        AUTO_FREE uint8_t *bytes = memory_copy(words, size);
        enum instruction_set isa = round % ISA_COUNT;
        struct disassembly result;
        disassembler_decode(disassembler, 0, isa, (struct span){bytes, size}, words[0], &result);
        assert_in_range(result.instruction.size, 1, size);
        if (result.is_valid)
            address_effect_of(isa, (struct span){bytes, result.instruction.size}, 0, result.text);
    }
}

TEST_MAIN(TEST(an_it_block_ends_where_decoding_jumps), TEST(branches_show_their_target),
          TEST(any_bytes_decode_within_their_bounds))
