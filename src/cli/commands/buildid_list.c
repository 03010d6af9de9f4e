#include <inttypes.h>

#include "base/file.h"
#include "capture/record/kernel_symbols.h"
#include "cli/common_options.h"
#include "object/cache.h"
#include "object/host.h"
#include "pipeline/hit_objects.h"

struct buildid_list_values {
    struct session_options session;
    bool wants_hits, shows_kernel, shows_kernel_maps;
};

#define OPTIONS_OF struct buildid_list_values
static const struct option_spec options[] = {
    OPT_FLAG('H', "with-hits", wants_hits, "only the files that samples fall in"),
    OPT_FLAG('k', "kernel", shows_kernel, "the running kernel's build ID"),
    OPT_FLAG('m', "kernel-maps", shows_kernel_maps, "the running kernel's and its modules'"),
    OPT_GROUP(session, input_options),
    {0},
};

static struct error *list_recording(struct invocation *invocation, struct buffer *out)
{
    struct buildid_list_values *values = invocation->values;
    CLEANUP(session_freep) struct session *session = NULL;
    AUTO_VECTOR build_id_list ids = {0};
    values->session.no_itrace = true;
    TRY(command_open_session(invocation, &values->session, &session));
    TRY(session_list_build_ids(session, values->wants_hits, &ids));
    VECTOR_FOR_EACH (listed, &ids)
        build_id_append_line(out, &listed->id, listed->path);
    session_explain_damage(session);
    return NULL;
}

static void describe_range(struct buffer *out, struct build_id id, struct kernel_range range,
                           const char *name)
{
    buffer_format(out, "%s %16" PRIx64 " %16" PRIx64 " %s\n", build_id_format(&id).hex, range.start,
                  range.end, name);
}

static void list_kernel_maps(struct buffer *out)
{
    struct kernel kernel = kernel_of_host();
    struct kernel_range text = {0};
    kernel_find_text(&kernel, &text);
    describe_range(out, host_kernel_build_id(), text, KERNEL_NAME);
    AUTO_VECTOR kernel_module_list modules = {0};
    kernel_list_modules(&kernel, &modules);
    VECTOR_FOR_EACH (module, &modules) {
        AUTO_FREE char *name = text_format("[%s]", module->name);
        describe_range(out, host_module_build_id(module->name), module->range, name);
    }
}

static struct error *run(struct invocation *invocation)
{
    const struct buildid_list_values *values = invocation->values;
    CLEANUP(buffer_release) struct buffer text = {0};
    struct build_id id = {0};
    if (values->shows_kernel)
        id = host_kernel_build_id();
    else if (values->session.input)
        id = file_build_id(values->session.input);

    if (id.size)
        buffer_format(&text, "%s\n", build_id_format(&id).hex);
    else if (values->shows_kernel)
        return error_new("/sys/kernel/notes: the running kernel shows no build ID");
    else if (values->shows_kernel_maps)
        list_kernel_maps(&text);
    else
        TRY(list_recording(invocation, &text));
    return file_print(&text);
}

const struct command command_buildid_list = {
    .name = "buildid-list",
    .summary = "list the build IDs in a recording",
    .usage = "[options]",
    .description =
        "Prints the build ID and path of each file that a recording names. If -i names an\n"
        "ELF file, prints that file's build ID.",
    .options = options,
    .values_size = sizeof(struct buildid_list_values),
    .run = run,
};
