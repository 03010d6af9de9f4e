/* The description of the trace units in AUXTRACE_INFO. */
#include <inttypes.h>

#include "base/number.h"
#include "hwtrace/input/cs_etm.h"

#define MAGIC_ETM3 UINT64_C(0x3030303030303030)
#define MAGIC_ETM4 UINT64_C(0x4040404040404040)
#define MAGIC_ETE UINT64_C(0x5050505050505050)

enum { NEWEST_VERSION = 2, TIMESTAMP_SOURCE_VIRTUAL = 1 };

enum { ETM3_CR, ETM3_TRACE_ID, ETM3_CCER, ETM3_IDR, ETM3_WORDS };
enum {
    ETM4_CONFIG,
    ETM4_TRACE_ID,
    ETM4_IDR0,
    ETM4_IDR1,
    ETM4_IDR2,
    ETM4_IDR8,
    ETM4_AUTHSTATUS,
    ETM4_WORDS, /* the timestamp source may follow, in ETE after TRCDEVARCH */
    MOST_WORDS = ETM4_WORDS + 2,
};

static struct trace_unit unit_from(uint64_t magic, const uint32_t *words)
{
    if (magic == MAGIC_ETM3)
        return (struct trace_unit){PROTOCOL_ETM3, .config = words[ETM3_CR],
                                   .ccer = words[ETM3_CCER], .idr = words[ETM3_IDR]};
    return (struct trace_unit){
        magic == MAGIC_ETE ? PROTOCOL_ETE : PROTOCOL_ETM4,
        .has_virtual_time = words[ETM4_WORDS + (magic == MAGIC_ETE)] == TIMESTAMP_SOURCE_VIRTUAL,
        .config = words[ETM4_CONFIG],
        .idr0 = words[ETM4_IDR0],
        .idr1 = words[ETM4_IDR1],
        .idr2 = words[ETM4_IDR2],
        .idr8 = words[ETM4_IDR8],
    };
}

static struct error *read_unit(struct cursor *info, uint64_t version, struct trace_input *input)
{
    uint64_t magic = cursor_u64(info), cpu = cursor_u64(info);
    uint64_t needed = magic == MAGIC_ETM3 ? ETM3_WORDS : ETM4_WORDS;
    uint64_t count = version ? cursor_u64(info) : needed;
    struct cursor block = cursor_over(cursor_take_array(info, count, sizeof(uint64_t)), info->swap);
    if (info->failed || count < needed)
        return error_new("the description of its trace units is cut short; record it again");
    if (magic != MAGIC_ETM3 && magic != MAGIC_ETM4 && magic != MAGIC_ETE)
        return error_new("has a kind of trace unit that perch does not know (%#" PRIx64
                         "); use --no-itrace to read the rest",
                         magic);
    uint32_t words[MOST_WORDS];
    for (size_t at = 0; at < MOST_WORDS; at++)
        words[at] = (uint32_t)cursor_u64(&block);
    struct trace_unit *unit = vector_push(&input->units, unit_from(magic, words));
    unit->cpu = (uint32_t)cpu;
    unit->sink = ANY_SINK;
    unit->trace_id = words[ETM4_TRACE_ID] & 0x7f;
    trace_unit_refine_protocol(unit);
    return NULL;
}

struct error *cs_etm_read_units(struct cursor info, struct trace_input *input, uint32_t *pmu_type)
{
    uint64_t version = cursor_u64(&info), type_and_count = cursor_u64(&info);
    cursor_skip(&info, sizeof(uint64_t)); /* snapshot mode, which each AUX record tells too */
    if (version > NEWEST_VERSION)
        return error_new("has version %" PRIu64 " of CoreSight's metadata, and perch knows up to "
                         "%d; use --no-itrace to read the rest",
                         version, NEWEST_VERSION);
    *pmu_type = (uint32_t)(type_and_count >> 32);
    /* A count of 0 is read as 1, so that it fails like any other that is wrong. */
    for (uint32_t left = MAX((uint32_t)type_and_count, 1); left; left--)
        TRY(read_unit(&info, version, input));
    return NULL;
}
