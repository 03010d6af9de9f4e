/* What the files of this folder share. */
#pragma once

#include <event-parse.h>
#include <pthread.h>

#include "base/arena.h"
#include "base/hash_map.h"
#include "base/vector.h"
#include "tracepoint/tracepoint.h"

/* A printf conversion. */
struct conversion {
    char letter; /* for a pointer, the letter after 'p' if that is one of "sS" */
    bool is_left_aligned, is_zero_padded, has_prefix;
    uint8_t size;         /* of the number, in bytes */
    int width, precision; /* -1 if there is no precision */
};

/* Literal text, and the argument that follows it, if any. */
struct format_piece {
    struct span literal;
    enum { PIECE_END, PIECE_NUMBER, PIECE_TEXT, PIECE_POINTER } kind;
    struct conversion conversion;
    const struct expression *argument;
};

struct tracepoint_field {
    const char *name;
    struct tep_format_field *format;
};

struct tracepoint {
    struct tracepoints *owner;
    struct tep_event *event;
    const struct format_piece *pieces; /* NULL if only the library can print this event */
    struct tracepoint_field *fields;
    size_t field_count;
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

    pthread_mutex_t library_mutex; /* guards the rest */
    struct tep_handle *library;
    const struct kernel_namer *namer;
    struct buffer padded_data;
};

/* NULL if the format uses something that only the library knows. */
const struct format_piece *format_compile(struct tracepoints *owner, struct tep_event *event);

/* Prints one field, or with NULL the whole event. The data must hold all the fields. */
void library_print(const struct tracepoint *tracepoint, struct tep_format_field *field,
                   struct span raw, const struct kernel_namer *namer, struct buffer *out);

/* A tep_func_resolver_t for `library`, whose context is the struct tracepoints. */
char *library_name_function(void *context, unsigned long long *address, char **module);
