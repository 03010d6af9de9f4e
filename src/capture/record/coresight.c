#include "capture/record/coresight.h"

#include "linux/sysfs.h"

enum { AUXTRACE_TYPE_CS_ETM = 3, FIRST_TRACE_ID = 0x10 };

enum unit_kind { UNIT_ETM3 = 0x30, UNIT_ETM4 = 0x40, UNIT_ETE = 0x50 }; /* a byte of its magic */

struct trace_unit {
    enum unit_kind kind;
    uint64_t idr0, idr1, idr2, idr8, authentication, architecture; /* ETMv4 and ETE */
    uint64_t code_extension, identity;                             /* ETMv3 and PTM */
    bool has_timestamp_source;
    int64_t timestamp_source;
};

static bool read_register(const struct pmu *pmu, int cpu, const char *name, uint64_t *value)
{
    return sysfs_number(value, pmu->directory, "cpu%d/%s", cpu, name);
}

/* False if the CPU has no trace unit. */
static bool read_unit(const struct pmu *pmu, int cpu, struct trace_unit *unit)
{
    enum { ETE_ARCHITECTURE = 0x5a13 };
    *unit = (struct trace_unit){.kind = UNIT_ETM3, .timestamp_source = -1};
    if (!read_register(pmu, cpu, "trcidr/trcidr0", &unit->idr0))
        return read_register(pmu, cpu, "mgmt/etmccer", &unit->code_extension) &&
               read_register(pmu, cpu, "mgmt/etmidr", &unit->identity);
    read_register(pmu, cpu, "mgmt/trcdevarch", &unit->architecture);
    unit->kind = (uint16_t)unit->architecture == ETE_ARCHITECTURE ? UNIT_ETE : UNIT_ETM4;
    AUTO_FREE char *source = sysfs_text(pmu->directory, "cpu%d/ts_source", cpu);
    unit->has_timestamp_source = source != NULL;
    if (source)
        unit->timestamp_source = strtol(source, NULL, 0);
    return read_register(pmu, cpu, "trcidr/trcidr1", &unit->idr1) &&
           read_register(pmu, cpu, "trcidr/trcidr2", &unit->idr2) &&
           read_register(pmu, cpu, "trcidr/trcidr8", &unit->idr8) &&
           read_register(pmu, cpu, "mgmt/trcauthstatus", &unit->authentication);
}

/* Kernels move the options about, so each is found by its name. */
static bool is_on(const struct selected_event *event, const char *term)
{
    struct pmu_format format;
    return pmu_find_format(event->pmu, term, &format) && pmu_format_get(format, &event->attr);
}

static bool is_left_open(const struct selected_event *event, const char *term,
                         struct pmu_format *format)
{
    return pmu_find_format(event->pmu, term, format) &&
           !(event->given_config_bits[format->word] & format->mask);
}

bool coresight_has_timestamps(const struct selected_event *event, const struct target *target)
{
    struct pmu_format format;
    return is_on(event, "timestamp") ||
           (!target->is_per_thread && is_left_open(event, "timestamp", &format));
}

/* A kernel at EL2 keeps the thread in CONTEXTIDR_EL2, and makes "contextid" mean that one. */
static bool traces_context_of_el1(const struct selected_event *event)
{
    struct pmu_format format;
    return is_on(event,
                 pmu_find_format(event->pmu, "contextid1", &format) ? "contextid1" : "contextid");
}

static struct error *choose_sink(struct selected_event *event)
{
    const struct pmu *pmu = event->pmu;
    struct pmu_format format = {.word = 2, .mask = UINT32_MAX};
    uint64_t id;
    if (!sysfs_number(&id, pmu->directory, "sinks/%s", event->terms.sink)) {
        CLEANUP(text_list_release) text_list sinks = {0};
        CLEANUP(buffer_release) struct buffer known = {0};
        sysfs_names(&sinks, pmu->directory, "sinks");
        VECTOR_FOR_EACH (sink, &sinks)
            buffer_format(&known, " %s", *sink);
        return error_new("there is no sink '%s'; this machine has%s", event->terms.sink,
                         sinks.count ? buffer_string(&known) : " none");
    }
    pmu_find_format(pmu, "sinkid", &format);
    pmu_format_set(format, &event->attr, id);
    return NULL;
}

/* The term that asks for something that the unit lacks, or NULL. */
static const char *unsupported_term(const struct selected_event *event,
                                    const struct trace_unit *unit)
{
    enum { FOUR_BYTES = 4 };
    if (unit->kind == UNIT_ETM3)
        return NULL;
    if (is_on(event, "timestamp") && !bits_extract(unit->idr0, 24, 5))
        return "timestamp";
    if (traces_context_of_el1(event) && bits_extract(unit->idr2, 5, 5) != FOUR_BYTES)
        return "contextid";
    if (is_on(event, "contextid2") &&
        (!bits_extract(unit->idr2, 29, 2) || bits_extract(unit->idr2, 10, 5) < FOUR_BYTES))
        return "contextid";
    return NULL;
}

