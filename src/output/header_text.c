#include "output/header_text.h"

#include <inttypes.h>
#include <time.h>

#include "base/number.h"
#include "base/quantity_text.h"
#include "base/text.h"
#include "output/event_text.h"
#include "output/header/features.h"
#include "perfdata/records.h"
#include "perfdata/wall_clock.h"

#define RULE "# ========\n"

const char *feature_text_next(struct feature_text *text)
{
    return text_printable(&text->arena, feature_read_text(&text->in));
}

static void print_cpu_count(struct feature_text *text)
{
    uint32_t available = cursor_u32(&text->in), online = cursor_u32(&text->in);
    buffer_format(text->out, "# nrcpus online : %u\n# nrcpus avail : %u\n", online, available);
}

static void print_total_memory(struct feature_text *text)
{
    buffer_format(text->out, "# total memory : %" PRIu64 " kB\n", cursor_u64(&text->in));
}

static void print_command_line(struct feature_text *text)
{
    buffer_text(text->out, "# cmdline : ");
    FEATURE_FOR_EACH (i, text) {
        for (const char *at = feature_text_next(text); *at; at++) {
            if (*at == '\'')
                buffer_char(text->out, '\\');
            buffer_char(text->out, *at);
        }
        buffer_char(text->out, ' ');
    }
    buffer_char(text->out, '\n');
}

static void print_events(struct feature_text *text)
{
    VECTOR_FOR_EACH (entry, &text->recording->events) {
        const struct event *event = *entry;
        if (event->is_synthesized)
            continue;
        buffer_format(text->out, "# event : name = %s, , ", event->name);
        VECTOR_FOR_EACH (id, &event->ids)
            buffer_format(text->out, "%s %" PRIu64, id == event->ids.items ? "id = {" : ",", *id);
        buffer_text(text->out, event->ids.count ? " }, " : "");
        event_attr_text(text->out, text->recording, event, ATTR_LAYOUT_EQUALS);
        buffer_char(text->out, '\n');
    }
}

static void print_pmus(struct feature_text *text)
{
    const char *separator = "";
    buffer_text(text->out, "# pmu mappings: ");
    FEATURE_FOR_EACH (i, text) {
        uint32_t type = cursor_u32(&text->in);
        buffer_format(text->out, "%s%s = %u", separator, feature_text_next(text), type);
        separator = ", ";
    }
    buffer_text(text->out, *separator ? "\n" : "not available\n");
}

static void print_groups(struct feature_text *text)
{
    const event_list *events = &text->recording->events;
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i]->group_size < 2)
            continue;
        buffer_text(text->out, "# group: ");
        i += event_group_text(text->out, events, i) - 1;
        buffer_char(text->out, '\n');
    }
}

static void print_sample_times(struct feature_text *text)
{
    uint64_t first = cursor_u64(&text->in), last = cursor_u64(&text->in);
    buffer_text(text->out, "# time of first sample : ");
    seconds_text(text->out, first, 0, false);
    buffer_text(text->out, "\n# time of last sample : ");
    seconds_text(text->out, last, 0, false);
    buffer_format(text->out, "\n# sample duration : %10.3f ms\n", (double)(last - first) / 1e6);
}

static void print_clock_resolution(struct feature_text *text)
{
    uint64_t nanoseconds = cursor_u64(&text->in);
    buffer_format(text->out, "# clockid frequency: %" PRIu64 " MHz\n",
                  nanoseconds ? 1000 / nanoseconds : 0);
}

static void print_directory_version(struct feature_text *text)
{
    buffer_format(text->out, "# directory data version : %" PRIu64 "\n", cursor_u64(&text->in));
}

static void print_compression(struct feature_text *text)
{

    cursor_skip(&text->in, sizeof(uint32_t)); /* version */
    uint32_t type = cursor_u32(&text->in), level = cursor_u32(&text->in);
    buffer_format(text->out, "# compressed : %s, level = %d, ratio = %u\n",
                  type == COMPRESSION_ZSTD ? "Zstd" : "Unknown", (int32_t)level,
                  cursor_u32(&text->in));
}

