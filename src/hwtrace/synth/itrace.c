#include "hwtrace/synth/itrace.h"

#include <ctype.h>

#include "base/number.h"
#include "base/text.h"

enum { USUAL_PERIOD = 100000, USUAL_CALLCHAIN_SIZE = 16, USUAL_BRANCH_STACK_SIZE = 64 };

enum {
    ALL_BRANCHES = (1 << BRANCH_KIND_COUNT) - 1 - (1 << BRANCH_NONE),
    STARTS_AND_ENDS = 1 << BRANCH_TRACE_START | 1 << BRANCH_TRACE_END,
    CALLS = 1 << BRANCH_CALL | 1 << BRANCH_INDIRECT_CALL | 1 << BRANCH_SYSCALL |
            1 << BRANCH_EXCEPTION | 1 << BRANCH_INTERRUPT | STARTS_AND_ENDS,
    RETURNS = 1 << BRANCH_RETURN | 1 << BRANCH_SYSCALL_RETURN | 1 << BRANCH_EXCEPTION_RETURN |
              STARTS_AND_ENDS,
};

/* Saturates, and leaves `value` alone if there is no digit. */
static bool take_number(const char **text, uint64_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *value = strtoull(*text, &end, 10);
    *text = end;
    return true;
}

static struct error *take_period(const char **text, struct itrace *itrace)
{
    static const struct {
        const char *name;
        uint64_t nanoseconds;
    } units[] = {{"i", 0}, {"ns", 1}, {"us", 1000}, {"ms", 1000 * 1000}};
    itrace->period = USUAL_PERIOD;
    itrace->period_is_time = false;
    if (!take_number(text, &itrace->period))
        return NULL;
    if (**text == 't')
        return error_new("a period cannot be in ticks; give it in i, ns, us or ms");
    for (size_t at = 0; at < ARRAY_COUNT(units); at++) {
        if (!text_starts_with(*text, units[at].name))
            continue;
        *text += strlen(units[at].name);
        itrace->period_is_time = units[at].nanoseconds && itrace->period;
        if (itrace->period_is_time &&
            __builtin_mul_overflow(itrace->period, units[at].nanoseconds, &itrace->period))
            itrace->period = UINT64_MAX;
        break;
    }
    if (itrace->period > INT64_MAX)
        return error_new("the period is too long");
    itrace->period = MAX(itrace->period, 1);
    return NULL;
}

static struct error *take_size(const char **text, char letter, uint64_t usual, unsigned *size)
{
    take_number(text, &usual);
    if (usual < 1 || usual > ITRACE_MOST_ENTRIES)
        return error_new("'%c' takes a size from 1 to %d", letter, ITRACE_MOST_ENTRIES);
    *size = (unsigned)usual;
    return NULL;
}

static struct error *take_option(const char **text, struct itrace *itrace)
{
    char letter = *(*text)++;
    switch (letter) {
    case 'i':
        return take_period(text, itrace);
    case 'g':
        return take_size(text, letter, USUAL_CALLCHAIN_SIZE, &itrace->callchain_size);
    case 'l':
        return take_size(text, letter, USUAL_BRANCH_STACK_SIZE, &itrace->branch_stack_size);
    case 's':
        return take_number(text, &itrace->skip) ? NULL : error_new("'s' needs a number to skip");
    case 'b':
        itrace->branch_kinds |= ALL_BRANCHES;
        return NULL;
    case 'c':
        itrace->branch_kinds |= CALLS;
        return NULL;
    case 'r':
        itrace->branch_kinds |= RETURNS;
        return NULL;
    case 'e':
        itrace->errors = true;
        return NULL;
    case 'Z':
        itrace->ignores_timestamps = true;
        return NULL;
    case 'T':
        itrace->trusts_timestamps = true;
        return NULL;
    case ',':
    case ' ':
        return NULL;
    default:
        return error_new("'%c' is not something that perch makes of a trace; use i, b, c, r, e, "
                         "g, l, s, Z or T",
                         letter);
    }
}

struct error *itrace_parse(const char *text, struct itrace *itrace)
{
    *itrace = (struct itrace){0};
    for (const char *rest = *text ? text : "ibe"; *rest;)
        TRY(error_prefix(take_option(&rest, itrace), "--itrace=%s", text));
    if (itrace->ignores_timestamps && itrace->trusts_timestamps)
        return error_new("--itrace=%s: Z ignores timestamps and T uses them; give one", text);
    bool has_stacks = itrace->callchain_size || itrace->branch_stack_size;
    if (!itrace->period && !itrace->branch_kinds && (has_stacks || !itrace->errors))
        itrace->period = USUAL_PERIOD;
    return NULL;
}
