#include "arch/instruction.h"
#include "support/test.h"

enum { AT = 0x1000 };

#define BYTES(text) \
    { \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

static const struct example {
    enum instruction_set isa;
    enum instruction_kind kind;
    struct span code;
    uint64_t target;
    bool is_conditional;
} examples[] = {
    {ISA_X86_64, INSTRUCTION_JUMP, BYTES("\x75\xfe"), AT, true},
    {ISA_X86_64, INSTRUCTION_JUMP, BYTES("\x0f\x84\x10\x00\x00\x00"), AT + 0x16, true},
    {ISA_X86_64, INSTRUCTION_CALL, BYTES("\x67\xe8\xfa\xff\xff\xff"), AT},
    {ISA_X86_64, INSTRUCTION_INDIRECT_CALL, BYTES("\x41\xff\x54\x24\x08")},
    {ISA_X86_64, INSTRUCTION_INDIRECT_CALL, BYTES("\xff\x15\x00\x01\x00\x00")},
    {ISA_X86_64, INSTRUCTION_INDIRECT_JUMP, BYTES("\x3e\xff\x24\xc5\x00\x10\x40\x00")},
    {ISA_X86_64, INSTRUCTION_RETURN, BYTES("\xc2\x08\x00")},
    {ISA_X86_64, INSTRUCTION_SYSCALL_RETURN, BYTES("\x48\x0f\x07")},
    {ISA_X86_64, INSTRUCTION_EXCEPTION_RETURN, BYTES("\x48\xcf")},
    {ISA_X86_32, INSTRUCTION_JUMP, BYTES("\xe9\xfb\xdf\xff\xff"), 0xfffff000},
    {ISA_X86_32, INSTRUCTION_INDIRECT_CALL, BYTES("\x65\xff\x15\x10\x00\x00\x00")},
    {ISA_RISCV64, INSTRUCTION_CALL, BYTES("\xef\x00\x00\x01"), AT + 16},
    {ISA_RISCV64, INSTRUCTION_RETURN, BYTES("\x82\x80")},
    {ISA_RISCV64, INSTRUCTION_INDIRECT_JUMP, BYTES("\x67\x03\x0e\x00")}, /* a PLT's jalr t1, t3 */
    {ISA_RISCV64, INSTRUCTION_PLAIN, BYTES("\x05\x25")},                 /* c.addiw */
    {ISA_RISCV32, INSTRUCTION_CALL, BYTES("\x11\x20"), AT + 4},
    {ISA_S390, INSTRUCTION_CALL, BYTES("\xc0\xe5\xff\xff\xff\xfe"), AT - 4},
    {ISA_S390, INSTRUCTION_INDIRECT_CALL, BYTES("\x0d\xe1")},
    {ISA_S390, INSTRUCTION_JUMP, BYTES("\xa7\x74\x00\x08"), AT + 16, true},
    {ISA_S390, INSTRUCTION_RETURN, BYTES("\x07\xfe")},
    {ISA_S390, INSTRUCTION_PLAIN, BYTES("\x07\x07")},
    {ISA_POWERPC, INSTRUCTION_CALL, BYTES("\xfd\xff\xff\x4b"), AT - 4},
    {ISA_POWERPC, INSTRUCTION_INDIRECT_CALL, BYTES("\x21\x04\x80\x4e")},
    {ISA_POWERPC_BIG_ENDIAN, INSTRUCTION_RETURN, BYTES("\x4e\x80\x00\x20")},
    {ISA_POWERPC_BIG_ENDIAN, INSTRUCTION_JUMP, BYTES("\x41\x82\x00\x10"), AT + 16, true},
};

static void examples_are_classified(void **state)
{
    for (const struct example *it = examples; it < examples + ARRAY_COUNT(examples); it++) {
        struct instruction found = instruction_classify(it->isa, it->code, AT);
        assert_int_equal(found.kind, it->kind);
        assert_int_equal(found.size, it->code.size);
        assert_int_equal(found.target, it->target);
        assert_int_equal(found.is_conditional, it->is_conditional);
    }
}

static void a_cut_instruction_is_nothing(void **state)
{
    for (const struct example *it = examples; it < examples + ARRAY_COUNT(examples); it++) {
        for (size_t size = 0; size < it->code.size; size++) {
            struct instruction found =
                instruction_classify(it->isa, (struct span){it->code.data, size}, AT);
            assert_int_equal(found.kind, INSTRUCTION_PLAIN);
            assert_int_equal(found.size, 0);
        }
    }
}

TEST_MAIN(TEST(examples_are_classified), TEST(a_cut_instruction_is_nothing))
