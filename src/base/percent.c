#include "base/percent.h"

#include <math.h>

#include "base/number.h"

void percent_format(struct buffer *out, double percent, int width)
{
    double scaled = percent * 100, below = floor(scaled);
    /* Next to a half, only the exact value can tell which way to round. */
    if (!(scaled < 1e9) || fabs(scaled - below - 0.5) < 1e-6) {
        buffer_format(out, "%*.2f%%", MAX(width - 1, 0), percent);
        return;
    }
    uint64_t hundredths = (uint64_t)below + (scaled - below > 0.5);
    buffer_unsigned(out, hundredths / 100, MAX(width - (int)strlen(".00%"), 0));
    buffer_char(out, '.');
    buffer_zero_padded(out, hundredths % 100, 2);
    buffer_char(out, '%');
}
