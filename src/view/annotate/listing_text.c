#include "view/annotate/listing_text.h"

#include <inttypes.h>

#include "base/number.h"
#include "view/annotate/listing_printer.h"

enum { RULE_WIDTH = 78 };

struct ranked_line {
    double percent;
    const struct listing_line *line;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_line *a = left, *b = right;
    return COMPARE(b->percent, a->percent) ?: COMPARE(a->line, b->line);
}

static void write_summary(const struct printer *printer)
{
    AUTO_VECTOR VECTOR(struct ranked_line) ranks = {0};
    VECTOR_FOR_EACH (line, &printer->listing->lines) {
        double percent = margin_best_percent(printer, line->weights);
        if (percent > WARM_PERCENT)
            vector_push(&ranks, (struct ranked_line){percent, line});
    }
    vector_sort(&ranks, compare_ranks);
    buffer_format(printer->out, "Sorted summary for file %s\n",
                  object_name(printer->listing->function.object));
    buffer_repeat(printer->out, '-', RULE_WIDTH);
    buffer_char(printer->out, '\n');
    VECTOR_FOR_EACH (rank, &ranks) {
        margin_write_numbers(printer, rank->line->weights);
        buffer_char(printer->out, ' ');
        rows_write_file_line(printer, rank->line->file, rank->line->number);
        buffer_char(printer->out, '\n');
    }
    buffer_char(printer->out, '\n');
}

static void write_events(const struct printer *printer)
{
    const struct listing *listing = printer->listing;
    struct percent_type type = printer->options->percent_type;
    uint64_t samples = 0;
    for (size_t column = 0; column < printer->columns; column++) {
        buffer_format(printer->out, "%s%s", column ? ", " : "",
                      listing->counts->columns.items[column].name);
        samples += listing->totals[column].samples;
    }
    buffer_format(printer->out, " (%" PRIu64 " samples, percent: %s %s)\n", samples,
                  type.is_global ? "global" : "local", type.counts_samples ? "hits" : "period");
}

static void write_heading(const struct printer *printer)
{
    const struct listing *listing = printer->listing;
    const struct object *object = listing->function.object;
    struct buffer *out = printer->out;
    if (printer->options->uses_labels) {
        buffer_format(out, "%s() %s for ", listing->name, object_name(object));
        write_events(printer);
    }
    margin_write_titles(printer);
    if (printer->options->uses_labels) {
        buffer_char(out, '\n');
    } else {
        buffer_format(out, " |\tSource code & Disassembly of %s for ", object_short_name(object));
        write_events(printer);
        buffer_repeat(out, '-', RULE_WIDTH);
        buffer_char(out, '\n');
    }
    margin_write(printer, NULL, NULL);
    buffer_format(out, "%016" PRIx64 " <%s>:\n", listing->instructions.items->address,
                  listing->name);
}

static struct printer printer_make(const struct listing *listing,
                                   const struct listing_text_options *options, struct buffer *out)
{
    uint64_t last = vector_last(&listing->instructions)->address;
    uint64_t origin = options->uses_labels ? listing->instructions.items->address : 0;
    return (struct printer){
        .listing = listing,
        .options = options,
        .out = out,
        .columns = listing->counts->columns.count,
        .number_width = margin_number_width(options->numbers),
        .address_width = 2 + (int)hex_digit_count(last - origin),
    };
}

void listing_write_text(const struct listing *listing, const struct listing_text_options *options,
                        struct buffer *out)
{
    struct printer printer = printer_make(listing, options, out);
    if (options->summarizes_lines)
        write_summary(&printer);
    write_heading(&printer);
    rows_write_all(&printer);
    buffer_char(out, '\n');
}

void listing_write_rows(const struct listing *listing, const struct listing_text_options *options,
                        struct buffer *out, listing_rows *rows)
{
    struct printer printer = printer_make(listing, options, out);
    printer.rows = rows;
    margin_write_titles(&printer);
    buffer_char(out, '\n');
    rows_write_all(&printer);
}
