#include "output/report/blocks.h"

#include "base/percent.h"
#include "view/report/blocks.h"
#include "view/source_line.h"

static const struct {
    const char *heading;
    int width;
} columns[] = {
    {"Sampled Cycles%", 15}, {"Sampled Cycles", 14},        {"Avg Cycles%", 11},
    {"Avg Cycles", 10},      {"[Program Block Range]", 70}, {"Shared Object", 20},
};

static void put_headings(struct buffer *out)
{
    for (size_t i = 0; i < ARRAY_COUNT(columns); i++)
        buffer_format(out, "%s%*s", i ? "  " : "# ", columns[i].width, columns[i].heading);
    for (size_t i = 0; i < ARRAY_COUNT(columns); i++) {
        buffer_text(out, i ? "  " : "\n# ");
        buffer_repeat(out, '.', (size_t)columns[i].width);
    }
    buffer_text(out, "\n#\n");
}

static void put_cycles(struct buffer *out, double cycles, int width)
{
    if (cycles >= 1e6)
        buffer_format(out, "  %*.1fM", width - 1, cycles / 1e6);
    else if (cycles >= 1e3)
        buffer_format(out, "  %*.1fK", width - 1, cycles / 1e3);
    else
        buffer_format(out, "  %*d", width, (int)cycles);
}

static const char *format_range(struct buffer *range, const struct report *report,
                                const struct block *block)
{
    range->size = 0;
    buffer_char(range, '[');
    site_format_line(range, block->start, report->options.full_source_path);
    buffer_text(range, " -> ");
    site_format_line(range, block->end, report->options.full_source_path);
    buffer_char(range, ']');
    return buffer_string(range);
}

void blocks_text(struct buffer *out, const struct report *report, const struct report_table *table,
                 bool is_bare)
{
    CLEANUP(block_table_release) struct block_table blocks = block_table_make(report, table);
    CLEANUP(buffer_release) struct buffer range = {0};
    if (!is_bare)
        put_headings(out);
    VECTOR_FOR_EACH (block, &blocks.blocks) {
        double percent = percent_of(block->cycles, blocks.cycles);
        if (percent < report->options.percent_limit)
            break;
        double average = block_average_cycles(block);
        percent_format(out, percent, columns[0].width + 2);
        put_cycles(out, (double)block->cycles, columns[1].width);
        percent_format(out, 100 * average / blocks.average_cycles, columns[2].width + 2);
        put_cycles(out, average, columns[3].width);
        buffer_format(out, "  %*s  %*s\n", columns[4].width, format_range(&range, report, block),
                      columns[5].width, object_short_name(block->start->location->object));
    }
}

void blocks_json(struct json *json, const struct report *report, const struct report_table *table)
{
    CLEANUP(block_table_release) struct block_table blocks = block_table_make(report, table);
    CLEANUP(buffer_release) struct buffer range = {0};
    json_begin_array(json, "blocks");
    VECTOR_FOR_EACH (block, &blocks.blocks) {
        double percent = percent_of(block->cycles, blocks.cycles);
        if (percent < report->options.percent_limit)
            break;
        json_begin_object(json, NULL);
        json_string(json, "range", format_range(&range, report, block));
        json_string(json, "dso", object_short_name(block->start->location->object));
        json_string(json, "symbol",
                    block->start->symbol ? symbol_name(block->start->symbol) : NULL);
        json_real(json, "overhead", percent, 4);
        json_unsigned(json, "cycles", block->cycles);
        json_unsigned(json, "count", block->count);
        json_end_object(json);
    }
    json_end_array(json);
}
