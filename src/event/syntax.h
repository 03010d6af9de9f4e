/*
 * Takes the text of -e apart, without knowing what any name means:
 *
 *     list   = item {"," item}
 *     item   = phrase | [NAME] "{" phrase {"," phrase} "}" [":" MODIFIERS]
 *     phrase = HEAD ["/" [term {"," term}] "/" [[":"] MODIFIERS]]
 *     term   = NAME ["=" VALUE]
 *
 * A head keeps its colons: only its meaning tells a tracepoint's name from modifiers.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct term {
    const char *name;
    const char *value; /* without its quotes; NULL if there is none */
};

struct term_list {
    struct term *items;
    size_t count;
};

struct event_phrase {
    const char *text; /* the whole phrase */
    const char *head;
    const char *terms_text; /* NULL without slashes */
    struct term_list terms;
    const char *modifiers; /* those after the slashes, or "" */

    size_t group;                /* counted from 1; 0 outside a group */
    const char *group_name;      /* or NULL */
    const char *group_modifiers; /* or "" */
};
typedef VECTOR(struct event_phrase) event_phrase_list;

/* All texts and terms live in the arena. */
struct error *event_syntax_parse(const char *text, struct arena *arena, event_phrase_list *phrases);
struct error *event_syntax_terms(const char *text, struct arena *arena, struct term_list *terms);
