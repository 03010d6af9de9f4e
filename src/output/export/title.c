#include "output/export/formats.h"

enum { MOST_NAMED_INPUTS = 3 };

void export_title(struct buffer *out, const struct stack_set *set)
{
    for (size_t i = 0; i < set->inputs.count && i < MOST_NAMED_INPUTS; i++) {
        buffer_text(out, i ? ", " : "");
        buffer_printable(out, set->inputs.items[i].name, strlen(set->inputs.items[i].name));
    }
    if (set->inputs.count > MOST_NAMED_INPUTS)
        buffer_format(out, " and %zu more", set->inputs.count - MOST_NAMED_INPUTS);
}
