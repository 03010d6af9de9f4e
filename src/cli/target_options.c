#include "cli/target_options.h"

/* Unlike text_split, this keeps empty names: they leave an event outside any cgroup. */
static struct error *add_cgroups(void *target, const char *argument)
{
    text_list *cgroups = target;
    for (const char *name = argument;; name++) {
        size_t length = strcspn(name, ",");
        vector_push(cgroups, text_copy_part(name, length));
        name += length;
        if (!*name)
            return NULL;
    }
}

#define OPTIONS_OF struct target_options
const struct option_spec target_option_table[] = {
    OPT_FLAG('a', "all-cpus", all_cpus, "watch everything on every CPU"),
    OPT_TEXT('C', "cpu", cpus, "LIST", "watch everything on these CPUs, such as 0,2-3"),
    OPT_TEXT('p', "pid", pids, "LIST", "watch these running processes"),
    OPT_TEXT('t', "tid", tids, "LIST", "watch these running threads"),
    OPT_TEXT('u', "uid", user, "USER", "watch the processes of this user"),
    OPT_CALLBACK('G', "cgroup", cgroups, "LIST", add_cgroups,
                 "with -a or -C: only these cgroups, one for each event or one for all"),
    OPT_FLAG(0, "per-thread", per_thread, "keep threads apart rather than CPUs"),
    {0},
};
