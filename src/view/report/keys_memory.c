/* Keys about a memory access, and about what a sample weighs. */
#include "base/quantity_text.h"
#include "sample/data_source.h"
#include "view/report/report.h"

enum { CACHE_LINE_BYTES = 64, WEIGHT_WIDTH = 12 };
enum source_part { PART_LEVEL, PART_SNOOP, PART_TLB, PART_LOCKED, PART_BLOCKED };

static void describe_source(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    static void (*const writers[])(struct buffer *, uint64_t) = {
        [PART_LEVEL] = data_source_level_text,     [PART_SNOOP] = data_source_snoop_text,
        [PART_TLB] = data_source_tlb_text,         [PART_LOCKED] = data_source_locked_text,
        [PART_BLOCKED] = data_source_blocked_text,
    };
    writers[input->column->key->index](text, input->context->data_source);
}

static void describe_weight(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    uint64_t weight = input->context->weights[input->column->key->index];
    buffer_unsigned(text, weight, 0);
    cell->rank = ~weight;
}

/* The key's index is the size that the address is rounded down to. */
static void describe_data(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct site *site = &input->report->names->sites.items[input->site];
    uint64_t excess = input->context->data_address % input->column->key->index;
    key_format_mode(text, cell, site->location->cpu_mode);
    cell->symbol = site->symbol;
    if (!site->symbol || site->location->offset - site->symbol->start < excess) {
        key_format_address(text, input->context->data_address - excess);
        cell->symbol = NULL;
        return;
    }
    buffer_text(text, symbol_name(site->symbol));
    buffer_text(text, "+0x");
    buffer_hex(text, site->location->offset - site->symbol->start - excess, 0);
}

static void describe_physical(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    key_format_mode(text, cell, input->report->names->sites.items[input->site].location->cpu_mode);
    key_format_address(text, input->context->physical_address);
}

static void describe_page(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct profile_context *context = input->context;
    cell->rank = input->column->key->index ? context->data_page_size : context->code_page_size;
    page_size_text(text, cell->rank);
}

#define SOURCE_KEY(name, header, width, part) \
    { \
        name, header, KEY_OF_CONTEXT, describe_source, PROFILE_DATA_SOURCE, width, part \
    }
#define WEIGHT_KEY(name, header, index, is_sum) \
    { \
        name, header, KEY_OF_CONTEXT, describe_weight, PROFILE_WEIGHTS, WEIGHT_WIDTH, index, \
            .is_summed_weight = (is_sum) \
    }

const struct report_key memory_keys[] = {
    WEIGHT_KEY("local_weight", "Local Weight", 0, false),
    WEIGHT_KEY("weight", "Weight", 0, true),
    WEIGHT_KEY("local_ins_lat", "Local INSTR Latency", 1, false),
    WEIGHT_KEY("ins_lat", "INSTR Latency", 1, true),
    WEIGHT_KEY("local_p_stage_cyc", "Local Retire Latency", 2, false),
    WEIGHT_KEY("p_stage_cyc", "Retire Latency", 2, true),
    WEIGHT_KEY("local_retire_lat", "Local Retire Latency", 2, false),
    WEIGHT_KEY("retire_lat", "Retire Latency", 2, true),
    SOURCE_KEY("mem", "Memory access", 39, PART_LEVEL),
    SOURCE_KEY("snoop", "Snoop", 12, PART_SNOOP),
    SOURCE_KEY("tlb", "TLB access", 22, PART_TLB),
    SOURCE_KEY("locked", "Locked", 6, PART_LOCKED),
    SOURCE_KEY("blocked", "Blocked", 10, PART_BLOCKED),
    {"symbol_daddr", "Data Symbol", KEY_OF_TARGET, describe_data, PROFILE_DATA_ADDRESS, .index = 1},
    {"dso_daddr", "Data Object", KEY_OF_TARGET, key_describe_binary, PROFILE_DATA_ADDRESS, 16},
    {"dcacheline", "Data Cacheline", KEY_OF_TARGET, describe_data, PROFILE_DATA_ADDRESS,
     .index = CACHE_LINE_BYTES},
    {"symbol_iaddr", "Code Symbol", KEY_OF_ENTRY, key_describe_offset},
    {"phys_daddr", "Data Physical Address", KEY_OF_TARGET, describe_physical, PROFILE_DATA_ADDRESS},
    {"code_page_size", "Code Page Size", KEY_OF_CONTEXT, describe_page, PROFILE_PAGE_SIZES},
    {"data_page_size", "Data Page Size", KEY_OF_CONTEXT, describe_page, PROFILE_PAGE_SIZES, 22, 1},
    {0},
};
