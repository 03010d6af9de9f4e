/* What the files of this folder share. */
#pragma once

#include "base/arena.h"
#include "base/hash_map.h"
#include "base/vector.h"
#include "tracepoint/tracepoint.h"

/* In bits, a bitmap of every CPU is this wide. */
enum { MOST_WIDTH = 8192 };

/* A printf conversion. */
struct conversion {
    char letter;
    const char *extension; /* the letters after a 'p', as in %pI4 */
    bool is_left_aligned, is_zero_padded, has_prefix;
    uint8_t size;         /* of the number, in bytes */
    int width, precision; /* -1 if there is no precision */
};

void conversion_print_number(struct buffer *out, uint64_t value,
                             const struct conversion *conversion);

/* Brings what was appended from `start` on to the conversion's width. */
void conversion_pad(struct buffer *out, size_t start, const struct conversion *conversion);

/* Literal text, and the argument that follows it, if any. */
struct format_piece {
    struct span literal;
    enum { PIECE_END, PIECE_NUMBER, PIECE_TEXT, PIECE_POINTER, PIECE_BYTES } kind;
    struct conversion conversion;
    const struct expression *argument;
    const struct expression *width, *precision; /* where the conversion has a '*' for them */
};

struct tracepoint_field {
    const char *name;
    uint32_t offset, size, element_size;
    bool is_array, is_signed;
    bool is_dynamic, is_relative; /* __data_loc or __rel_loc; the latter */
    bool may_be_text, is_long, is_pointer;
};

struct tracepoint {
    struct tracepoints *owner;
    uint64_t id;
    const struct format_piece *pieces;     /* NULL if the print format is not understood */
    const struct tracepoint_field *fields; /* those that all events share come first */
    size_t field_count, shared_count;
    uint64_t fixed_size; /* where its last field ends */
};

DEFINE_HASH_MAP(tracepoint_map, uint64_t, const struct tracepoint *, hash_u64, EQUAL_SCALARS)
DEFINE_HASH_MAP(kernel_string_map, uint64_t, const char *, hash_u64, EQUAL_SCALARS)

struct tracepoints {
    bool swap;
    uint8_t long_size;
    struct tracepoint_map by_id;
    struct kernel_string_map strings; /* the constants that fields point to, by address */
    struct arena arena;
};

/* Reads the text of a tracefs `format` file. NULL if it gives no ID. */
const struct tracepoint *format_file_parse(struct tracepoints *owner, struct span text);

/* Compiles what follows "print fmt:". NULL if it is not understood. */
const struct format_piece *format_compile(const struct tracepoint *tracepoint, const char *text);

/* The size of a C integer or pointer type; 0 if it is not known. */
unsigned type_size(const struct tracepoints *owner, const char *type);

/* Whether %pEXTENSION describes the bytes that its argument points to, as %pI4 does. */
bool pointee_is_printed(const char *extension);
void pointee_print(struct buffer *out, struct span bytes, const struct conversion *conversion,
                   const struct tracepoints *owner);
