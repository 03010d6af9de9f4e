/* Tracepoint formats. An input is a sample's raw data and then the recording's tracing data. */
#include "fuzz/support/fuzz.h"
#include "tracepoint/tracepoint.h"

enum { RAW_SIZE = 72, EVENT_ID = 7 };

const unsigned fuzz_variant_count = 1;

void fuzz_one(struct span input, unsigned variant)
{
    struct cursor in = cursor_over(input, false);
    AUTO_FREE uint8_t *copy = NEW_ARRAY(uint8_t, RAW_SIZE);
    struct span raw = cursor_take(&in, RAW_SIZE);
    if (in.failed)
        return;
    raw.data = memcpy(copy, raw.data, raw.size);
    CLEANUP(tracepoints_freep) struct tracepoints *all = NULL;
    error_free(tracepoints_open(cursor_take(&in, cursor_remaining(&in)), &all));
    const struct tracepoint *tracepoint = all ? tracepoints_find(all, EVENT_ID) : NULL;
    if (!tracepoint)
        return;
    CLEANUP(buffer_release) struct buffer text = {0};
    tracepoint_print(tracepoint, raw, NULL, &text);
    for (size_t i = 0; i < tracepoint_field_count(tracepoint); i++) {
        buffer_text(&text, tracepoint_field_name(tracepoint, i));
        tracepoint_print_field(tracepoint, i, raw, &text);
    }
    fuzz_require_printable(text.data, text.size);
}
