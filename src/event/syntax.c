#include "event/syntax.h"

#include <ctype.h>

#include "event/breakpoint.h"

struct scanner {
    const char *at;
    struct arena *arena;
};

static const char *trimmed_copy(struct arena *arena, const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return arena_text(arena, start, (size_t)(end - start));
}

/* The text up to the first of `stops` that is neither quoted nor escaped. */
static const char *take_until(struct scanner *scanner, const char *stops)
{
    const char *start = scanner->at;
    for (bool is_quoted = false; *scanner->at; scanner->at++) {
        if (*scanner->at == '\\' && scanner->at[1])
            scanner->at++;
        else if (*scanner->at == '\'')
            is_quoted = !is_quoted;
        else if (!is_quoted && strchr(stops, *scanner->at))
            break;
    }
    return trimmed_copy(scanner->arena, start, scanner->at);
}

static bool take(struct scanner *scanner, char wanted)
{
    while (isspace((unsigned char)*scanner->at))
        scanner->at++;
    bool is_there = *scanner->at == wanted;
    scanner->at += is_there;
    return is_there;
}

static const char *unquote(struct arena *arena, const char *text)
{
    char *plain = arena_alloc(arena, strlen(text) + 1);
    for (char *end = plain; *text; text++) {
        if (*text == '\\' && text[1])
            *end++ = *++text;
        else if (*text != '\'')
            *end++ = *text;
    }
    return plain;
}

struct error *event_syntax_terms(const char *text, struct arena *arena, struct term_list *terms)
{
    struct scanner scanner = {text, arena};
    *terms = (struct term_list){ARENA_NEW_ARRAY(arena, struct term, strlen(text) / 2 + 1), 0};
    while (*scanner.at) {
        struct term term = {.name = take_until(&scanner, "=,")};
        if (take(&scanner, '='))
            term.value = unquote(arena, take_until(&scanner, ","));
        if (!*term.name || (term.value && !*term.value))
            return error_new("each term must read NAME or NAME=VALUE");
        terms->items[terms->count++] = term;
        take(&scanner, ',');
    }
    return NULL;
}

static struct error *take_phrase(struct scanner *scanner, struct event_phrase *phrase)
{
    const char *start = scanner->at;
    *phrase = (struct event_phrase){.modifiers = "", .group_modifiers = ""};
    phrase->head = take_until(scanner, "/,{}");
    if (text_starts_with(phrase->head, BREAKPOINT_PREFIX) && scanner->at[0] == '/' &&
        isdigit((unsigned char)scanner->at[1])) {
        scanner->at++; /* this slash gives a length */
        take_until(scanner, "/,{}");
        phrase->head = trimmed_copy(scanner->arena, start, scanner->at);
    }
    if (*scanner->at == '{')
        return error_new("groups do not nest");
    if (!*phrase->head)
        return error_new("an event's name is missing");
    if (take(scanner, '/')) {
        phrase->terms_text = take_until(scanner, "/");
        if (!take(scanner, '/'))
            return error_new("the terms of '%s' lack their closing slash", phrase->head);
        TRY(event_syntax_terms(phrase->terms_text, scanner->arena, &phrase->terms));
        take(scanner, ':');
        phrase->modifiers = take_until(scanner, ",{}");
    }
    phrase->text = trimmed_copy(scanner->arena, start, scanner->at);
    return NULL;
}

static struct error *take_group(struct scanner *scanner, const char *name, size_t number,
                                event_phrase_list *phrases)
{
    size_t first = phrases->count;
    do
        TRY(take_phrase(scanner, vector_at_grown(phrases, phrases->count)));
    while (take(scanner, ','));
    if (!take(scanner, '}'))
        return error_new("a group lacks its closing brace");
    const char *modifiers = take(scanner, ':') ? take_until(scanner, ",{}") : "";
    for (size_t i = first; i < phrases->count; i++) {
        phrases->items[i].group = number;
        phrases->items[i].group_name = *name ? name : NULL;
        phrases->items[i].group_modifiers = modifiers;
    }
    return NULL;
}

struct error *event_syntax_parse(const char *text, struct arena *arena, event_phrase_list *phrases)
{
    struct scanner scanner = {text, arena};
    size_t groups = 0;
    do {
        const char *start = scanner.at;
        const char *name = take_until(&scanner, "/,{}");
        if (take(&scanner, '{')) {
            TRY(take_group(&scanner, name, ++groups, phrases));
        } else {
            scanner.at = start;
            TRY(take_phrase(&scanner, vector_at_grown(phrases, phrases->count)));
        }
    } while (take(&scanner, ','));
    return *scanner.at ? error_new("unexpected '%s'", scanner.at) : NULL;
}
