/* A listing as text, in the shape of perf's --stdio or --stdio2. */
#pragma once

#include "view/annotate/listing.h"

enum listing_numbers { SHOWS_PERCENT, SHOWS_SAMPLES, SHOWS_PERIOD };

struct listing_text_options {
    bool uses_labels; /* --stdio2: offsets at jump targets, rather than every address */
    enum listing_numbers numbers;
    struct percent_type percent_type;
    bool shows_source, shows_bytes, shows_full_paths;
    bool summarizes_lines; /* the hottest lines first, and a line beside each hot instruction */
    bool uses_color;
};

enum listing_row_kind { ROW_OF_SOURCE, ROW_OF_INSTRUCTION, ROW_OF_TARGET };

/* A line of the text, by offsets in it. A separator lies between the numbers and the code. */
struct listing_row {
    size_t start, numbers_end, code;
    enum listing_row_kind kind;
    uint32_t instruction; /* the one that it shows, precedes or is a target of */
    uint32_t target;      /* for ROW_OF_TARGET: which of that one's */
};

typedef VECTOR(struct listing_row) listing_rows;

/* For a browser: the columns' titles on one line, and then the lines that `rows` describes. */
void listing_write_rows(const struct listing *listing, const struct listing_text_options *options,
                        struct buffer *out, listing_rows *rows);

void listing_write_text(const struct listing *listing, const struct listing_text_options *options,
                        struct buffer *out);
