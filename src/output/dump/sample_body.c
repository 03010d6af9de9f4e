#include <inttypes.h>

#include "arch/registers.h"
#include "base/quantity_text.h"
#include "output/branch_names.h"
#include "output/dump/parts.h"

static const char *context_name(uint64_t marker)
{
    switch (marker) {
    case PERF_CONTEXT_HV:
        return " (PERF_CONTEXT_HV)";
    case PERF_CONTEXT_KERNEL:
        return " (PERF_CONTEXT_KERNEL)";
    case PERF_CONTEXT_USER:
        return " (PERF_CONTEXT_USER)";
    case PERF_CONTEXT_GUEST:
        return " (PERF_CONTEXT_GUEST)";
    case PERF_CONTEXT_GUEST_KERNEL:
        return " (PERF_CONTEXT_GUEST_KERNEL)";
    case PERF_CONTEXT_GUEST_USER:
        return " (PERF_CONTEXT_GUEST_USER)";
    case CONTEXT_USER_DEFERRED:
        return " (PERF_CONTEXT_USER_DEFERRED)";
    default:
        return "";
    }
}

static void put_numbered_address(struct buffer *out, size_t number, uint64_t address)
{
    buffer_text(out, "..... ");
    buffer_unsigned(out, number, 2);
    buffer_text(out, ": ");
    buffer_zero_padded_hex(out, address, 16);
}

void dump_call_chain(struct buffer *out, struct words chain)
{
    buffer_format(out, "... FP chain: nr:%zu\n", chain.count);
    for (size_t i = 0; i < chain.count; i++) {
        put_numbered_address(out, i, chain.items[i]);
        buffer_text(out, context_name(chain.items[i]));
        buffer_char(out, '\n');
    }
    if (chain.count >= 2 && chain.items[chain.count - 2] == CONTEXT_USER_DEFERRED)
        buffer_text(out, "...... (deferred)\n");
}

static void put_branches(struct buffer *out, const struct sample *sample)
{
    buffer_format(out, "... branch stack: nr:%zu\n", sample->branch_count);
    for (size_t i = 0; i < sample->branch_count; i++) {
        struct branch_info info = branch_entry_info(&sample->branches[i]);
        put_numbered_address(out, i, sample->branches[i].from);
        buffer_format(out, " -> %016" PRIx64 " %u cycles %c%c%c%c 0 %s %s\n",
                      sample->branches[i].to, info.cycles, info.mispredicted ? 'M' : ' ',
                      info.predicted ? 'P' : ' ', info.aborted ? 'A' : ' ',
                      info.in_transaction ? 'T' : ' ', branch_type_label(info),
                      branch_speculation_label(info));
    }
    const uint64_t *counters = sample->details->branch_counters;
    if (counters)
        buffer_format(out, "... branch stack counters: nr:%zu\n", sample->branch_count);
    for (size_t i = 0; counters && i < sample->branch_count; i++) {
        put_numbered_address(out, i, counters[i]);
        buffer_char(out, '\n');
    }
}

static void put_registers(struct buffer *out, struct machine machine, const char *kind,
                          const struct registers *registers)
{
    const uint64_t *value = registers->values;
    if (!registers->abi)
        return;
    buffer_format(out, "... %s regs: mask 0x%" PRIx64 " ABI %s\n", kind, registers->mask,
                  registers->abi & REGISTERS_ABI_32 ? "32-bit" : "64-bit");
    for (uint64_t mask = registers->mask; mask; mask &= mask - 1) {
        const char *name = register_name(machine, (unsigned)__builtin_ctzll(mask));
        buffer_format(out, ".... %-5s 0x%016" PRIx64 "\n", name ? name : "unknown", *value++);
    }
}

static void put_page_size(struct buffer *out, const char *kind, uint64_t size)
{
    buffer_format(out, " .. %s page size: ", kind);
    page_size_text(out, size);
    buffer_char(out, '\n');
}

static void put_memory_access(struct buffer *out, uint64_t type,
                              const struct sample_details *details)
{
    if (type & PERF_SAMPLE_WEIGHT_STRUCT)
        buffer_format(out, "... weight: %" PRIu64 ",0x%x,0x%x\n", details->weight,
                      details->instruction_latency, details->weight3);
    else if (type & PERF_SAMPLE_WEIGHT)
        buffer_format(out, "... weight: %" PRIu64 "\n", details->weight);
    if (type & PERF_SAMPLE_DATA_SRC)
        buffer_format(out, " . data_src: 0x%" PRIx64 "\n", details->data_source);
    if (type & PERF_SAMPLE_PHYS_ADDR)
        buffer_format(out, " .. phys_addr: 0x%" PRIx64 "\n", details->physical_address);
    if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
        put_page_size(out, "data", details->data_page_size);
    if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
        put_page_size(out, "code", details->code_page_size);
    if (type & PERF_SAMPLE_TRANSACTION)
        buffer_format(out, "... transaction: %" PRIx64 "\n", details->transaction);
}

static void put_counters(struct buffer *out, uint64_t format, const struct sample_details *details)
{
    buffer_text(out, "... sample_read:\n");
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        buffer_format(out, "...... time enabled %016" PRIx64 "\n", details->time_enabled);
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        buffer_format(out, "...... time running %016" PRIx64 "\n", details->time_running);
    if (format & PERF_FORMAT_GROUP)
        buffer_format(out, ".... group nr %zu\n", details->counter_count);
    for (size_t i = 0; i < details->counter_count; i++) {
        const struct counter_value *counter = &details->counters[i];
        buffer_format(out, "..... id %016" PRIx64 ", value %016" PRIx64, counter->id,
                      counter->value);
        if (format & READ_FORMAT_LOST)
            buffer_format(out, ", lost %" PRIu64, counter->lost);
        buffer_char(out, '\n');
    }
}

/* The offset is that of the word before the copy, which gives its size. */
static void put_stack_copy(struct buffer *out, const struct sample *sample)
{
    struct span stack = sample->details->user_stack;
    size_t offset = stack.data ? (size_t)(stack.data - sample->record.data) - sizeof(uint64_t) : 0;
    buffer_format(out, "... ustack: size %zu, offset 0x%zx\n", stack.size, offset);
}

void dump_sample_body(struct buffer *out, const struct session *session,
                      const struct sample *sample)
{
    const struct sample_details *details = sample->details;
    uint64_t type = sample->event->attr.sample_type;
    buffer_format(out, "(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64 "\n",
                  sample->misc, sample->origin.pid, sample->origin.tid, sample->ip, sample->period,
                  sample->addr);
    if (type & PERF_SAMPLE_CALLCHAIN)
        dump_call_chain(out, sample->callchain);
    if (type & PERF_SAMPLE_BRANCH_STACK)
        put_branches(out, sample);
    put_registers(out, session->recording->machine, "user", &details->user_registers);
    put_registers(out, session->recording->machine, "intr", &details->interrupt_registers);
    if (type & PERF_SAMPLE_STACK_USER)
        put_stack_copy(out, sample);
    put_memory_access(out, type, details);
    if (type & PERF_SAMPLE_READ)
        put_counters(out, sample->event->attr.read_format, details);
    const struct object *object =
        location_table_get(session->locations, sample->location)->key.object;
    buffer_format(out, " ... thread: %s:%d\n ...... dso: %s\n", sample->task->comm,
                  sample->task->tid, object ? object_name(object) : "<not found>");
}
