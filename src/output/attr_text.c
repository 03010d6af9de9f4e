#include "output/attr_text.h"

#include <inttypes.h>

#include "base/number.h"

#define RULE "------------------------------------------------------------\n"
#define NAME_AT(table, index) ((index) < ARRAY_COUNT(table) ? (table)[index] : NULL)

/* Lists end with a NULL name. */
struct bit_name {
    unsigned bit;
    const char *name;
};

static const struct bit_name sample_bits[] = {
    {0, "IP"},
    {1, "TID"},
    {2, "TIME"},
    {3, "ADDR"},
    {4, "READ"},
    {5, "CALLCHAIN"},
    {6, "ID"},
    {7, "CPU"},
    {8, "PERIOD"},
    {9, "STREAM_ID"},
    {10, "RAW"},
    {11, "BRANCH_STACK"},
    {12, "REGS_USER"},
    {13, "STACK_USER"},
    {16, "IDENTIFIER"},
    {17, "TRANSACTION"},
    {18, "REGS_INTR"},
    {15, "DATA_SRC"},
    {14, "WEIGHT"},
    {19, "PHYS_ADDR"},
    {20, "AUX"},
    {21, "CGROUP"},
    {22, "DATA_PAGE_SIZE"},
    {23, "CODE_PAGE_SIZE"},
    {24, "WEIGHT_STRUCT"},
    {0},
};

static const struct bit_name read_bits[] = {
    {0, "TOTAL_TIME_ENABLED"}, {1, "TOTAL_TIME_RUNNING"}, {2, "ID"}, {3, "GROUP"}, {4, "LOST"}, {0},
};

static const struct bit_name branch_bits[] = {
    {0, "USER"},       {1, "KERNEL"},     {2, "HV"},
    {3, "ANY"},        {4, "ANY_CALL"},   {5, "ANY_RETURN"},
    {6, "IND_CALL"},   {7, "ABORT_TX"},   {8, "IN_TX"},
    {9, "NO_TX"},      {10, "COND"},      {11, "CALL_STACK"},
    {12, "IND_JUMP"},  {13, "CALL"},      {14, "NO_FLAGS"},
    {15, "NO_CYCLES"}, {16, "TYPE_SAVE"}, {17, "HW_INDEX"},
    {18, "PRIV_SAVE"}, {19, "COUNTERS"},  {0},
};

static const char *const type_names[] = {
    "HARDWARE", "SOFTWARE", "TRACEPOINT", "HW_CACHE", "RAW", "BREAKPOINT",
};

static const char *const hardware_names[] = {
    "CPU_CYCLES",
    "INSTRUCTIONS",
    "CACHE_REFERENCES",
    "CACHE_MISSES",
    "BRANCH_INSTRUCTIONS",
    "BRANCH_MISSES",
    "BUS_CYCLES",
    "STALLED_CYCLES_FRONTEND",
    "STALLED_CYCLES_BACKEND",
    "REF_CPU_CYCLES",
};

static const char *const software_names[] = {
    "CPU_CLOCK",        "TASK_CLOCK",      "PAGE_FAULTS",     "CONTEXT_SWITCHES",
    "CPU_MIGRATIONS",   "PAGE_FAULTS_MIN", "PAGE_FAULTS_MAJ", "ALIGNMENT_FAULTS",
    "EMULATION_FAULTS", "DUMMY",           "BPF_OUTPUT",      "CGROUP_SWITCHES",
};

static const char *const cache_names[] = {"L1D", "L1I", "LL", "DTLB", "ITLB", "BPU", "NODE"};
static const char *const cache_operations[] = {"READ", "WRITE", "PREFETCH"};
static const char *const cache_results[] = {"ACCESS", "MISS"};

struct attr_writer {
    struct buffer *out;
    enum attr_layout layout;
    bool has_fields;
};

static void begin_field(struct attr_writer *writer, const char *name)
{
    if (writer->layout == ATTR_LAYOUT_BLOCK)
        buffer_format(writer->out, "\n  %-32s ", name);
    else
        buffer_format(writer->out, "%s%s%s", writer->has_fields ? ", " : "", name,
                      writer->layout == ATTR_LAYOUT_COLONS ? ": " : " = ");
    writer->has_fields = true;
}

static void put_number(struct attr_writer *writer, const char *name, uint64_t value)
{
    if (!value)
        return;
    begin_field(writer, name);
    buffer_unsigned(writer->out, value, 0);
}

static void put_hex(struct attr_writer *writer, const char *name, uint64_t value)
{
    if (!value)
        return;
    begin_field(writer, name);
    buffer_format(writer->out, "%#" PRIx64, value);
}

static void put_bits(struct attr_writer *writer, const char *name, uint64_t value,
                     const struct bit_name *bits)
{
    if (!value)
        return;
    begin_field(writer, name);
    const char *separator = "";
    for (; bits->name; bits++) {
        if (value >> bits->bit & 1) {
            buffer_format(writer->out, "%s%s", separator, bits->name);
            separator = "|";
        }
    }
}

static void put_type(struct attr_writer *writer, uint32_t type, const char *pmu)
{
    const char *name = NAME_AT(type_names, type);
    begin_field(writer, "type");
    buffer_unsigned(writer->out, type, 0);
    if (pmu && (!name || type == PERF_TYPE_RAW))
        buffer_format(writer->out, " (%s)", pmu);
    else if (name)
        buffer_format(writer->out, " (PERF_TYPE_%s)", name);
}