struct error *coresight_configure(struct selected_event *event, const struct target *target)
{
    static const char *const per_cpu_terms[] = {"timestamp", "contextid"};
    struct pmu_format format;
    event->attr.sample_period = 1;
    if (event->terms.sink)
        TRY(choose_sink(event));
    for (size_t i = 0; !target->is_per_thread && i < ARRAY_COUNT(per_cpu_terms); i++)
        if (is_left_open(event, per_cpu_terms[i], &format))
            pmu_format_set(format, &event->attr, 1);

    vector_release(&event->cpus);
    VECTOR_FOR_EACH (cpu, &target->cpus) {
        struct trace_unit unit;
        if (!read_unit(event->pmu, *cpu, &unit))
            continue;
        const char *term = unsupported_term(event, &unit);
        if (term)
            return error_new("the trace unit of CPU %d lacks %s; use cs_etm/%s=0/ or --per-thread",
                             *cpu, term, term);
        cpu_list_add(&event->cpus, *cpu);
    }
    if (!event->cpus.count)
        return error_new("no CPU to be watched has a trace unit; load the coresight-etm4x module");
    return NULL;
}

/* TRCCONFIGR, as the kernel will program it. */
static uint64_t etm4_configuration(const struct selected_event *event)
{
    return (uint64_t)is_on(event, "branch_broadcast") << 3 | is_on(event, "cycacc") << 4 |
           traces_context_of_el1(event) << 6 | is_on(event, "contextid2") * (1 << 7 | 1 << 15) |
           is_on(event, "timestamp") << 11 | is_on(event, "retstack") << 12;
}

/* ETMCR, likewise. */
static uint64_t etm3_control(const struct selected_event *event)
{
    enum { FOUR_BYTE_CONTEXT = 3 << 14 };
    return (uint64_t)is_on(event, "cycacc") << 12 |
           traces_context_of_el1(event) * FOUR_BYTE_CONTEXT | is_on(event, "timestamp") << 28 |
           is_on(event, "retstack") << 29;
}

static void encode_unit(struct encoder encoder, const struct selected_event *event, int cpu,
                        const struct trace_unit *unit)
{
    /* What older kernels use. Newer ones announce their own choice in AUX_OUTPUT_HW_ID records. */
    uint64_t trace_id = FIRST_TRACE_ID + 2 * (uint64_t)cpu;
    uint64_t source = (uint64_t)unit->timestamp_source;
    uint64_t etm3[] = {etm3_control(event), trace_id, unit->code_extension, unit->identity};
    uint64_t etm4[] = {etm4_configuration(event),
                       trace_id,
                       unit->idr0,
                       unit->idr1,
                       unit->idr2,
                       unit->idr8,
                       unit->authentication,
                       unit->kind == UNIT_ETE ? unit->architecture : source,
                       source};
    size_t count = unit->kind == UNIT_ETM3 ? ARRAY_COUNT(etm3)
                                           : ARRAY_COUNT(etm4) - (unit->kind == UNIT_ETM4) -
                                                 !unit->has_timestamp_source;
    encode_u64(encoder, unit->kind * UINT64_C(0x0101010101010101));
    encode_u64(encoder, (uint64_t)cpu);
    encode_u64(encoder, count);
    encode_words(encoder, unit->kind == UNIT_ETM3 ? etm3 : etm4, count);
}

struct error *coresight_encode_metadata(struct encoder encoder, const struct selected_event *event,
                                        bool is_snapshot)
{
    CLEANUP(buffer_release) struct buffer units = {0};
    /*
     * Version 2 keeps perf 6.1 from decoding with the wrong trace IDs. Kernels began to choose
     * those in the release that also began to show the timestamp source.
     */
    uint64_t version = 1;
    VECTOR_FOR_EACH (cpu, &event->cpus) {
        struct trace_unit unit;
        if (!read_unit(event->pmu, *cpu, &unit))
            return error_new("%s: the trace unit of CPU %d has gone", event->name, *cpu);
        version = unit.has_timestamp_source ? 2 : version;
        encode_unit((struct encoder){&units}, event, *cpu, &unit);
    }
    size_t start = encode_record_begin(encoder, RECORD_AUXTRACE_INFO, 0);
    encode_u32(encoder, AUXTRACE_TYPE_CS_ETM);
    encode_u32(encoder, 0);
    encode_u64(encoder, version);
    encode_u64(encoder, (uint64_t)event->pmu->type << 32 | event->cpus.count);
    encode_u64(encoder, is_snapshot);
    buffer_append(encoder.out, units.data, units.size);
    if (!encode_record_end(encoder, start))
        return error_new("%s: %zu trace units are more than the format can describe; use -C",
                         event->name, event->cpus.count);
    return NULL;
}
