/*
 * Command lines, described by tables. One table gives the parser, --help and the completions.
 * Values land in a struct of the command's own, at the offset that each entry gives.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

enum option_type {
    OPTION_END,
    OPTION_FLAG,     /* bool; --no-NAME clears it, and --NAME clears an option named no-NAME */
    OPTION_TEXT,     /* const char * */
    OPTION_UNSIGNED, /* unsigned */
    OPTION_U64,      /* uint64_t */
    OPTION_REAL,     /* double */
    OPTION_CONSTANT, /* an enum, which gets `constant` */
    OPTION_CALLBACK,
    OPTION_IGNORED, /* accepted because perch behaves that way regardless; `help` says so */
    OPTION_GROUP,   /* another table, whose struct is the member at `offset` */
};

/* `target` is the member at the option's offset. `argument` is NULL if there is none. */
typedef struct error *option_callback(void *target, const char *argument);

struct option_spec {
    enum option_type type;
    char letter;      /* or 0 */
    const char *name; /* or NULL */
    size_t offset;
    const char *value_name; /* NULL if it takes no value */
    const char *help;
    /*
     * If set, the value may be left out and is then this. As in perf, it may also be the next word,
     * unless that starts with '-'; `value_is_attached` allows only --name=VALUE and -xVALUE.
     */
    const char *default_value;
    bool value_is_attached;
    int constant;
    option_callback *callback;
    const struct option_spec *group;
};

/* clang-format off */
/* For tables: define OPTIONS_OF as the struct that holds the values. End a table with {0}. */
#define OPTION_AT(member) offsetof(OPTIONS_OF, member)
#define OPTION_ENTRY(type_, letter_, name_, member, value_, ...) \
    {.type = (type_), .letter = (letter_), .name = (name_), .offset = OPTION_AT(member), \
     .value_name = (value_), .help = __VA_ARGS__}

/* After the help text, further designated fields may follow, such as .default_value. */
#define OPT_FLAG(letter, name, member, ...) \
    OPTION_ENTRY(OPTION_FLAG, letter, name, member, NULL, __VA_ARGS__)
#define OPT_TEXT(...) OPTION_ENTRY(OPTION_TEXT, __VA_ARGS__)
#define OPT_UNSIGNED(...) OPTION_ENTRY(OPTION_UNSIGNED, __VA_ARGS__)
#define OPT_U64(...) OPTION_ENTRY(OPTION_U64, __VA_ARGS__)
#define OPT_REAL(...) OPTION_ENTRY(OPTION_REAL, __VA_ARGS__)
#define OPT_CONSTANT(letter, name, member, value, help) \
    OPTION_ENTRY(OPTION_CONSTANT, letter, name, member, NULL, help, .constant = (value))
#define OPT_CALLBACK(letter, name, member, value, function, ...) \
    OPTION_ENTRY(OPTION_CALLBACK, letter, name, member, value, __VA_ARGS__, .callback = (function))
/* A callback whose target is the whole struct. */
#define OPT_ACTION(letter_, name_, value_, function, ...) \
    {.type = OPTION_CALLBACK, .letter = (letter_), .name = (name_), .value_name = (value_), \
     .callback = (function), .help = __VA_ARGS__}
#define OPT_IGNORED(letter_, name_, value_, ...) \
    {.type = OPTION_IGNORED, .letter = (letter_), .name = (name_), .value_name = (value_), \
     .help = __VA_ARGS__}
/* An earlier entry's letter or name hides the same one in a later group. */
#define OPT_GROUP(member, table) \
    {.type = OPTION_GROUP, .offset = OPTION_AT(member), .group = (table)}

/* A table for the same struct, or for none. */
#define OPT_INCLUDE(table) {.type = OPTION_GROUP, .group = (table)}
/* clang-format on */

/* Finds `argument` among `words`, which end with NULL. The error lists them. */
struct error *option_choose(const char *argument, const char *const *words, size_t *index);
#define OPTION_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The words that are not options, in order, ending with NULL. */
struct operands {
    char **items;
    int count;
};

struct options_result {
    struct operands operands;
    bool wants_help;
};

/* argv[0] is the command's name, or empty. Options that the table lacks are refused by name. */
struct error *options_parse(const struct option_spec *table, void *values, int argc, char **argv,
                            bool stop_at_operand, struct options_result *result);

typedef VECTOR(struct option_spec) option_list;

/* Appends every option of the table and its groups that is not hidden. */
void options_flatten(const struct option_spec *table, option_list *list);

/* Appends the option as --help spells it: "-c, --count N". */
void option_describe_usage(const struct option_spec *spec, struct buffer *out);
void options_describe(const struct option_spec *table, struct buffer *out);
