#include "sample/branch_filter.h"

#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    LEVELS = PERF_SAMPLE_BRANCH_PLM_ALL,
    NARROW_TYPES = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
                   PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_ABORT_TX |
                   PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL,
    TYPES = NARROW_TYPES | PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_CALL_STACK,
    TRANSACTION_STATES = PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX,
    FOR_ANALYSIS = LEVELS | NARROW_TYPES | PERF_SAMPLE_BRANCH_ANY | TRANSACTION_STATES,
};

/*
 * A deferred filter lives in `sig_data`, under this tag. The kernel and other tools ignore that
 * field without `sigtrap` but carry it along, whereas perf refuses unknown branch_sample_type bits.
 */
enum { DEFERRED_TAG = 0x42524654, DEFERRED_TAG_SHIFT = 32 };

static const struct {
    const char *name;
    uint64_t bit;
} names[] = {
    {"any", PERF_SAMPLE_BRANCH_ANY},
    {"any_call", PERF_SAMPLE_BRANCH_ANY_CALL},
    {"any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN},
    {"call", PERF_SAMPLE_BRANCH_CALL},
    {"ind_call", PERF_SAMPLE_BRANCH_IND_CALL},
    {"ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP},
    {"cond", PERF_SAMPLE_BRANCH_COND},
    {"stack", PERF_SAMPLE_BRANCH_CALL_STACK},
    {"u", PERF_SAMPLE_BRANCH_USER},
    {"k", PERF_SAMPLE_BRANCH_KERNEL},
    {"hv", PERF_SAMPLE_BRANCH_HV},
    {"abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX},
    {"in_tx", PERF_SAMPLE_BRANCH_IN_TX},
    {"no_tx", PERF_SAMPLE_BRANCH_NO_TX},
    {"no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS},
    {"no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES},
    {"save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE},
    {"hw_index", PERF_SAMPLE_BRANCH_HW_INDEX},
    {"priv", BRANCH_SAMPLE_PRIV_SAVE},
    {"counter", BRANCH_SAMPLE_COUNTERS},
};

static const struct {
    const char *name;
    uint64_t accepted_by;
} kinds[BRANCH_KIND_COUNT] = {
    [BRANCH_NONE] = {"unknown"},
    [BRANCH_JUMP] = {"jmp"},
    [BRANCH_CONDITIONAL_JUMP] = {"cond", PERF_SAMPLE_BRANCH_COND},
    [BRANCH_INDIRECT_JUMP] = {"ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP},
    [BRANCH_CALL] = {"call", PERF_SAMPLE_BRANCH_CALL | PERF_SAMPLE_BRANCH_ANY_CALL},
    [BRANCH_INDIRECT_CALL] = {"ind_call",
                              PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_ANY_CALL},
    [BRANCH_RETURN] = {"ret", PERF_SAMPLE_BRANCH_ANY_RETURN},
    [BRANCH_SYSCALL] = {"syscall", PERF_SAMPLE_BRANCH_ANY_CALL},
    [BRANCH_SYSCALL_RETURN] = {"sysret", PERF_SAMPLE_BRANCH_ANY_RETURN},
    [BRANCH_EXCEPTION] = {"exception", PERF_SAMPLE_BRANCH_ANY_CALL},
    [BRANCH_INTERRUPT] = {"irq", PERF_SAMPLE_BRANCH_ANY_CALL},
    [BRANCH_EXCEPTION_RETURN] = {"eret", PERF_SAMPLE_BRANCH_ANY_RETURN},
    [BRANCH_TRACE_START] = {"trace_start"},
    [BRANCH_TRACE_END] = {"trace_end"},
    [BRANCH_TRANSACTION_ABORT] = {"abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX},
};

static uint64_t find_bit(const char *name)
{
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        if (strcasecmp(name, names[i].name) == 0)
            return names[i].bit;
    }
    return 0;
}

static struct error *refuse(const char *name, const char *cause, uint64_t allowed)
{
    CLEANUP(buffer_release) struct buffer choices = {0};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        if (names[i].bit & allowed)
            buffer_format(&choices, "%s%s", choices.size ? ", " : "", names[i].name);
    }
    return error_new("branch filter '%s' %s; choose from %s", name, cause, buffer_string(&choices));
}

static struct error *parse(const char *text, uint64_t allowed, uint64_t *filter)
{
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, text, ",");
    if (!words.count)
        return refuse(text, "is empty", allowed);
    uint64_t bits = 0;
    VECTOR_FOR_EACH (word, &words) {
        uint64_t bit = find_bit(*word);
        if (!(bit & allowed))
            return refuse(*word, bit ? "applies only while recording" : "is unknown", allowed);
        bits |= bit;
    }
    *filter = bits & TYPES ? bits : bits | PERF_SAMPLE_BRANCH_ANY;
    return NULL;
}

struct error *branch_filter_parse(const char *text, uint64_t *filter)
{
    return parse(text, UINT64_MAX, filter);
}

struct error *branch_filter_parse_for_analysis(const char *text, uint64_t *filter)
{
    return parse(text, FOR_ANALYSIS, filter);
}

bool branch_filter_selects_types(uint64_t filter)
{
    return (filter & TYPES) && !(filter & PERF_SAMPLE_BRANCH_ANY);
}

static uint64_t level_bit(enum cpu_mode mode)
{
    switch (mode) {
    case CPU_MODE_KERNEL:
    case CPU_MODE_GUEST_KERNEL:
        return PERF_SAMPLE_BRANCH_KERNEL;
    case CPU_MODE_HYPERVISOR:
        return PERF_SAMPLE_BRANCH_HV;
    default:
        return PERF_SAMPLE_BRANCH_USER;
    }
}

bool branch_filter_accepts(uint64_t filter, enum branch_kind kind, struct branch_info info,
                           enum cpu_mode target_mode)
{
    uint64_t state = info.in_transaction ? PERF_SAMPLE_BRANCH_IN_TX : PERF_SAMPLE_BRANCH_NO_TX;
    if ((filter & LEVELS) && !(filter & level_bit(target_mode)))
        return false;
    if ((filter & TRANSACTION_STATES) && !(filter & state))
        return false;
    return !branch_filter_selects_types(filter) ||
           (filter & kinds[info.aborted ? BRANCH_TRANSACTION_ABORT : kind].accepted_by);
}

bool branch_filter_defer(struct event_attr *attr)
{
    uint64_t filter = attr->branch_sample_type;
    if (!branch_filter_selects_types(filter) || (filter & PERF_SAMPLE_BRANCH_CALL_STACK) ||
        attr->sigtrap)
        return false;
    attr->branch_sample_type = (filter & ~(uint64_t)NARROW_TYPES) | PERF_SAMPLE_BRANCH_ANY;
    attr->sig_data = (uint64_t)DEFERRED_TAG << DEFERRED_TAG_SHIFT | (filter & NARROW_TYPES);
    return true;
}

uint64_t branch_filter_deferred(const struct event_attr *attr)
{
    bool is_tagged = !attr->sigtrap && attr->sig_data >> DEFERRED_TAG_SHIFT == DEFERRED_TAG;
    return is_tagged ? attr->sig_data & NARROW_TYPES : 0;
}

enum branch_kind branch_saved_kind(struct branch_info info)
{
    /* By PERF_BR_* number; system headers may lack the later names. */
    static const enum branch_kind by_type[16] = {
        BRANCH_NONE,           BRANCH_CONDITIONAL_JUMP,
        BRANCH_JUMP,           BRANCH_INDIRECT_JUMP,
        BRANCH_CALL,           BRANCH_INDIRECT_CALL,
        BRANCH_RETURN,         BRANCH_SYSCALL,
        BRANCH_SYSCALL_RETURN, BRANCH_CALL,
        BRANCH_RETURN,         BRANCH_EXCEPTION_RETURN,
        BRANCH_INTERRUPT,      BRANCH_EXCEPTION,
        BRANCH_NONE,           BRANCH_EXCEPTION,
    };
    enum { EXTENDED_ARM64_FIQ = 3 };
    if (info.type == BRANCH_TYPE_IS_EXTENDED && info.extended_type == EXTENDED_ARM64_FIQ)
        return BRANCH_INTERRUPT;
    return by_type[info.type];
}

const char *branch_kind_name(enum branch_kind kind)
{
    return kinds[kind].name;
}
