#include "output/record_text.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "base/number.h"
#include "base/quantity_text.h"
#include "perfdata/records.h"

/* A printer leaves the newline to its caller, and fails the cursor if the record is too short. */
typedef void record_printer(struct buffer *out, const struct record *record, struct cursor *body);

/* A text in a field of fixed size, which it may fill. */
static void put_field(struct buffer *out, struct span field, size_t width)
{
    size_t length = field.size ? strnlen((const char *)field.data, field.size) : 0;
    buffer_repeat(out, ' ', width - MIN(width, length));
    buffer_printable(out, (const char *)field.data, length);
}

static void print_mmap(struct buffer *out, const struct record *record, struct cursor *body)
{
    struct mmap_record map;
    if (!record_parse_mmap(record, &map)) {
        cursor_fail(body);
        return;
    }
    buffer_format(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, map.pid, map.tid,
                  map.start, map.length, map.offset);
    if (record->type == PERF_RECORD_MMAP) {
        buffer_text(out, record->misc & PERF_RECORD_MISC_MMAP_DATA ? "]: r " : "]: x ");
    } else {
        if (map.has_build_id)
            buffer_format(out, " <%s>", build_id_format(&map.build_id).hex);
        else
            buffer_format(out, " %02x:%02x %" PRIu64 " %" PRIu64, map.major, map.minor, map.inode,
                          map.inode_generation);
        buffer_format(out, "]: %c%c%c%c ", map.protection & PROT_READ ? 'r' : '-',
                      map.protection & PROT_WRITE ? 'w' : '-',
                      map.protection & PROT_EXEC ? 'x' : '-', map.flags & MAP_SHARED ? 's' : 'p');
    }
    buffer_printable_text(out, map.path);
}

static void print_comm(struct buffer *out, const struct record *record, struct cursor *body)
{
    struct comm_record comm;
    if (!record_parse_comm(record, &comm)) {
        cursor_fail(body);
        return;
    }
    buffer_text(out, comm.is_exec ? " exec: " : ": ");
    buffer_printable_text(out, comm.comm);
    buffer_format(out, ":%d/%d", comm.pid, comm.tid);
}

static void print_fork(struct buffer *out, const struct record *record, struct cursor *body)
{
    struct fork_record fork;
    if (record_parse_fork(record, &fork))
        buffer_format(out, "(%d:%d):(%d:%d)", fork.pid, fork.tid, fork.parent_pid, fork.parent_tid);
    else
        cursor_fail(body);
}

static void print_lost(struct buffer *out, const struct record *record, struct cursor *body)
{
    buffer_format(out, " lost %" PRIu64, record_lost_count(record));
}

static void print_aux(struct buffer *out, const struct record *record, struct cursor *body)
{
    struct aux_record aux;
    if (!record_parse_aux(record, &aux)) {
        cursor_fail(body);
        return;
    }
    buffer_format(out, " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [%s%s%s%s]",
                  aux.offset, aux.size, aux.flags, aux.flags & PERF_AUX_FLAG_TRUNCATED ? "T" : "",
                  aux.flags & PERF_AUX_FLAG_OVERWRITE ? "O" : "",
                  aux.flags & PERF_AUX_FLAG_PARTIAL ? "P" : "",
                  aux.flags & PERF_AUX_FLAG_COLLISION ? "C" : "");
}

static void print_trace_start(struct buffer *out, const struct record *record, struct cursor *body)
{
    uint32_t pid = cursor_u32(body), tid = cursor_u32(body);
    buffer_format(out, " pid: %u tid: %u", pid, tid);
}

static void print_hardware_id(struct buffer *out, const struct record *record, struct cursor *body)
{
    buffer_format(out, " hw_id: %#" PRIx64, cursor_u64(body));
}

static void print_switch(struct buffer *out, const struct record *record, struct cursor *body)
{
    bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
    bool is_preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    buffer_text(out, !is_out ? " IN         " : is_preempted ? " OUT preempt" : " OUT        ");
    if (record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
        buffer_text(out, is_out ? "  next pid/tid: " : "  prev pid/tid: ");
        buffer_signed(out, (int32_t)cursor_u32(body), 5);
        buffer_char(out, '/');
        buffer_signed(out, (int32_t)cursor_u32(body), -5);
    }
}

