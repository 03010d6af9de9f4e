/* Printing through libtraceevent, one thread at a time. */
#include "base/lock.h"
#include "tracepoint/formats.h"

/* The library trusts lengths in the data. Zeros after it stop a string or a 16-bit length. */
enum { DATA_PADDING = 1 << 17 };

char *library_name_function(void *context, unsigned long long *address, char **module)
{
    const struct kernel_namer *namer = ((const struct tracepoints *)context)->namer;
    uint64_t offset = 0;
    const char *name = namer ? namer->find(namer->context, *address, &offset) : NULL;
    *address -= offset;
    *module = NULL;
    return (char *)name;
}

void library_print(const struct tracepoint *tracepoint, struct tep_format_field *field,
                   struct span raw, const struct kernel_namer *namer, struct buffer *out)
{
    struct tracepoints *owner = tracepoint->owner;
    LOCK_SCOPE(&owner->library_mutex);
    struct buffer *data = &owner->padded_data;
    if (data->size < raw.size + DATA_PADDING)
        buffer_repeat(data, '\0', raw.size + DATA_PADDING - data->size);
    if (raw.size)
        memcpy(data->data, raw.data, raw.size);
    owner->namer = namer;

    struct tep_record record = {.data = data->data, .size = (int)raw.size};
    CLEANUP(trace_seq_destroy) struct trace_seq text;
    trace_seq_init(&text);
    if (field)
        tep_print_field_content(&text, record.data, record.size, field);
    else if (tep_find_event_by_record(owner->library, &record) == tracepoint->event)
        tep_print_event(owner->library, &text, &record, "%s", TEP_PRINT_INFO);
    else
        trace_seq_puts(&text, "[data is of another tracepoint]");
    buffer_append(out, text.buffer, strnlen(text.buffer, text.len));
    memset(data->data, 0, raw.size);
}
