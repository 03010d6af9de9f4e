#include "unwind/exidx.h"

#include "base/number.h"

enum { ENTRY_SIZE = 8, CANNOT_UNWIND = 1, MOST_WORDS = 256, SP = 13, LR = 14, PC = 15 };

#define IS_COMPACT(word) ((word) >> 31)

static uint64_t relative_address(uint64_t place, uint32_t word)
{
    return (uint32_t)(place + (uint64_t)bits_sign_extend(word, 31));
}

static uint64_t entry_start(const struct elf_file *file, const struct elf_section *index, size_t at)
{
    uint32_t word = load_u32(index->bytes.data + at * ENTRY_SIZE, file->swap);
    return relative_address(index->header.sh_addr + at * ENTRY_SIZE, word) & ~UINT64_C(1);
}

bool exidx_find(const struct elf_file *file, uint64_t address, struct exidx_entry *entry)
{
    const struct elf_section *index =
        file->header.e_machine == EM_ARM ? elf_file_section_of_type(file, SHT_ARM_EXIDX) : NULL;
    const GElf_Phdr *segment = elf_file_segment_at_address(file, address);
    size_t count = index && segment ? index->bytes.size / ENTRY_SIZE : 0;
    size_t after = PARTITION_POINT(i, count, entry_start(file, index, i) <= address);
    if (!after)
        return false;
    *entry = (struct exidx_entry){
        entry_start(file, index, after - 1),
        after < count ? entry_start(file, index, after) : segment->p_vaddr + segment->p_filesz,
        index->header.sh_addr + after * ENTRY_SIZE - sizeof(uint32_t),
    };
    return true;
}

static void pop_registers(struct rule *rule, struct rule_place *top, unsigned mask)
{
    for (unsigned number = 0; number <= PC; number++) {
        if (mask >> number & 1) {
            rule->places[number == PC ? SLOT_PC : number] = place_at(top->base, top->offset);
            top->offset += 4;
        }
    }
}

/* Floating-point and coprocessor registers matter only for the room that they take. */
static int32_t bytes_of_other_registers(struct cursor *code, uint8_t operation)
{
    switch (operation) {
    case 0xb3:
        return (cursor_u8(code) % 16 + 1) * 8 + 4;
    case 0xb4: /* a return address's authentication code */
        return 4;
    case 0xb8 ... 0xbf:
        return (operation % 8 + 1) * 8 + 4;
    case 0xc0 ... 0xc5:
    case 0xd0 ... 0xd7:
        return (operation % 8 + 1) * 8;
    case 0xc7:
        return __builtin_popcount(cursor_u8(code)) * 4;
    case 0xc6:
    case 0xc8:
    case 0xc9:
        return (cursor_u8(code) % 16 + 1) * 8;
    default:
        cursor_fail(code);
        return 0;
    }
}

static void run_operation(struct cursor *code, struct rule *rule, struct rule_place *top)
{
    uint8_t operation = cursor_u8(code);
    unsigned low = operation % 16, mask;
    switch (operation) {
    case 0x00 ... 0x7f:
        top->offset += (operation % 64 + 1) * (operation & 0x40 ? -4 : 4);
        break;
    case 0x80 ... 0x8f:
        mask = (low << 8 | cursor_u8(code)) << 4;
        if (!mask) /* it refuses to unwind */
            cursor_fail(code);
        pop_registers(rule, top, mask);
        break;
    case 0x90 ... 0x9f:
        *top = place_is(low, 0);
        if (low == SP || low == PC || rule->places[low].kind != PLACE_SAME)
            cursor_fail(code);
        break;
    case 0xa0 ... 0xaf:
        pop_registers(rule, top, ((2U << low % 8) - 1) << 4 | (low / 8) << LR);
        break;
    case 0xb0:
        cursor_skip(code, cursor_remaining(code));
        break;
    case 0xb1:
        pop_registers(rule, top, cursor_u8(code) % 16);
        break;
    case 0xb2:
        top->offset += 0x204 + (int32_t)bits_extract(cursor_uleb128(code), 0, 18) * 4;
        break;
    default:
        top->offset += bytes_of_other_registers(code, operation);
    }
}

bool exidx_run(struct span operations, struct rule *rule)
{
    *rule = (struct rule){RULE_DERIVED};
    struct rule_place top = place_is(SP, 0), *places = rule->places;
    struct cursor code = cursor_over(operations, false);
    while (cursor_remaining(&code))
        run_operation(&code, rule, &top);
    /* Only a signal trampoline restores both. */
    if (places[SP].kind != PLACE_SAME && places[SLOT_PC].kind != PLACE_SAME)
        rule->kind = RULE_SIGNAL;
    if (places[SP].kind == PLACE_SAME)
        places[SP] = top;
    if (places[SLOT_PC].kind == PLACE_SAME)
        places[SLOT_PC] = places[LR].kind == PLACE_SAME ? place_is(LR, 0) : places[LR];
    return !code.failed;
}

static struct cursor words_at(const struct elf_file *file, uint64_t address)
{
    return cursor_over(elf_file_bytes_at_address(file, address), file->swap);
}

bool exidx_rule(const struct elf_file *file, const struct exidx_entry *entry, struct rule *rule)
{
    struct cursor words = words_at(file, entry->word_address);
    uint32_t word = cursor_u32(&words);
    if (word == CANNOT_UNWIND || words.failed)
        return false;
    if (!IS_COMPACT(word)) {
        words = words_at(file, relative_address(entry->word_address, word));
        word = cursor_u32(&words);
    }
    unsigned first_byte = 1, more_words = 0;
    if (!IS_COMPACT(word)) { /* a personality routine; those of gcc and clang go on like this */
        word = cursor_u32(&words);
        more_words = word >> 24;
    } else if (bits_extract(word, 24, 4)) {
        first_byte = 2;
        more_words = (unsigned)bits_extract(word, 16, 8);
    }
    uint32_t operations[MOST_WORDS] = {htobe32(word)};
    for (unsigned i = 1; i <= more_words; i++)
        operations[i] = htobe32(cursor_u32(&words));
    struct span bytes = {(uint8_t *)operations + first_byte, (more_words + 1) * 4 - first_byte};
    return !words.failed && exidx_run(bytes, rule);
}
