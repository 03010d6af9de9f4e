/* Sort keys: what tells a report's rows apart. Each turns an entry or a frame into a cell. */
#pragma once

#include "pipeline/session.h"
#include "view/report/options.h"

/* What a key says of a row. Equal cells are interned, so pointers compare. */
struct cell {
    const char *text; /* printable */
    uint32_t length;
    uint32_t width;  /* what it asks of its column; 0 means its length */
    uint32_t margin; /* the leading part of the text that only decorates it, such as "[k] " */
    uint64_t rank;   /* cells sort by this first, then by their text */
    const struct symbol *symbol; /* tells symbols of one name apart; else NULL */
};

int cell_compare(const struct cell *a, const struct cell *b);

/* What a key looks at, which says how often its cell has to be worked out. */
enum key_scope {
    KEY_OF_CONTEXT,
    KEY_OF_FRAME,  /* `site`: the entry's own, and with --children every one on its path */
    KEY_OF_ENTRY,  /* the entry, with its own site, which is the source of a branch */
    KEY_OF_TARGET, /* the entry, with the site of its branch target or data address */
};

enum report_mode { REPORT_SAMPLES, REPORT_BRANCHES, REPORT_BLOCKS, REPORT_MEMORY };

struct key_input {
    const struct report *report;
    const struct report_column *column;
    const struct profile_context *context; /* not for KEY_OF_FRAME */
    const struct profile_entry *entry;     /* for KEY_OF_ENTRY and KEY_OF_TARGET */
    uint32_t site;                         /* not for KEY_OF_CONTEXT */
};

struct report_key {
    const char *name, *header;
    enum key_scope scope;
    /* Appends the cell's text, and sets what it needs of the other fields. */
    void (*describe)(const struct key_input *input, struct buffer *text, struct cell *cell);
    unsigned fields; /* enum profile_field */
    unsigned least_width;
    unsigned index;        /* for a `describe` that serves several keys */
    bool needs_source;     /* site.source */
    bool is_ragged;        /* as the last column, it is not padded */
    bool is_right_aligned; /* as a tracepoint's fields are */
    bool is_summed_weight; /* it shows its weight, ~rank, times the row's samples */
};

/* Each ends with a zeroed key. */
extern const struct report_key task_keys[], code_keys[], branch_keys[], memory_keys[];

/* Those of code_keys that other tables reuse. */
void key_describe_binary(const struct key_input *input, struct buffer *text, struct cell *cell);
void key_describe_symbol(const struct key_input *input, struct buffer *text, struct cell *cell);
void key_describe_offset(const struct key_input *input, struct buffer *text, struct cell *cell);
void key_describe_line(const struct key_input *input, struct buffer *text, struct cell *cell);

/* Appends "[k] " and the like, as the cell's margin. */
void key_format_mode(struct buffer *text, struct cell *cell, enum cpu_mode mode);

/* Appends an address as perf's tables spell it. */
void key_format_address(struct buffer *text, uint64_t address);
