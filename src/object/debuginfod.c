#include "object/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>

#include "base/file.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/text.h"

/* The library's own limits, which the environment overrides: to get going, and for a whole file. */
#define STALL_SECONDS "10"
#define TRANSFER_SECONDS "300"

#define FUNCTION(name) __typeof__(debuginfod_##name) *name
#define LOAD(servers, name) ((servers)->name = dlsym((servers)->library, "debuginfod_" #name))

struct debuginfod {
    void *library;
    FUNCTION(begin);
    FUNCTION(end);
    FUNCTION(find_debuginfo);
    FUNCTION(find_executable);
    FUNCTION(set_progressfn);

    pthread_mutex_t mutex; /* guards what follows */
    debuginfod_client *client;
    bool has_given_up;
};

/* The callback gets only the client, and the library's accessor is itself among the loaded ones. */
static _Thread_local const char *current_activity;

static int show_progress(debuginfod_client *client, long done, long total)
{
    if (done > 0)
        log_progress(current_activity, (uint64_t)done, total > 0 ? (uint64_t)total : 0);
    return 0;
}

struct error *debuginfod_new(const char *urls, struct debuginfod **result)
{
    if (*urls)
        setenv(DEBUGINFOD_URLS_ENV_VAR, urls, true);
    urls = getenv(DEBUGINFOD_URLS_ENV_VAR);
    if (!urls || !*urls)
        return error_new("--debuginfod: no server is named; pass --debuginfod=URL or "
                         "set " DEBUGINFOD_URLS_ENV_VAR);
    setenv(DEBUGINFOD_TIMEOUT_ENV_VAR, STALL_SECONDS, false);
    setenv(DEBUGINFOD_MAXTIME_ENV_VAR, TRANSFER_SECONDS, false);
    setenv(DEBUGINFOD_RETRY_LIMIT_ENV_VAR, "0", false);

    CLEANUP(debuginfod_freep) struct debuginfod *servers = NEW(struct debuginfod);
    servers->library = dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_NODELETE);
    if (!servers->library || !LOAD(servers, begin) || !LOAD(servers, end) ||
        !LOAD(servers, find_debuginfo) || !LOAD(servers, find_executable) ||
        !LOAD(servers, set_progressfn))
        return error_new("--debuginfod: %s; install libdebuginfod1", dlerror());
    servers->client = servers->begin();
    if (!servers->client)
        return error_new("--debuginfod: cannot start the client");
    servers->set_progressfn(servers->client, show_progress);
    *result = TAKE(servers);
    return NULL;
}

void debuginfod_free(struct debuginfod *servers)
{
    if (servers && servers->client)
        servers->end(servers->client);
    if (servers && servers->library)
        dlclose(servers->library);
    free(servers);
}

char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_file file,
                       const struct build_id *id, const char *name)
{
    if (!servers || !id->size)
        return NULL;
    LOCK_SCOPE(&servers->mutex);
    if (servers->has_given_up)
        return NULL;
    AUTO_FREE char *activity = text_format("fetching %s", name);
    current_activity = activity;
    char *path = NULL;
    AUTO_CLOSE int fd =
        (file == DEBUGINFOD_BINARY ? servers->find_executable : servers->find_debuginfo)(
            servers->client, id->bytes, id->size, &path);
    log_progress_end();
    /* A server that is down would cost the time limit once more for every file. */
    servers->has_given_up = fd < 0 && fd != -ENOENT && fd != -EFBIG;
    if (servers->has_given_up)
        log_warning("debuginfod: %s: %s; asking for nothing more", name, strerror(-fd));
    return fd < 0 ? NULL : path;
}
