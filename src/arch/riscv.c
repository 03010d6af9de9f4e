/* RISC-V's branches. Calls and returns are told apart by the link registers, as the ISA hints. */
#include "arch/instruction.h"

#include "base/number.h"

enum { ZERO = 0, RETURN_ADDRESS = 1, ALTERNATE_LINK = 5 };
enum { OPCODE_BRANCH = 0x63, OPCODE_JALR = 0x67, OPCODE_JAL = 0x6f };
enum { ECALL = 0x00000073, SRET = 0x10200073, MRET = 0x30200073 };

static bool is_link(uint64_t number)
{
    return number == RETURN_ADDRESS || number == ALTERNATE_LINK;
}

static enum instruction_kind register_jump_kind(uint64_t destination, uint64_t source)
{
    if (is_link(destination))
        return INSTRUCTION_INDIRECT_CALL;
    return destination == ZERO && is_link(source) ? INSTRUCTION_RETURN : INSTRUCTION_INDIRECT_JUMP;
}

/* The target is left relative to the instruction. */
static struct instruction direct(enum instruction_kind kind, uint64_t distance, unsigned width,
                                 bool is_conditional)
{
    return (struct instruction){(uint64_t)bits_sign_extend(distance, width), kind,
                                .is_conditional = is_conditional};
}

static struct instruction classify_full(uint32_t word)
{
    uint64_t destination = bits_extract(word, 7, 5);
    switch (word & 0x7f) {
    case OPCODE_BRANCH:
        return direct(INSTRUCTION_JUMP,
                      bits_move(word, 31, 1, 12) | bits_move(word, 7, 1, 11) |
                          bits_move(word, 25, 6, 5) | bits_move(word, 8, 4, 1),
                      13, true);
    case OPCODE_JAL:
        return direct(is_link(destination) ? INSTRUCTION_CALL : INSTRUCTION_JUMP,
                      bits_move(word, 31, 1, 20) | bits_move(word, 12, 8, 12) |
                          bits_move(word, 20, 1, 11) | bits_move(word, 21, 10, 1),
                      21, false);
    case OPCODE_JALR:
        return (struct instruction){.kind =
                                        register_jump_kind(destination, bits_extract(word, 15, 5))};
    default:
        return (struct instruction){.kind = word == ECALL ? INSTRUCTION_SYSCALL
                                            : word == SRET || word == MRET
                                                ? INSTRUCTION_EXCEPTION_RETURN
                                                : INSTRUCTION_PLAIN};
    }
}

static struct instruction classify_compressed(uint16_t half, bool is_64_bit)
{
    enum { C_JAL = 0x2001, C_J = 0xa001, C_BEQZ = 0xc001, C_BNEZ = 0xe001, C_JR = 0x8002 };
    unsigned operation = half & 0xe003;
    if (operation == C_J || (operation == C_JAL && !is_64_bit))
        return direct(operation == C_J ? INSTRUCTION_JUMP : INSTRUCTION_CALL,
                      bits_move(half, 12, 1, 11) | bits_move(half, 11, 1, 4) |
                          bits_move(half, 9, 2, 8) | bits_move(half, 8, 1, 10) |
                          bits_move(half, 7, 1, 6) | bits_move(half, 6, 1, 7) |
                          bits_move(half, 3, 3, 1) | bits_move(half, 2, 1, 5),
                      12, false);
    if (operation == C_BEQZ || operation == C_BNEZ)
        return direct(INSTRUCTION_JUMP,
                      bits_move(half, 12, 1, 8) | bits_move(half, 10, 2, 3) |
                          bits_move(half, 5, 2, 6) | bits_move(half, 3, 2, 1) |
                          bits_move(half, 2, 1, 5),
                      9, true);
    uint64_t source = bits_extract(half, 7, 5);
    if (operation == C_JR && source != ZERO && bits_extract(half, 2, 5) == ZERO)
        return (struct instruction){.kind = register_jump_kind(bits_extract(half, 12, 1), source)};
    return (struct instruction){0};
}

struct instruction riscv_classify(struct span code, uint64_t address, bool is_64_bit)
{
    uint8_t size = code.size && (code.data[0] & 3) == 3 ? 4 : 2;
    if (code.size < size)
        return (struct instruction){0};
    struct instruction instruction =
        size == 4 ? classify_full(load_u32(code.data, HOST_IS_BIG_ENDIAN))
                  : classify_compressed(load_u16(code.data, HOST_IS_BIG_ENDIAN), is_64_bit);
    instruction.size = size;
    if (instruction_is_direct_branch(&instruction))
        instruction.target = bits_extract(address + instruction.target, 0, is_64_bit ? 64 : 32);
    return instruction;
}
