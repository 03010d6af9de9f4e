#include "disasm/disassembler.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/lock.h"
#include "base/number.h"
#include "base/text.h"
#include "disasm/address_effect.h"
#include "disasm/llvm.h"

/* LLVM decodes only the extensions that it is told of, and warns of names that it does not know. */
#define A64_FEATURES \
    "+v8.8a,+v9.3a,+sve2,+sve2-aes,+sve2-sm4,+sve2-sha3,+sve2-bitperm,+sme,+mte,+tme,+ls64,+mops," \
    "+aes,+sha2,+sha3,+sm4,+fullfp16,+fp16fml,+f32mm,+f64mm,+rand,+spe,+brbe"
#define ARM_FEATURES "+v8.6a,+neon,+fp-armv8,+crc,+crypto,+dotprod,+fullfp16,+fp16fml"
#define RISCV_FEATURES "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh"
#define RISCV_NEWER_FEATURES \
    RISCV_FEATURES ",+h,+zcb,+zfa,+zicond,+zicbom,+zicbop,+zicboz,+zihintpause,+zawrs,+zvbb,+zk"

static const struct target {
    const char *back_end, *triple, *cpu, *features;
    unsigned newer_version;
    const char *newer_features;
} targets[ISA_COUNT] = {
    [ISA_A64] = {"AArch64", "aarch64-linux-gnu", "", A64_FEATURES, 15, "+all"},
    [ISA_A32] = {"ARM", "armv8a-linux-gnueabihf", "", ARM_FEATURES},
    [ISA_T32] = {"ARM", "thumbv8a-linux-gnueabihf", "", ARM_FEATURES},
    [ISA_X86_64] = {"X86", "x86_64-linux-gnu", "", ""},
    [ISA_X86_32] = {"X86", "i386-linux-gnu", "", ""},
    [ISA_RISCV64] = {"RISCV", "riscv64-linux-gnu", "", RISCV_FEATURES, 18, RISCV_NEWER_FEATURES},
    [ISA_RISCV32] = {"RISCV", "riscv32-linux-gnu", "", RISCV_FEATURES, 18, RISCV_NEWER_FEATURES},
    [ISA_S390] = {"SystemZ", "s390x-linux-gnu", "arch14", ""},
    [ISA_POWERPC] = {"PowerPC", "powerpc64le-linux-gnu", "pwr10", ""},
    [ISA_POWERPC_BIG_ENDIAN] = {"PowerPC", "powerpc64-linux-gnu", "pwr10", ""},
};

struct disassembler_worker {
    _Alignas(CACHE_LINE) void *contexts[ISA_COUNT];
    bool has_tried[ISA_COUNT];
    /* LLVM's T32 context remembers an IT block; this follows it, to end it at a discontinuity. */
    unsigned left_in_it_block;
    uint64_t next_t32_address;
};

struct disassembler {
    struct disassembler_options options;
    struct llvm llvm;
    pthread_mutex_t registry_mutex;
    struct disassembler_worker *workers;
};

struct error *disassembler_new(const struct disassembler_options *options,
                               struct disassembler **made)
{
    struct llvm llvm;
    TRY(llvm_load(&llvm));
    struct disassembler *disassembler = NEW(struct disassembler);
    disassembler->options = *options;
    disassembler->llvm = llvm;
    disassembler->workers = NEW_ARRAY(struct disassembler_worker, options->jobs);
    *made = disassembler;
    return NULL;
}

void disassembler_free(struct disassembler *disassembler)
{
    for (unsigned worker = 0; worker < disassembler->options.jobs; worker++) {
        for (unsigned isa = 0; isa < ISA_COUNT; isa++) {
            if (disassembler->workers[worker].contexts[isa])
                disassembler->llvm.dispose(disassembler->workers[worker].contexts[isa]);
        }
    }
    free(disassembler->workers);
    free(disassembler);
}

static bool is_x86(enum instruction_set isa)
{
    return isa == ISA_X86_64 || isa == ISA_X86_32;
}

static void *make_context(struct disassembler *disassembler, enum instruction_set isa)
{
    const struct llvm *llvm = &disassembler->llvm;
    const struct target *target = &targets[isa];
    if (!target->back_end)
        return NULL;
    LOCK_SCOPE(&disassembler->registry_mutex);
    llvm_initialize_target(llvm, target->back_end);
    bool is_newer = target->newer_features && llvm->version >= target->newer_version;
    void *context =
        llvm->create(target->triple, target->cpu,
                     is_newer ? target->newer_features : target->features, NULL, 0, NULL, NULL);
    if (!context)
        return NULL;
    /* Changing the syntax resets the other options. */
    if (is_x86(isa) && disassembler->options.intel_syntax)
        llvm->set_options(context, LLVM_OPTION_OTHER_SYNTAX);
    llvm->set_options(context, LLVM_OPTION_HEX_IMMEDIATES);
    return context;
}

