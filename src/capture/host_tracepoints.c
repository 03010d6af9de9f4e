/* The tracing-data feature: version 0.6 of the header that trace-cmd's files have. */
#include <unistd.h>

#include "base/file.h"
#include "capture/host_features.h"

static void encode_name(struct encoder encoder, const char *name)
{
    encode_padded_text(encoder, name, 1);
}

/* The size and contents of a file of tracefs; one that cannot be read counts as empty. */
static void encode_file(struct encoder encoder, const char *root, const char *name,
                        bool has_short_size)
{
    AUTO_FREE char *path = text_format("%s/%s", root, name);
    CLEANUP(buffer_release) struct buffer contents = {0};
    error_free(file_read(path, &contents));
    if (has_short_size)
        encode_u32(encoder, (uint32_t)contents.size);
    else
        encode_u64(encoder, contents.size);
    buffer_append(encoder.out, contents.data, contents.size);
}

/* The count, then the formats of the tracepoints that are in this system. */
static struct error *encode_system(struct encoder encoder, const char *root,
                                   const tracefs_event_list *tracepoints, const char *system)
{
    CLEANUP(buffer_release) struct buffer format = {0};
    uint32_t count = 0;
    VECTOR_FOR_EACH (tracepoint, tracepoints)
        count += text_equal(tracepoint->system, system);
    encode_u32(encoder, count);
    VECTOR_FOR_EACH (tracepoint, tracepoints) {
        if (!text_equal(tracepoint->system, system))
            continue;
        format.size = 0;
        TRY(tracefs_event_format(root, *tracepoint, &format));
        encode_u64(encoder, format.size);
        buffer_append(encoder.out, format.data, format.size);
    }
    return NULL;
}

static struct error *encode_formats(struct encoder encoder, const char *root,
                                    const tracefs_event_list *tracepoints)
{
    CLEANUP(text_list_release) text_list systems = {0};
    VECTOR_FOR_EACH (tracepoint, tracepoints)
        if (!text_equal(tracepoint->system, "ftrace") &&
            !text_list_contains(&systems, tracepoint->system))
            vector_push(&systems, text_copy(tracepoint->system));
    TRY(encode_system(encoder, root, tracepoints, "ftrace"));
    encode_u32(encoder, (uint32_t)systems.count);
    VECTOR_FOR_EACH (system, &systems) {
        encode_name(encoder, *system);
        TRY(encode_system(encoder, root, tracepoints, *system));
    }
    return NULL;
}

struct error *host_features_add_tracepoints(struct writer *writer,
                                            struct event_selection *selection)
{
    AUTO_VECTOR tracefs_event_list tracepoints = {0};
    VECTOR_FOR_EACH (event, &selection->events)
        if (event->tracepoint.system)
            vector_push(&tracepoints, event->tracepoint);
    if (!tracepoints.count)
        return NULL;
    const char *root;
    TRY(event_catalog_tracefs(&selection->catalog, &root));

    struct encoder encoder = writer_feature(writer, FEATURE_TRACING_DATA);
    buffer_text(encoder.out, "\027\010\104tracing");
    encode_name(encoder, "0.6");
    buffer_char(encoder.out, HOST_IS_BIG_ENDIAN);
    buffer_char(encoder.out, sizeof(long));
    encode_u32(encoder, (uint32_t)sysconf(_SC_PAGESIZE));
    encode_name(encoder, "header_page");
    encode_file(encoder, root, "events/header_page", false);
    encode_name(encoder, "header_event");
    encode_file(encoder, root, "events/header_event", false);
    TRY(encode_formats(encoder, root, &tracepoints));
    encode_u32(encoder, 0); /* kallsyms, which is in the build-ID cache instead */
    encode_file(encoder, root, "printk_formats", true);
    encode_u64(encoder, 0); /* the names of tasks, which COMM records give */
    return NULL;
}
