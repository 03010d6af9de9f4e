#include "base/file.h"
#include "build_config.h"
#include "cli/command.h"

struct version_values {
    bool shows_build_options;
};

#define OPTIONS_OF struct version_values
static const struct option_spec options[] = {
    OPT_FLAG(0, "build-options", shows_build_options, "list capabilities, in perf's form"),
    {0},
};

static struct error *run(struct invocation *invocation)
{
    /* Tools look for perf's names. perch has no optional parts, so all of these are always on. */
    static const char *const capabilities[] = {
        "aio", "dwarf", "dwarf-unwind", "libelf", "libtraceevent", "lzma", "zlib", "zstd",
    };
    const struct version_values *values = invocation->values;
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_text(&text, "perch version " PERCH_VERSION "\n");
    for (size_t i = 0; values->shows_build_options && i < ARRAY_COUNT(capabilities); i++)
        buffer_format(&text, "%22s: [ on  ]\n", capabilities[i]);
    return file_print(&text);
}

const struct command command_version = {
    .name = "version",
    .summary = "print the version",
    .usage = "[--build-options]",
    .description = "Prints perch's version.",
    .options = options,
    .values_size = sizeof(struct version_values),
    .run = run,
};