static void print_namespaces(struct buffer *out, const struct record *record, struct cursor *body)
{
    int32_t pid = (int32_t)cursor_u32(body), tid = (int32_t)cursor_u32(body);
    uint64_t count = cursor_u64(body);
    buffer_format(out, " %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", pid, tid, count);
    for (unsigned i = 0; i < count && !body->failed; i++) {
        uint64_t device = cursor_u64(body), inode = cursor_u64(body);
        buffer_format(out, "%s%u/%s: %" PRIu64 "/%#" PRIx64,
                      !i      ? ""
                      : i % 4 ? ", "
                              : ", \n\t\t ",
                      i, i < NAMESPACE_COUNT ? namespace_names[i] : "UNKNOWN", device, inode);
    }
    buffer_char(out, ']');
}

static void print_kernel_symbol(struct buffer *out, const struct record *record,
                                struct cursor *body)
{
    struct ksymbol_record symbol;
    if (!record_parse_ksymbol(record, &symbol)) {
        cursor_fail(body);
        return;
    }
    buffer_format(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", symbol.address,
                  symbol.length, symbol.type, symbol.flags);
    buffer_printable_text(out, symbol.name);
}

static void print_bpf_event(struct buffer *out, const struct record *record, struct cursor *body)
{
    unsigned type = cursor_u16(body), flags = cursor_u16(body);
    buffer_format(out, " type %u, flags %u, id %u", type, flags, cursor_u32(body));
}

static void print_bpf_metadata(struct buffer *out, const struct record *record, struct cursor *body)
{
    enum { NAME_SIZE = 512, KEY_SIZE = 64, VALUE_SIZE = 256, KEY_WIDTH = 20 };
    buffer_text(out, " prog ");
    put_field(out, cursor_take(body, NAME_SIZE), 0);
    for (uint64_t i = 0, count = cursor_u64(body); i < count && !body->failed; i++) {
        buffer_format(out, "\n  entry %" PRIu64 ": ", i);
        put_field(out, cursor_take(body, KEY_SIZE), KEY_WIDTH);
        buffer_text(out, " = ");
        put_field(out, cursor_take(body, VALUE_SIZE), 0);
    }
}

static void print_cgroup(struct buffer *out, const struct record *record, struct cursor *body)
{
    buffer_format(out, " cgroup: %" PRIu64 " ", cursor_u64(body));
    buffer_printable_text(out, cursor_text(body));
}

static void put_poked_bytes(struct buffer *out, const char *label, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (i % 16 == 0)
            buffer_format(out, "\n            %s bytes:", label);
        buffer_format(out, " %02x", bytes.data[i]);
    }
}

static void print_text_poke(struct buffer *out, const struct record *record, struct cursor *body)
{
    uint64_t address = cursor_u64(body);
    unsigned old_size = cursor_u16(body), new_size = cursor_u16(body);
    buffer_format(out, " %" PRIx64 "  old len %u new len %u", address, old_size, new_size);
    put_poked_bytes(out, "Old", cursor_take(body, old_size));
    put_poked_bytes(out, "New", cursor_take(body, new_size));
}

static void print_trace_error(struct buffer *out, const struct record *record, struct cursor *body)
{
    enum { INSTRUCTION_TRACE = 1 };
    uint32_t type = cursor_u32(body), code = cursor_u32(body);
    int32_t cpu = (int32_t)cursor_u32(body), pid = (int32_t)cursor_u32(body);
    int32_t tid = (int32_t)cursor_u32(body);
    bool has_time = cursor_u32(body);
    uint64_t ip = cursor_u64(body), time = has_time ? cursor_u64(body) : 0;
    buffer_format(out, " %s error type %u time ",
                  type == INSTRUCTION_TRACE ? "instruction trace" : "unknown AUX", type);
    if (time)
        seconds_text(out, time, 0, true);
    else
        buffer_char(out, '0');
    buffer_format(out, " cpu %d pid %d tid %d ip %#" PRIx64 " code %u: ", cpu, pid, tid, ip, code);
    put_field(out, cursor_take(body, cursor_remaining(body)), 0);
}

