/* What the parts of a listing's text share: the margin of numbers, the rows and the heading. */
#pragma once

#include "view/annotate/listing_text.h"
#include "view/color.h"

struct printer {
    const struct listing *listing;
    const struct listing_text_options *options;
    struct buffer *out;
    size_t columns;
    int number_width, address_width;
    struct buffer scratch;
    listing_rows *rows; /* optional */
};

static inline void set_color(const struct printer *printer, const char *color)
{
    if (printer->options->uses_color && color)
        buffer_text(printer->out, color);
}

static inline void end_color(const struct printer *printer, const char *color)
{
    set_color(printer, color ? COLOR_RESET : NULL);
}

/* listing_margin.c */
int margin_number_width(enum listing_numbers numbers);
const char *margin_separator(const struct printer *printer);
double margin_best_percent(const struct printer *printer, const struct code_weight *weights);
void margin_write_titles(const struct printer *printer);
void margin_write_numbers(const struct printer *printer, const struct code_weight *weights);
/* Both `weights` and `instruction` may be NULL. */
void margin_write(const struct printer *printer, const struct code_weight *weights,
                  const struct listing_instruction *instruction);

/* listing_rows.c */
void rows_write_file_line(const struct printer *printer, const char *file, uint32_t line);
void rows_write_all(struct printer *printer);