static const char *read_capabilities(struct feature_text *text)
{
    CLEANUP(buffer_release) struct buffer list = {0};
    FEATURE_FOR_EACH (i, text) {
        const char *name = feature_text_next(text);
        buffer_format(&list, "%s%s=%s", i ? ", " : "", name, feature_text_next(text));
    }
    return list.size ? arena_text(&text->arena, list.data, list.size) : "not available";
}

static void print_cpu_capabilities(struct feature_text *text)
{
    buffer_format(text->out, "# cpu pmu capabilities: %s\n", read_capabilities(text));
}

static void print_pmu_capabilities(struct feature_text *text)
{
    FEATURE_FOR_EACH (i, text) {
        const char *list = read_capabilities(text);
        buffer_format(text->out, "# %s pmu capabilities: %s\n", feature_text_next(text), list);
    }
}

static void print_reference_time(struct feature_text *text)
{
    struct wall_clock clock = wall_clock_read(&text->in);
    const char *name = wall_clock_source_name(&clock);
    buffer_format(text->out, "# clockid: %s (%u)\n# reference time: ", name, clock.clock_id);
    date_text(text->out, clock.time_of_day, false);
    buffer_text(text->out, " = ");
    seconds_text(text->out, clock.time_of_day, 0, false);
    buffer_text(text->out, " (TOD) = ");
    seconds_text(text->out, clock.sample_time, 0, true);
    buffer_format(text->out, " (%s)\n", name);
}

static void print_elf_machine(struct feature_text *text)
{
    uint32_t machine = cursor_u32(&text->in), flags = cursor_u32(&text->in);
    buffer_format(text->out, "# e_machine : %u\n#   e_flags : %u\n", machine, flags);
}

static void print_cache_line_size(struct feature_text *text)
{
    buffer_format(text->out, "# cacheline size: %u\n", cursor_u32(&text->in));
}

static const struct feature_form {
    const char *name;
    feature_printer *print;
    const char *label;  /* of a feature that is one string */
    const char *remark; /* for one whose presence says it all */
    bool is_long;       /* shown only with -I */
} forms[] = {
    [FEATURE_TRACING_DATA] = {"TRACING_DATA"},
    [FEATURE_BUILD_ID] = {"BUILD_ID"},
    [FEATURE_HOSTNAME] = {"HOSTNAME", .label = "hostname"},
    [FEATURE_OS_RELEASE] = {"OSRELEASE", .label = "os release"},
    [FEATURE_VERSION] = {"VERSION", .label = "perf version"},
    [FEATURE_ARCH] = {"ARCH", .label = "arch"},
    [FEATURE_CPU_COUNT] = {"NRCPUS", print_cpu_count},
    [FEATURE_CPU_DESCRIPTION] = {"CPUDESC", .label = "cpudesc"},
    [FEATURE_CPU_ID] = {"CPUID", .label = "cpuid"},
    [FEATURE_TOTAL_MEMORY] = {"TOTAL_MEM", print_total_memory},
    [FEATURE_COMMAND_LINE] = {"CMDLINE", print_command_line},
    [FEATURE_EVENT_DESCRIPTION] = {"EVENT_DESC", print_events},
    [FEATURE_CPU_TOPOLOGY] = {"CPU_TOPOLOGY", print_cpu_topology, .is_long = true},
    [FEATURE_NUMA_TOPOLOGY] = {"NUMA_TOPOLOGY", print_numa_topology, .is_long = true},
    [FEATURE_BRANCH_STACK] = {"BRANCH_STACK", .remark = "contains samples with branch stack"},
    [FEATURE_PMU_MAPPINGS] = {"PMU_MAPPINGS", print_pmus},
    [FEATURE_GROUP_DESCRIPTION] = {"GROUP_DESC", print_groups},
    [FEATURE_AUXTRACE] = {"AUXTRACE", .remark = "contains AUX area data (e.g. instruction trace)"},
    [FEATURE_STAT] = {"STAT", .remark = "contains stat data"},
    [FEATURE_CACHE] = {"CACHE", print_caches, .is_long = true},
    [FEATURE_SAMPLE_TIME] = {"SAMPLE_TIME", print_sample_times},
    [FEATURE_MEMORY_TOPOLOGY] = {"MEM_TOPOLOGY", print_memory_topology, .is_long = true},
    [FEATURE_CLOCK_ID] = {"CLOCKID", print_clock_resolution},
    [FEATURE_DIRECTORY_FORMAT] = {"DIR_FORMAT", print_directory_version},
    [FEATURE_BPF_PROGRAM_INFO] = {"BPF_PROG_INFO", print_bpf_programs},
    [FEATURE_BPF_BTF] = {"BPF_BTF", print_bpf_types},
    [FEATURE_COMPRESSED] = {"COMPRESSED", print_compression},
    [FEATURE_CPU_PMU_CAPABILITIES] = {"CPU_PMU_CAPS", print_cpu_capabilities},
    [FEATURE_CLOCK_DATA] = {"CLOCK_DATA", print_reference_time},
    [FEATURE_HYBRID_TOPOLOGY] = {"HYBRID_TOPOLOGY", print_hybrid_topology, .is_long = true},
    [FEATURE_PMU_CAPABILITIES] = {"PMU_CAPS", print_pmu_capabilities},
    [FEATURE_CPU_DOMAIN_INFO] = {"CPU_DOMAIN_INFO", print_scheduler_domains, .is_long = true},
    [FEATURE_ELF_MACHINE] = {"E_MACHINE", print_elf_machine},
    [FEATURE_CACHE_LINE_SIZE] = {"CLN_SIZE", print_cache_line_size},
};

