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

void listing_write_text(const struct listing *listing, const struct listing_text_options *options,
                        struct buffer *out);
