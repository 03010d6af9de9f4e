#include "sample/data_source.h"

#include "base/number.h"

/* Where each part lies in the word: its lowest bit and its width. */
#define OPERATION 0, 5
#define LEVEL_BITS 5, 14
#define SNOOP 19, 5
#define LOCK 24, 2
#define TLB 26, 7
#define LEVEL_NUMBER 33, 4
#define REMOTE 37, 1
#define SNOOP_MORE 38, 2
#define BLOCKED 40, 3
#define HOPS 43, 3

/* The lowest bits of several parts. */
enum { NOT_AVAILABLE = 1, HIT = 2, MISS = 4, OUTCOME_BITS = 3 };
enum { LEVEL_NUMBER_NOT_AVAILABLE = 15 };

/* Names each set bit, or appends "N/A" if there is none. */
static void join_bits(struct buffer *out, uint64_t bits, const char *const *names,
                      const char *separator)
{
    if (!bits)
        buffer_text(out, "N/A");
    for (; bits; bits &= bits - 1) {
        buffer_text(out, names[__builtin_ctzll(bits)]);
        if (bits & (bits - 1))
            buffer_text(out, separator);
    }
}

static void operation_text(struct buffer *out, uint64_t source)
{
    static const char *const names[] = {"N/A", "LOAD", "STORE", "PFETCH", "EXEC"};
    uint64_t bits = bits_extract(source, OPERATION);
    buffer_text(out, bits ? names[__builtin_ctzll(bits)] : "No");
}

static void numbered_level_text(struct buffer *out, uint64_t source)
{
    static const char *const levels[] = {
        "",     "L1",       "L2",  "L3",  "L4",        "L2 MHB",  "Memory-side Cache",
        "L0",   "Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
        "PMEM", "N/A",
    };
    static const char *const distances[] = {
        "", "core, same node ", "node, same socket ", "socket, same board ", "board ",
    };
    uint64_t hops = bits_extract(source, HOPS);
    buffer_text(out, bits_extract(source, REMOTE) ? "Remote " : "");
    buffer_text(out, hops < ARRAY_COUNT(distances) ? distances[hops] : "");
    buffer_text(out, levels[bits_extract(source, LEVEL_NUMBER)]);
}

void data_source_level_text(struct buffer *out, uint64_t source)
{
    static const char *const names[] = {
        "L1",
        "LFB/MAB",
        "L2",
        "L3",
        "Local RAM",
        "Remote RAM (1 hop)",
        "Remote RAM (2 hops)",
        "Remote Cache (1 hop)",
        "Remote Cache (2 hops)",
        "I/O",
        "Uncached",
    };
    uint64_t bits = bits_extract(source, LEVEL_BITS), number = bits_extract(source, LEVEL_NUMBER);
    bool is_numbered = number && number != LEVEL_NUMBER_NOT_AVAILABLE;
    if (is_numbered)
        numbered_level_text(out, source);
    else
        join_bits(out, bits >> OUTCOME_BITS, names, " or ");
    if (is_numbered || bits >> OUTCOME_BITS)
        buffer_text(out, bits & HIT ? " hit" : bits & MISS ? " miss" : " ");
}

void data_source_snoop_text(struct buffer *out, uint64_t source)
{
    static const char *const names[] = {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"};
    join_bits(out, bits_extract(source, SNOOP) | bits_extract(source, SNOOP_MORE) << 5, names,
              " or ");
}

void data_source_tlb_text(struct buffer *out, uint64_t source)
{
    static const char *const names[] = {"N/A", "", "", "L1", "L2", "Walker", "Fault"};
    uint64_t bits = bits_extract(source, TLB);
    join_bits(out, bits & ~(uint64_t)(HIT | MISS), names, " or ");
    buffer_text(out, bits & HIT ? " hit" : "");
    buffer_text(out, bits & MISS ? " miss" : "");
}

void data_source_locked_text(struct buffer *out, uint64_t source)
{
    uint64_t bits = bits_extract(source, LOCK);
    buffer_text(out, bits & NOT_AVAILABLE ? "N/A" : bits ? "Yes" : "No");
}

void data_source_blocked_text(struct buffer *out, uint64_t source)
{
    static const char *const names[] = {"", "Data", "Addr"};
    uint64_t bits = bits_extract(source, BLOCKED);
    buffer_char(out, ' ');
    join_bits(out, bits & NOT_AVAILABLE ? 0 : bits, names, " ");
}

void data_source_text(struct buffer *out, uint64_t source)
{
    static const struct {
        const char *label;
        void (*append)(struct buffer *out, uint64_t source);
    } parts[] = {
        {"|OP ", operation_text},           {"|LVL ", data_source_level_text},
        {"|SNP ", data_source_snoop_text},  {"|TLB ", data_source_tlb_text},
        {"|LCK ", data_source_locked_text}, {"|BLK ", data_source_blocked_text},
    };
    for (size_t i = 0; i < ARRAY_COUNT(parts); i++) {
        buffer_text(out, parts[i].label);
        parts[i].append(out, source);
    }
}
