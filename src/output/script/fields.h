/* Which fields a line has: the defaults for each type of event, and what -F makes of them. */
#pragma once

#include "base/error.h"
#include "perfdata/recording.h"

/* A set of the fields below. */
typedef uint64_t field_set;

#define FIELD_COMM ((field_set)1 << 0)
#define FIELD_PID ((field_set)1 << 1)
#define FIELD_TID ((field_set)1 << 2)
#define FIELD_CPU ((field_set)1 << 3)
#define FIELD_MISC ((field_set)1 << 4)
#define FIELD_TIME_OF_DAY ((field_set)1 << 5)
#define FIELD_TIME ((field_set)1 << 6)
#define FIELD_PERIOD ((field_set)1 << 7)
#define FIELD_EVENT ((field_set)1 << 8)
#define FIELD_FLAGS ((field_set)1 << 9)
#define FIELD_CALL_INDENT ((field_set)1 << 10)
#define FIELD_TRACE ((field_set)1 << 11)
#define FIELD_ADDR ((field_set)1 << 12)
#define FIELD_DATA_SOURCE ((field_set)1 << 13)
#define FIELD_WEIGHT ((field_set)1 << 14)
#define FIELD_INSTRUCTION_LATENCY ((field_set)1 << 15)
#define FIELD_RETIRE_LATENCY ((field_set)1 << 16)
#define FIELD_CGROUP ((field_set)1 << 17)
#define FIELD_IP ((field_set)1 << 18)
#define FIELD_SYMBOL ((field_set)1 << 19)
#define FIELD_SYMBOL_OFFSET ((field_set)1 << 20)
#define FIELD_BINARY ((field_set)1 << 21)
#define FIELD_BINARY_OFFSET ((field_set)1 << 22)
#define FIELD_SOURCE_LINE ((field_set)1 << 23)
#define FIELD_INTERRUPT_REGISTERS ((field_set)1 << 24)
#define FIELD_USER_REGISTERS ((field_set)1 << 25)
#define FIELD_BRANCHES ((field_set)1 << 26)
#define FIELD_BRANCH_SYMBOLS ((field_set)1 << 27)
#define FIELD_BRANCH_OFFSETS ((field_set)1 << 28)
#define FIELD_BPF_OUTPUT ((field_set)1 << 29)
#define FIELD_INSTRUCTION_SIZE ((field_set)1 << 30)
#define FIELD_INSTRUCTION ((field_set)1 << 31)
#define FIELD_DISASSEMBLY ((field_set)1 << 32)
#define FIELD_BLOCK_BYTES ((field_set)1 << 33)
#define FIELD_BLOCK_SIZES ((field_set)1 << 34)
#define FIELD_BLOCK_DISASSEMBLY ((field_set)1 << 35)
#define FIELD_PHYSICAL_ADDRESS ((field_set)1 << 36)
#define FIELD_DATA_PAGE_SIZE ((field_set)1 << 37)
#define FIELD_CODE_PAGE_SIZE ((field_set)1 << 38)
#define FIELD_SOURCE_CODE ((field_set)1 << 39)

#define BRANCH_STACK_FIELDS (FIELD_BRANCHES | FIELD_BRANCH_SYMBOLS | FIELD_BRANCH_OFFSETS)
#define INSTRUCTION_FIELDS (FIELD_INSTRUCTION_SIZE | FIELD_INSTRUCTION | FIELD_DISASSEMBLY)
#define BLOCK_FIELDS (FIELD_BLOCK_BYTES | FIELD_BLOCK_SIZES | FIELD_BLOCK_DISASSEMBLY)

/* Events of one class share their fields. */
enum event_class {
    CLASS_HARDWARE,
    CLASS_SOFTWARE,
    CLASS_TRACEPOINT,
    CLASS_CACHE,
    CLASS_RAW,
    CLASS_BREAKPOINT,
    CLASS_OTHER,
    CLASS_COUNT,
};

static inline enum event_class event_class_of(const struct event *event)
{
    return event->attr.type < CLASS_OTHER ? (enum event_class)event->attr.type : CLASS_OTHER;
}

/* What the user asked for. A zeroed request asks for the defaults. */
struct field_request {
    struct class_request {
        bool is_given, replaces_defaults;
        field_set added, removed;
    } classes[CLASS_COUNT];
};

/* Takes in one -F: "comm,ip", "+pid,-period", or either after "hw:", "sw:", "trace:" and so on. */
struct error *field_request_add(struct field_request *request, const char *text);

/*
 * The fields of each class for this recording. A default field that an event has no data for is
 * left out; one that the user named is an error.
 */
struct error *field_request_settle(const struct field_request *request,
                                   const struct recording *recording, bool shows_call_chains,
                                   field_set settled[CLASS_COUNT]);