void header_feature_text(struct buffer *out, const struct recording *recording, uint64_t feature,
                         struct span bytes)
{
    if (feature >= ARRAY_COUNT(forms))
        return;
    const struct feature_form *form = &forms[feature];
    struct feature_text text = {out, cursor_over(bytes, recording->swap), recording};
    size_t start = out->size;
    if (form->remark)
        buffer_format(out, "# %s\n", form->remark);
    else if (form->label)
        buffer_format(out, "# %s : %s\n", form->label, bytes.size ? feature_text_next(&text) : "");
    else if (form->print)
        form->print(&text);
    arena_release(&text.arena);
    if (text.in.failed)
        out->size = start;
    if (text.in.failed && bytes.size)
        buffer_format(out, "# %s info is damaged\n", form->name);
}

static void print_features(struct buffer *out, const struct recording *recording, bool is_full)
{
    for (size_t feature = 1; feature < ARRAY_COUNT(forms); feature++) {
        if (!recording->features[feature].data)
            continue;
        if (forms[feature].is_long && !is_full)
            buffer_format(out, "# %s info available, use -I to display\n", forms[feature].name);
        else
            header_feature_text(out, recording, feature, recording->features[feature]);
    }
}

static void print_missing_features(struct buffer *out, const struct recording *recording)
{
    buffer_text(out, "# missing features: ");
    for (size_t feature = 1; feature < ARRAY_COUNT(forms); feature++)
        if (!recording->features[feature].data)
            buffer_format(out, "%s ", forms[feature].name);
    buffer_char(out, '\n');
}

void header_text(struct buffer *out, const struct recording *recording, bool is_full)
{
    char date[32];
    time_t modified_at = (time_t)recording->modified_at;
    uint64_t offset = recording->is_pipe_format ? 0 : recording->data_offset;
    uint64_t size = recording->is_pipe_format ? 0 : recording->data_size;
    buffer_format(out,
                  RULE "# captured on    : %s"
                       "# header version : 1\n"
                       "# data offset    : %" PRIu64 "\n"
                       "# data size      : %" PRIu64 "\n"
                       "# feat offset    : %" PRIu64 "\n",
                  ctime_r(&modified_at, date) ? date : "unknown\n", offset, size, offset + size);
    if (recording->is_pipe_format)
        buffer_text(out, RULE "#\n");
    print_features(out, recording, is_full);
    if (!recording->is_pipe_format) {
        print_missing_features(out, recording);
        buffer_text(out, RULE "#\n");
    }
}
