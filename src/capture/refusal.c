/* The kernel answers with a bare errno value; this finds the setting behind it, and the cure. */
#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>

#include "capture/negotiation.h"
#include "linux/procfs.h"
#include "linux/sysfs.h"

enum { PARANOID_ALLOWS_CPUS = 0, PARANOID_ALLOWS_KERNEL = 1, PARANOID_ALLOWS_USER = 2 };

static bool is_under_seccomp(const char *procfs)
{
    AUTO_FREE char *status = sysfs_text(procfs, "self/status");
    return status && strstr(status, "\nSeccomp:\t2");
}

static struct error *explain_paranoia(long level, int needed, const char *what)
{
    return error_new("kernel.perf_event_paranoid is %ld, which forbids %s; run as root or with "
                     "CAP_PERFMON, or use: sudo sysctl kernel.perf_event_paranoid=%d",
                     level, what, needed);
}

static struct error *explain_denial(const struct negotiation *negotiation, int code)
{
    const struct selected_event *event = negotiation->event->selected;
    const struct event_attr *attr = &event->attr;
    const char *procfs = negotiation->set->kernel->procfs;
    long level = procfs_setting(procfs, "perf_event_paranoid", PARANOID_ALLOWS_USER);
    if (code == EPERM && attr->type == PERF_TYPE_TRACEPOINT && level >= 0)
        return explain_paranoia(level, -1, "raw tracepoint data");
    if (code != EACCES && is_under_seccomp(procfs))
        return error_new("a seccomp filter blocks it; in a container, allow perf_event_open in the "
                         "profile or start it with --cap-add PERFMON");
    if (negotiation->place.tid < 0 && level > PARANOID_ALLOWS_CPUS)
        return explain_paranoia(level, PARANOID_ALLOWS_CPUS, "watching whole CPUs");
    if (level > PARANOID_ALLOWS_USER)
        return explain_paranoia(level, PARANOID_ALLOWS_USER, "all profiling");
    if (level > PARANOID_ALLOWS_KERNEL &&
        ((event->has_privilege_modifier && !attr->exclude_kernel) ||
         (attr->sample_type & PERF_SAMPLE_PHYS_ADDR) ||
         (attr->branch_sample_type & (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV))))
        return explain_paranoia(level, PARANOID_ALLOWS_KERNEL, "looking into the kernel");
    if (attr->namespaces)
        return error_new("--namespaces needs root or CAP_PERFMON");
    if (negotiation->set->target->kind == TARGET_THREADS)
        return error_new("thread %d is another user's or is not dumpable; run as root, or with "
                         "CAP_PERFMON or CAP_SYS_PTRACE",
                         negotiation->place.tid);
    return error_system(code, "a security module such as SELinux may forbid it; see the audit log");
}

static struct error *explain_missing(const struct negotiation *negotiation, int code)
{
    const struct event_attr *attr = &negotiation->event->selected->attr;
    const struct pmu *pmu = negotiation->event->selected->pmu;
    bool may_only_count = pmu && !pmu->is_core && attr->type >= PERF_TYPE_MAX && attr->freq;
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
        return error_new("no branch records of this kind are to be had here; they need a hardware "
                         "event on a processor with Intel LBR, AMD LBRv2 or BRS, Arm BRBE or Power "
                         "BHRB, and most virtual machines hide those%s",
                         attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK
                             ? "; use --call-graph fp or dwarf"
                             : "");
    if (code == ENOENT || code == ENODEV || code == ENXIO)
        return error_new("this machine does not support the event (a virtual machine often has no "
                         "PMU); perch list shows those that it does");
    if (attr->precise_ip && !negotiation->event->selected->wants_most_precise)
        return error_new("the PMU may not sample this precisely; use fewer p modifiers, or P");
    if (attr->sample_period && (code == EOPNOTSUPP || may_only_count))
        return error_new("the PMU cannot take such samples; count the event with perch stat, or "
                         "sample cpu-clock");
    if (pmu && pmu->is_uncore && negotiation->place.tid >= 0)
        return error_new("%s counts for whole CPUs only; add -a", pmu->name);
    long rate = procfs_setting(negotiation->set->kernel->procfs, "perf_event_max_sample_rate", 0);
    if (attr->freq && rate > 0 && attr->sample_period > (uint64_t)rate)
        return error_new("kernel.perf_event_max_sample_rate is %ld; raise it or sample less often",
                         rate);
    return error_system(code, "the kernel does not accept these settings (-vv shows them)");
}

static struct error *explain_file_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return error_new("each event needs a file descriptor for each thread and CPU, and the limit is "
                     "%" PRIu64 "; raise it with ulimit -n, or watch less",
                     (uint64_t)limit.rlim_cur);
}

static struct error *explain(const struct negotiation *negotiation, int code)
{
    const char *procfs = negotiation->set->kernel->procfs;
    switch (code) {
    case EACCES:
    case EPERM:
        return explain_denial(negotiation, code);
    case ENOSYS:
        return is_under_seccomp(procfs)
                   ? explain_denial(negotiation, code)
                   : error_new("this kernel was built without CONFIG_PERF_EVENTS");
    case EMFILE:
        return explain_file_limit();
    case ESRCH:
        return error_new("the threads to watch have exited");
    case EBUSY:
        return error_new("the PMU is busy; stop the other profiler or tracer");
    case ENOSPC:
        return error_new("the processor has no free breakpoint register; use fewer breakpoints");
    case EOVERFLOW:
        return error_new("kernel.perf_event_max_stack is %ld; raise it or ask for shorter stacks",
                         procfs_setting(procfs, "perf_event_max_stack", 0));
    case E2BIG:
        return error_new(
            "this kernel is too old for the event's settings, or its group is too big");
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EOPNOTSUPP:
    case EINVAL:
        return explain_missing(negotiation, code);
    default:
        return error_new("%s", strerror(code));
    }
}

struct error *negotiation_explain(const struct negotiation *negotiation, int code)
{
    struct error *error = explain(negotiation, code);
    error->system_code = code;
    return error_prefix(error, "%s: perf_event_open failed", negotiation->event->selected->name);
}