static void describe_generic_config(struct buffer *out, const struct event_attr *attr)
{
    uint32_t config = (uint32_t)attr->config; /* the upper half names a PMU */
    const char *cache = NAME_AT(cache_names, bits_extract(config, 0, 8));
    const char *operation = NAME_AT(cache_operations, bits_extract(config, 8, 8));
    const char *result = NAME_AT(cache_results, bits_extract(config, 16, 8));
    if (attr->type == PERF_TYPE_HARDWARE && config < ARRAY_COUNT(hardware_names))
        buffer_format(out, "PERF_COUNT_HW_%s", hardware_names[config]);
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config < ARRAY_COUNT(software_names))
        buffer_format(out, "PERF_COUNT_SW_%s", software_names[config]);
    if (attr->type == PERF_TYPE_HW_CACHE && cache && operation && result)
        buffer_format(out,
                      "PERF_COUNT_HW_CACHE_RESULT_%s | PERF_COUNT_HW_CACHE_OP_%s | "
                      "PERF_COUNT_HW_CACHE_%s",
                      result, operation, cache);
}

static void put_config(struct attr_writer *writer, const struct event_attr *attr,
                       struct attr_names names)
{
    CLEANUP(buffer_release) struct buffer generic = {0};
    describe_generic_config(&generic, attr);
    begin_field(writer, "config");
    buffer_format(writer->out, "%#" PRIx64, attr->config);
    if (generic.size && names.pmu && attr->config > UINT32_MAX)
        buffer_format(writer->out, " (%s/%s/)", names.pmu, buffer_string(&generic));
    else if (generic.size || names.config)
        buffer_format(writer->out, " (%s)", generic.size ? buffer_string(&generic) : names.config);
}

#define PUT_NUMBER(field) put_number(writer, #field, attr->field)
#define PUT_HEX(field) put_hex(writer, #field, attr->field)

static void put_flags(struct attr_writer *writer, const struct event_attr *attr)
{
    PUT_NUMBER(disabled);
    PUT_NUMBER(inherit);
    PUT_NUMBER(pinned);
    PUT_NUMBER(exclusive);
    PUT_NUMBER(exclude_user);
    PUT_NUMBER(exclude_kernel);
    PUT_NUMBER(exclude_hv);
    PUT_NUMBER(exclude_idle);
    PUT_NUMBER(mmap);
    PUT_NUMBER(comm);
    PUT_NUMBER(freq);
    PUT_NUMBER(inherit_stat);
    PUT_NUMBER(enable_on_exec);
    PUT_NUMBER(task);
    PUT_NUMBER(watermark);
    PUT_NUMBER(precise_ip);
    PUT_NUMBER(mmap_data);
    PUT_NUMBER(sample_id_all);
    PUT_NUMBER(exclude_host);
    PUT_NUMBER(exclude_guest);
    PUT_NUMBER(exclude_callchain_kernel);
    PUT_NUMBER(exclude_callchain_user);
    PUT_NUMBER(mmap2);
    PUT_NUMBER(comm_exec);
    PUT_NUMBER(use_clockid);
    PUT_NUMBER(context_switch);
    PUT_NUMBER(write_backward);
    PUT_NUMBER(namespaces);
    PUT_NUMBER(ksymbol);
    PUT_NUMBER(bpf_event);
    PUT_NUMBER(aux_output);
    PUT_NUMBER(cgroup);
    PUT_NUMBER(text_poke);
    PUT_NUMBER(build_id);
    PUT_NUMBER(inherit_thread);
    PUT_NUMBER(remove_on_exec);
    PUT_NUMBER(sigtrap);
    PUT_NUMBER(defer_callchain);
    PUT_NUMBER(defer_output);
}

static void put_settings(struct attr_writer *writer, const struct event_attr *attr)
{
    put_number(writer, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
    PUT_NUMBER(bp_type);
    put_hex(writer, "{ bp_addr, config1 }", attr->config1);
    put_hex(writer, "{ bp_len, config2 }", attr->config2);
    put_bits(writer, "branch_sample_type", attr->branch_sample_type, branch_bits);
    PUT_HEX(sample_regs_user);
    PUT_NUMBER(sample_stack_user);
    if (attr->clockid) {
        begin_field(writer, "clockid");
        buffer_signed(writer->out, attr->clockid, 0);
    }
    PUT_HEX(sample_regs_intr);
    PUT_NUMBER(aux_watermark);
    PUT_NUMBER(sample_max_stack);
    PUT_NUMBER(aux_sample_size);
    PUT_NUMBER(sig_data);
    put_number(writer, "aux_start_paused", bits_extract(attr->aux_action, 0, 1));
    put_number(writer, "aux_pause", bits_extract(attr->aux_action, 1, 1));
    put_number(writer, "aux_resume", bits_extract(attr->aux_action, 2, 1));
    PUT_HEX(config3);
    PUT_HEX(config4);
}

void attr_text(struct buffer *out, const struct event_attr *attr, const struct attr_names *names,
               enum attr_layout layout)
{
    struct attr_writer *writer = &(struct attr_writer){out, layout};
    struct attr_names known = names ? *names : (struct attr_names){0};
    if (layout == ATTR_LAYOUT_BLOCK)
        buffer_text(out, RULE "perf_event_attr:");
    put_type(writer, attr->type, known.pmu);
    PUT_NUMBER(size);
    put_config(writer, attr, known);
    put_number(writer, "{ sample_period, sample_freq }", attr->sample_period);
    put_bits(writer, "sample_type", attr->sample_type, sample_bits);
    put_bits(writer, "read_format", attr->read_format, read_bits);
    put_flags(writer, attr);
    put_settings(writer, attr);
    if (layout == ATTR_LAYOUT_BLOCK)
        buffer_text(out, "\n" RULE);
}
