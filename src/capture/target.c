#include "capture/target.h"

#include <pwd.h>

#include "base/log.h"
#include "base/number.h"
#include "linux/procfs.h"
#include "linux/sysfs.h"

#define ANY_USER UINT32_MAX

void target_options_release(struct target_options *options)
{
    text_list_release(&options->cgroups);
}

static void add_process(const struct kernel *kernel, struct target *target, int32_t pid)
{
    AUTO_VECTOR pid_list tids = {0};
    procfs_threads(kernel->procfs, pid, &tids);
    VECTOR_FOR_EACH (tid, &tids)
        vector_push(&target->threads, (struct target_thread){pid, *tid});
}

static struct error *add_listed(const struct kernel *kernel, struct target *target,
                                const char *list, bool whole_processes)
{
    const char *what = whole_processes ? "process" : "thread";
    CLEANUP(text_list_release) text_list items = {0};
    text_split(&items, list, ", \n");
    if (!items.count)
        return error_new("the list of %s IDs is empty", what);
    VECTOR_FOR_EACH (item, &items) {
        uint64_t id;
        struct procfs_thread thread;
        if (!number_parse(*item, &id) || id > INT32_MAX)
            return error_new("'%s' is not a %s ID", *item, what);
        if (!procfs_read_thread(kernel->procfs, (int32_t)id, &thread))
            return error_new("there is no %s %s", what, *item);
        if (whole_processes)
            add_process(kernel, target, thread.pid);
        else
            vector_push(&target->threads, (struct target_thread){thread.pid, (int32_t)id});
    }
    return NULL;
}

static void add_owned(const struct kernel *kernel, struct target *target, uint32_t uid)
{
    AUTO_VECTOR pid_list pids = {0};
    procfs_processes(kernel->procfs, &pids);
    VECTOR_FOR_EACH (pid, &pids) {
        struct procfs_thread thread;
        if (procfs_read_thread(kernel->procfs, *pid, &thread) &&
            (uid == ANY_USER || thread.uid == uid))
            add_process(kernel, target, *pid);
    }
}

static struct error *add_user(const struct kernel *kernel, struct target *target, const char *user)
{
    const struct passwd *account = getpwnam(user);
    uint64_t uid = account ? account->pw_uid : 0;
    if (!account && (!number_parse(user, &uid) || uid >= ANY_USER))
        return error_new("there is no user '%s'", user);
    add_owned(kernel, target, (uint32_t)uid);
    return target->threads.count ? NULL : error_new("user %s has no processes", user);
}

static int compare_threads(const void *a, const void *b)
{
    return COMPARE(((const struct target_thread *)a)->tid, ((const struct target_thread *)b)->tid);
}

static struct error *add_existing(const struct kernel *kernel, const struct target_options *options,
                                  struct target *target)
{
    if (options->pids)
        TRY(add_listed(kernel, target, options->pids, true));
    if (options->tids)
        TRY(add_listed(kernel, target, options->tids, false));
    if (options->user && (options->pids || options->tids))
        log_warning("-p and -t override -u");
    else if (options->user)
        TRY(add_user(kernel, target, options->user));
    else if (!options->pids && !options->tids)
        add_owned(kernel, target, ANY_USER);

    vector_sort(&target->threads, compare_threads);
    size_t kept = 0;
    VECTOR_FOR_EACH (thread, &target->threads)
        if (!kept || target->threads.items[kept - 1].tid != thread->tid)
            target->threads.items[kept++] = *thread;
    target->threads.count = kept;
    return kept ? NULL : error_new("the threads to watch have exited");
}

static struct error *choose_cpus(struct target *target, const char *list)
{
    if (!list) {
        cpu_list_add_all(&target->cpus, &target->online_cpus);
        return NULL;
    }
    TRY(error_prefix(cpu_list_parse(&target->cpus, list), "-C"));
    VECTOR_FOR_EACH (cpu, &target->cpus) {
        if (!cpu_list_contains(&target->online_cpus, *cpu)) {
            CLEANUP(buffer_release) struct buffer online = {0};
            cpu_list_format(&target->online_cpus, &online);
            return error_new("-C: CPU %d is not online; choose from %s", *cpu,
                             buffer_string(&online));
        }
    }
    return target->cpus.count ? NULL : error_new("-C: the list of CPUs is empty");
}

struct error *target_resolve(const struct kernel *kernel, const struct target_options *options,
                             pid_t workload, struct target *target)
{
    *target = (struct target){.cgroups = &options->cgroups, .is_per_thread = options->per_thread};
    bool names_threads = target_names_threads(options), names_cpus = target_names_cpus(options);
    TRY(sysfs_online_cpus(kernel->sysfs, &target->online_cpus));
    TRY(choose_cpus(target, names_threads ? NULL : options->cpus));
    if (names_threads && names_cpus)
        log_warning("-p, -t and -u override -a and -C");

    if (workload && !names_threads && !names_cpus) {
        target->kind = TARGET_WORKLOAD;
        vector_push(&target->threads, (struct target_thread){workload, workload});
    } else if (names_threads ||
               (options->per_thread && options->lists_all_threads && !options->cpus)) {
        target->kind = TARGET_THREADS;
        target->tolerates_refusals = !options->pids && !options->tids;
        TRY(add_existing(kernel, options, target));
    } else {
        if (options->per_thread)
            log_warning("-a and -C override --per-thread");
        target->kind = TARGET_CPUS;
        target->is_per_thread = false;
        vector_push(&target->threads, (struct target_thread){-1, -1});
    }
    if (options->cgroups.count && target->kind != TARGET_CPUS)
        return error_new("-G watches whole CPUs; add -a or -C");
    return NULL;
}

bool target_is_alive(const struct kernel *kernel, const struct target *target)
{
    VECTOR_FOR_EACH (watched, &target->threads) {
        struct procfs_thread thread;
        if (watched->tid < 0 ||
            (procfs_read_thread(kernel->procfs, watched->tid, &thread) && !thread.is_zombie))
            return true;
    }
    return false;
}

void target_release(struct target *target)
{
    vector_release(&target->threads);
    vector_release(&target->cpus);
    vector_release(&target->online_cpus);
}
