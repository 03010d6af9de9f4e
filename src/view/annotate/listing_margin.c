/* The columns left of the code: samples, executions and cycles. */
#include "base/number.h"
#include "view/annotate/listing_printer.h"

enum { PERCENT_WIDTH = 8, COUNT_WIDTH = 12, CYCLES_WIDTH = 8, IPC_WIDTH = 6 };

int margin_number_width(enum listing_numbers numbers)
{
    return (numbers == SHOWS_PERCENT ? PERCENT_WIDTH : COUNT_WIDTH) - 1;
}

static double percent_in(const struct printer *printer, const struct code_weight *weights,
                         size_t column)
{
    return listing_percent(printer->listing, printer->options->percent_type, weights, column);
}

double margin_best_percent(const struct printer *printer, const struct code_weight *weights)
{
    double best = 0;
    for (size_t column = 0; column < printer->columns; column++)
        best = MAX(best, percent_in(printer, weights, column));
    return best;
}

static void write_number(const struct printer *printer, const struct code_weight *weights,
                         size_t column)
{
    enum listing_numbers numbers = printer->options->numbers;
    struct code_weight weight = weights[column];
    double percent = percent_in(printer, weights, column);
    buffer_char(printer->out, ' ');
    set_color(printer, color_of_percent(percent));
    if (!weight.samples && printer->options->uses_labels)
        buffer_repeat(printer->out, ' ', (size_t)printer->number_width);
    else if (numbers != SHOWS_PERCENT)
        buffer_unsigned(printer->out, numbers == SHOWS_SAMPLES ? weight.samples : weight.period,
                        printer->number_width);
    else if (!weight.samples)
        buffer_padded(printer->out, "0.00", printer->number_width);
    else
        buffer_format(printer->out, "%*.2f", printer->number_width, percent);
    end_color(printer, color_of_percent(percent));
}

void margin_write_numbers(const struct printer *printer, const struct code_weight *weights)
{
    for (size_t column = 0; column < printer->columns; column++) {
        if (weights)
            write_number(printer, weights, column);
        else
            buffer_repeat(printer->out, ' ', (size_t)printer->number_width + 1);
    }
}

static void write_real(struct buffer *out, double value, int width, int decimals)
{
    if (value > 0)
        buffer_format(out, " %*.*f", width - 1, decimals, value);
    else
        buffer_repeat(out, ' ', (size_t)width);
}

const char *margin_separator(const struct printer *printer)
{
    return printer->options->uses_labels ? "  " : " : ";
}

void margin_write(const struct printer *printer, const struct code_weight *weights,
                  const struct listing_instruction *instruction)
{
    const struct listing *listing = printer->listing;
    struct listing_flow flow = instruction ? instruction->flow : (struct listing_flow){0};
    struct buffer *out = printer->out;
    margin_write_numbers(printer, weights);
    if (listing->has_executions) {
        bool starts_block = instruction && instruction->starts_block;
        buffer_char(out, ' ');
        if (starts_block && flow.executions)
            buffer_unsigned(out, flow.executions, COUNT_WIDTH);
        else
            buffer_padded(out,
                          starts_block && listing_never_ran(listing, instruction) ? "never" : "",
                          COUNT_WIDTH);
    }
    if (listing->has_cycles) {
        write_real(out, branch_tally_mean_cycles(&flow.leaving), CYCLES_WIDTH, 1);
        write_real(out, flow.instructions_per_cycle, IPC_WIDTH, 2);
    }
    buffer_text(out, margin_separator(printer));
}

void margin_write_titles(const struct printer *printer)
{
    static const char *const titles[] = {
        [SHOWS_PERCENT] = "Percent", [SHOWS_SAMPLES] = "Samples", [SHOWS_PERIOD] = "Period"};
    const struct listing *listing = printer->listing;
    struct buffer *out = printer->out;
    for (size_t column = 0; column < printer->columns; column++)
        buffer_padded(out, titles[printer->options->numbers], printer->number_width + 1);
    if (listing->has_executions)
        buffer_padded(out, "Executed", COUNT_WIDTH + 1);
    if (listing->has_cycles)
        buffer_format(out, "%*s%*s", CYCLES_WIDTH, "Cycles", IPC_WIDTH, "IPC");
}
