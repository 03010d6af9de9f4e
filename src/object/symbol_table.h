/*
 * The symbols of one object. Loading only lists and sorts small entries that point into the source.
 * Choosing among aliases, copying and demangling wait until somebody asks for that symbol, because
 * a profile touches few of them. One thread adds and finishes; then any thread may look up.
 */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "base/vector.h"
#include "object/object.h"

enum symbol_binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL }; /* the later, the better */

enum symbol_form {
    SYMBOL_PLAIN,
    SYMBOL_STUB,          /* a PLT stub that leads to `name` */
    SYMBOL_INDIRECT_STUB, /* one that leads to what the function at offset `target` chooses */
};

enum { SYMBOL_MOST_NAME_BYTES = UINT16_MAX };

struct symbol_entry {
    uint64_t start;
    union {
        const char *name; /* must outlive the table */
        uint64_t target;
    };
    uint32_t size;
    uint16_t name_length; /* 0 if the name is terminated */
    uint8_t binding : 2, form : 2;
    bool is_label : 1;      /* neither a function nor a variable */
    bool is_open_ended : 1; /* it ends at the next symbol, and `size` is only a bound */
};

typedef VECTOR(struct symbol_entry) symbol_entries;

/* Zero it, then set the first two members. */
struct symbol_table {
    struct object *object;
    bool demangles;
    symbol_entries entries;
    VECTOR(uint32_t) groups;    /* for each distinct start, its first entry */
    VECTOR(uint32_t) enclosing; /* the groups that reach past the start of the next */
    VECTOR(uint32_t) buckets;   /* the first group in or after each even slice of the offsets */
    unsigned bucket_shift;
    _Atomic(struct named_symbol *) *symbols; /* by group; NULL until asked for */
    pthread_mutex_t mutex;                   /* guards the arena */
    struct arena arena;
};

/* By start; entries with equal starts keep their order. */
void symbol_entries_sort(symbol_entries *entries);

void symbol_table_finish(struct symbol_table *table);
void symbol_table_release(struct symbol_table *table);

/* The innermost symbol that covers `offset`, or NULL. */
const struct symbol *symbol_table_find(struct symbol_table *table, uint64_t offset);

/* `index` is below groups.count. */
const struct symbol *symbol_table_at(struct symbol_table *table, size_t index);

bool symbol_is_label(const struct symbol *symbol);

/* A printable copy, demangled if the table demangles, that lives as long as the table. */
const char *symbol_table_demangle(struct symbol_table *table, const char *linkage_name);
