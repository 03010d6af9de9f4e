
#include "base/file.h"
#include "cli/common_options.h"
#include "object/cache.h"
#include "object/cache_files.h"
#include "pipeline/hit_objects.h"

struct buildid_cache_values {
    const char *added, *updated, *removed, *purged, *missing_from, *debuginfod_urls;
    bool lists, purges_all;
    unsigned namespace_pid;
};

#define OPTIONS_OF struct buildid_cache_values
static const struct option_spec options[] = {
    OPT_TEXT('a', "add", added, "FILES", "add these binaries, with their debug files"),
    OPT_TEXT('u', "update", updated, "FILES", "replace the cached copies of these"),
    OPT_TEXT('r', "remove", removed, "FILES", "remove what is cached for these files' build IDs"),
    OPT_TEXT('p', "purge", purged, "FILES", "remove every version that was cached for these paths"),
    OPT_FLAG('P', "purge-all", purges_all, "remove everything"),
    OPT_FLAG('l', "list", lists, "list what is cached"),
    OPT_TEXT('M', "missing", missing_from, "RECORDING", "list what it needs and the cache lacks"),
    OPT_UNSIGNED(0, "target-ns", namespace_pid, "PID", "the paths are those this process sees"),
    OPT_TEXT(0, "debuginfod", debuginfod_urls, "URLS",
             "fetch the added files' debug files from these servers (DEBUGINFOD_URLS)",
             .default_value = "", .value_is_attached = true),
    OPT_IGNORED('f', "force", NULL, "accepted; perch reads a file whoever owns it"),
    OPT_INCLUDE(verbosity_options),
    {0},
};

typedef struct error *file_operation(const struct cache_editor *editor, const char *path);

static struct error *apply(const struct cache_editor *editor, const char *list,
                           file_operation *operation)
{
    CLEANUP(text_list_release) text_list paths = {0};
    text_split(&paths, list ? list : "", ",");
    VECTOR_FOR_EACH (path, &paths)
        TRY(operation(editor, *path));
    return NULL;
}

static void list_cache(const char *cache, struct buffer *out)
{
    CLEANUP(cache_entries_release) cache_entries entries = {0};
    cache_list(cache, &entries);
    VECTOR_FOR_EACH (entry, &entries)
        build_id_append_line(out, &entry->id, entry->name);
}

static struct error *list_missing(const struct invocation *invocation, const char *cache,
                                  const char *input, struct buffer *out)
{
    CLEANUP(session_freep) struct session *session = NULL;
    AUTO_VECTOR build_id_list ids = {0};
    TRY(command_open_session(
        invocation, &(struct session_options){.input = input, .no_itrace = true}, &session));
    TRY(session_list_build_ids(session, false, &ids));
    VECTOR_FOR_EACH (listed, &ids)
        if (!cache_has(cache, &listed->id))
            build_id_append_line(out, &listed->id, listed->path);
    return NULL;
}

static struct error *run(struct invocation *invocation)
{
    const struct buildid_cache_values *values = invocation->values;
    if (!values->added && !values->updated && !values->removed && !values->purged &&
        !values->purges_all && !values->lists && !values->missing_from)
        return error_new("buildid-cache: say what to do, as with --list or --add; see --help");
    AUTO_FREE char *cache = cache_directory(invocation->build_id_directory);
    AUTO_FREE char *root =
        values->namespace_pid ? text_format("/proc/%u/root", values->namespace_pid) : text_copy("");
    CLEANUP(debuginfod_freep) struct debuginfod *servers = NULL;
    if (values->debuginfod_urls)
        TRY(debuginfod_new(values->debuginfod_urls, &servers));
    struct cache_editor editor = {cache, root, servers};
    TRY(apply(&editor, values->added, cache_add_file));
    TRY(apply(&editor, values->removed, cache_remove_file));
    TRY(apply(&editor, values->purged, cache_purge));
    if (values->purges_all)
        TRY(cache_purge(&editor, NULL));
    TRY(apply(&editor, values->updated, cache_update_file));

    CLEANUP(buffer_release) struct buffer text = {0};
    if (values->lists)
        list_cache(cache, &text);
    if (values->missing_from)
        TRY(list_missing(invocation, cache, values->missing_from, &text));
    return file_print(&text);
}

const struct command command_buildid_cache = {
    .name = "buildid-cache",
    .summary = "add to, list and prune the build-ID cache",
    .usage = "[options]",
    .description =
        "The cache, ~/.debug unless perch --buildid-dir names another, keeps the files of\n"
        "recordings after the originals change. perf shares it. FILES have commas between.\n"
        "\n"
        "    perch buildid-cache --add ./my-program",
    .options = options,
    .values_size = sizeof(struct buildid_cache_values),
    .run = run,
};