/* Appends LLVM's text with each run of white space as one space, and without x86's comments. */
static size_t append_tidied(char *text, size_t length, const char *raw, bool hash_starts_comment)
{
    bool wants_space = true;
    for (; *raw && length + 2 < DISASSEMBLY_TEXT_SIZE; raw++) {
        if (*raw == '#' && hash_starts_comment)
            break;
        if ((unsigned char)*raw <= ' ') {
            wants_space = true;
            continue;
        }
        if (wants_space && length)
            text[length++] = ' ';
        wants_space = false;
        text[length++] = *raw;
    }
    text[length] = '\0';
    return length;
}

/* LLVM gives some x86 prefixes as instructions of their own. */
static bool is_only_prefixes(const uint8_t *bytes, size_t size, bool is_64_bit)
{
    static const uint8_t prefixes[] = {0xf0, 0xf2, 0xf3, 0x66, 0x67, 0x26,
                                       0x2e, 0x36, 0x3e, 0x64, 0x65};
    for (size_t i = 0; i < size; i++) {
        if (!memchr(prefixes, bytes[i], sizeof prefixes) && !(is_64_bit && bytes[i] >> 4 == 4))
            return false;
    }
    return true;
}

/* Returns the instruction's size, or 0 if it is invalid. */
static size_t decode_text(const struct llvm *llvm, void *context, enum instruction_set isa,
                          struct span code, uint64_t address, char *text)
{
    size_t size = 0, length = 0, limit = MIN(code.size, LONGEST_INSTRUCTION);
    do {
        char raw[DISASSEMBLY_TEXT_SIZE];
        size_t part = size < limit ? llvm->decode(context, code.data + size, limit - size,
                                                  address + size, raw, sizeof raw)
                                   : 0;
        if (!part)
            return 0;
        size += part;
        length = append_tidied(text, length, raw, is_x86(isa));
    } while (is_x86(isa) && is_only_prefixes(code.data, size, isa == ISA_X86_64));
    return size;
}

static void end_it_block(const struct llvm *llvm, struct disassembler_worker *worker)
{
    static const uint8_t nop[] = {0x00, 0xbf};
    char unused[DISASSEMBLY_TEXT_SIZE];
    for (; worker->left_in_it_block; worker->left_in_it_block--)
        llvm->decode(worker->contexts[ISA_T32], nop, sizeof nop, 0, unused, sizeof unused);
}

static void follow_it_block(const struct llvm *llvm, struct disassembler_worker *worker,
                            uint64_t address, struct disassembly *result)
{
    worker->next_t32_address = address + result->instruction.size;
    if (!result->is_valid) {
        end_it_block(llvm, worker);
        return;
    }
    if (worker->left_in_it_block) {
        worker->left_in_it_block--;
        result->instruction.is_conditional |= result->instruction.kind != INSTRUCTION_PLAIN;
    }
    if (result->instruction.guarded_count)
        worker->left_in_it_block = result->instruction.guarded_count;
}

/* LLVM shows a target's distance, in a form that differs by version. It is the last operand. */
static void show_target(struct disassembly *result, uint64_t target)
{
    enum { TARGET_ROOM = sizeof "0x0123456789abcdef" };
    const char *space = strrchr(result->text, ' ');
    size_t at = space ? (size_t)(space + 1 - result->text) : 0;
    if (!at || at + TARGET_ROOM > sizeof result->text)
        return;
    result->target_at = (uint8_t)at;
    snprintf(result->text + at, TARGET_ROOM, "0x%" PRIx64, target);
}

static void spell_invalid(struct span code, struct disassembly *result)
{
    uint8_t size = (uint8_t)MIN(MAX(result->instruction.size, 1), code.size);
    result->instruction = (struct instruction){.size = size};
    char *end = stpcpy(result->text, size ? ".byte" : "");
    for (size_t i = 0; i < size; i++)
        end += snprintf(end, sizeof ", 0x00", "%s 0x%02x", i ? "," : "", code.data[i]);
}

void disassembler_decode(struct disassembler *disassembler, unsigned worker_number,
                         enum instruction_set isa, struct span code, uint64_t address,
                         struct disassembly *result)
{
    const struct llvm *llvm = &disassembler->llvm;
    struct disassembler_worker *worker = &disassembler->workers[worker_number];
    if (UNLIKELY(!worker->has_tried[isa])) {
        worker->contexts[isa] = make_context(disassembler, isa);
        worker->has_tried[isa] = true;
    }
    if (isa == ISA_T32 && address != worker->next_t32_address)
        end_it_block(llvm, worker);

    void *context = worker->contexts[isa];
    size_t size = context ? decode_text(llvm, context, isa, code, address, result->text) : 0;
    result->instruction = instruction_classify(isa, code, address);
    result->is_valid = size > 0;
    result->target_at = 0;
    if (!result->is_valid) {
        spell_invalid(code, result);
    } else {
        uint64_t operand;
        result->instruction.size = (uint8_t)size;
        if (instruction_is_direct_branch(&result->instruction))
            show_target(result, result->instruction.target);
        else if (isa == ISA_A64 && a64_pc_relative_operand(code, address, &operand))
            show_target(result, operand);
    }
    if (isa == ISA_T32)
        follow_it_block(llvm, worker, address, result);
}