static const struct record_form {
    const char *name;
    record_printer *print;
} forms[RECORD_TYPE_LIMIT] = {
    [PERF_RECORD_MMAP] = {"MMAP", print_mmap},
    [PERF_RECORD_LOST] = {"LOST", print_lost},
    [PERF_RECORD_COMM] = {"COMM", print_comm},
    [PERF_RECORD_EXIT] = {"EXIT", print_fork},
    [PERF_RECORD_THROTTLE] = {"THROTTLE"},
    [PERF_RECORD_UNTHROTTLE] = {"UNTHROTTLE"},
    [PERF_RECORD_FORK] = {"FORK", print_fork},
    [PERF_RECORD_READ] = {"READ"},
    [PERF_RECORD_SAMPLE] = {"SAMPLE"},
    [PERF_RECORD_MMAP2] = {"MMAP2", print_mmap},
    [PERF_RECORD_AUX] = {"AUX", print_aux},
    [PERF_RECORD_ITRACE_START] = {"ITRACE_START", print_trace_start},
    [PERF_RECORD_LOST_SAMPLES] = {"LOST_SAMPLES"},
    [PERF_RECORD_SWITCH] = {"SWITCH", print_switch},
    [PERF_RECORD_SWITCH_CPU_WIDE] = {"SWITCH_CPU_WIDE", print_switch},
    [PERF_RECORD_NAMESPACES] = {"NAMESPACES", print_namespaces},
    [PERF_RECORD_KSYMBOL] = {"KSYMBOL", print_kernel_symbol},
    [PERF_RECORD_BPF_EVENT] = {"BPF_EVENT", print_bpf_event},
    [PERF_RECORD_CGROUP] = {"CGROUP", print_cgroup},
    [PERF_RECORD_TEXT_POKE] = {"TEXT_POKE", print_text_poke},
    [RECORD_AUX_OUTPUT_HW_ID] = {"AUX_OUTPUT_HW_ID", print_hardware_id},
    [RECORD_CALLCHAIN_DEFERRED] = {"CALLCHAIN_DEFERRED"},
    [RECORD_ATTR] = {"ATTR"},
    [RECORD_EVENT_TYPE] = {"EVENT_TYPE"},
    [RECORD_TRACING_DATA] = {"TRACING_DATA"},
    [RECORD_BUILD_ID] = {"BUILD_ID"},
    [RECORD_FINISHED_ROUND] = {"FINISHED_ROUND"},
    [RECORD_ID_INDEX] = {"ID_INDEX"},
    [RECORD_AUXTRACE_INFO] = {"AUXTRACE_INFO"},
    [RECORD_AUXTRACE] = {"AUXTRACE"},
    [RECORD_AUXTRACE_ERROR] = {"AUXTRACE_ERROR", print_trace_error},
    [RECORD_THREAD_MAP] = {"THREAD_MAP"},
    [RECORD_CPU_MAP] = {"CPU_MAP"},
    [RECORD_STAT_CONFIG] = {"STAT_CONFIG"},
    [RECORD_STAT] = {"STAT"},
    [RECORD_STAT_ROUND] = {"STAT_ROUND"},
    [RECORD_EVENT_UPDATE] = {"EVENT_UPDATE"},
    [RECORD_TIME_CONV] = {"TIME_CONV"},
    [RECORD_FEATURE] = {"FEATURE"},
    [RECORD_COMPRESSED] = {"COMPRESSED"},
    [RECORD_FINISHED_INIT] = {"FINISHED_INIT"},
    [RECORD_COMPRESSED2] = {"COMPRESSED2"},
    [RECORD_BPF_METADATA] = {"BPF_METADATA", print_bpf_metadata},
    [RECORD_SCHEDSTAT_CPU] = {"SCHEDSTAT_CPU"},
    [RECORD_SCHEDSTAT_DOMAIN] = {"SCHEDSTAT_DOMAIN"},
};

const char *record_type_name(uint32_t type)
{
    return type < RECORD_TYPE_LIMIT && forms[type].name ? forms[type].name : "UNKNOWN";
}

void record_details_text(struct buffer *out, const struct record *record)
{
    struct cursor body = record_body(record);
    size_t start = out->size;
    if (record->type < RECORD_TYPE_LIMIT && forms[record->type].print)
        forms[record->type].print(out, record, &body);
    if (body.failed) {
        out->size = start;
        buffer_text(out, RECORD_TOO_SHORT);
    }
    buffer_char(out, '\n');
}

void record_text(struct buffer *out, const struct record *record)
{
    buffer_text(out, "PERF_RECORD_");
    buffer_text(out, record_type_name(record->type));
    record_details_text(out, record);
}
