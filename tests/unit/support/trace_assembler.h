/*
 * A trace assembler: a test lays out A64 code, writes ETMv4 or ETE packets, and compares what is
 * decoded with a line of text.
 *
 *     ASSEMBLER(a, PROTOCOL_ETM4);
 *     code_at(a, 0x1000, A64_NOP, a64_b(8));
 *     packet_sync(a);
 *     packet_start(a, 0x1000);
 *     packet_atoms(a, "E");
 *     assert_decodes(a, "start 1000 1004 jmp>100c end");
 */
#pragma once

#include "base/buffer.h"
#include "hwtrace/synth/samples.h"

enum { CODE_START = 0x1000, CODE_SIZE = 0x8000, KERNEL_START = 0x8000 };

#define A64_NOP 0xd503201fU
#define A64_RET 0xd65f03c0U
#define A64_BR 0xd61f0200U
#define A64_BLR 0xd63f0200U
#define A64_ERET 0xd69f03e0U
#define A64_SVC 0xd4000001U
#define A64_ISB 0xd5033fdfU
#define A64_WFI 0xd503207fU
#define A64_TSTART 0xd5233060U

/* Distances are in bytes from the instruction. */
uint32_t a64_b(int distance);
uint32_t a64_bl(int distance);
uint32_t a64_b_ne(int distance);

enum { EXCEPTION_CALL = 2, EXCEPTION_DATA_FAULT = 12, EXCEPTION_IRQ = 14 };
enum { CONFIG_CONTEXT_ID = 1 << 6, CONFIG_TIMESTAMPS = 1 << 11, CONFIG_RETURN_STACK = 1 << 12 };

struct assembler {
    struct trace_unit unit;
    uint8_t code[CODE_SIZE];
    struct buffer trace;
    uint64_t history[3];
    uint32_t context_id;
    bool is_32_bit;

    /* How assembler_decode goes about it. */
    const char *itrace;
    unsigned jobs;
    size_t slice_size;
    bool uses_frames;
    uint64_t vectors;
};

struct assembler *assembler_new(enum trace_protocol protocol);
void assembler_free(struct assembler *assembler);
DEFINE_CLEANUP(assembler)

#define ASSEMBLER(name, protocol) \
    CLEANUP(assembler_freep) struct assembler *name = assembler_new(protocol)

#define code_at(assembler, address, ...) \
    assembler_place(assembler, address, (const uint32_t[]){__VA_ARGS__}, \
                    sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
void assembler_place(struct assembler *assembler, uint64_t address, const uint32_t *words,
                     size_t count);

#define packet_bytes(assembler, ...) \
    buffer_append(&(assembler)->trace, (const uint8_t[]){__VA_ARGS__}, \
                  sizeof((const uint8_t[]){__VA_ARGS__}))

/* Addresses are code addresses. Those from KERNEL_START on are at EL1. */
void packet_sync(struct assembler *assembler);
void packet_start(struct assembler *assembler, uint64_t address); /* Trace On, then the next */
void packet_context_and_address(struct assembler *assembler, uint64_t address);
void packet_address(struct assembler *assembler, uint64_t address); /* in its shortest form */
void packet_source_address(struct assembler *assembler, uint64_t address);
void packet_atoms(struct assembler *assembler, const char *atoms);
void packet_exception(struct assembler *assembler, unsigned number, uint64_t return_address,
                      bool at_branch_target);
void packet_timestamp(struct assembler *assembler, uint64_t time);

/* Packs one source's bytes into frames, among those of another source. */
void frames_pack(struct span bytes, unsigned trace_id, uint64_t seed, struct buffer *frames);

/*
 * The samples, separated by spaces: an address for an instruction, KIND>TARGET for a branch,
 * `start`, `end`, and !PROBLEM. Call chains follow in {}, branch stacks in [] with any /CYCLES, and
 * a change of time or thread comes first as @TIME or #TID. The caller frees the text.
 */
char *assembler_decode(const struct assembler *assembler);

#define assert_decodes(assembler, expected) \
    do { \
        AUTO_FREE char *decoded_ = assembler_decode(assembler); \
        assert_string_equal(decoded_, expected); \
    } while (0)
