#include "cli/common_options.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/text.h"

#define OPTIONS_OF struct session_options

static struct error *raise_verbosity(void *target, const char *argument)
{
    log_set_level(log_level() + 1);
    return NULL;
}

static struct error *silence(void *target, const char *argument)
{
    log_set_level(LOG_QUIET);
    return NULL;
}

static struct error *set_jobs(void *target, const char *argument)
{
    uint64_t jobs;
    if (!number_parse(argument, &jobs) || jobs < 1 || jobs > PARALLEL_MOST_JOBS)
        return error_new("'%s' is not a number from 1 to %d", argument, PARALLEL_MOST_JOBS);
    *(unsigned *)target = (unsigned)jobs;
    return NULL;
}

const struct option_spec verbosity_options[] = {
    OPT_ACTION('v', "verbose", NULL, raise_verbosity, "say more"),
    OPT_ACTION('q', "quiet", NULL, silence, "print no warnings or notes"),
    {0},
};

const struct option_spec input_options[] = {
    OPT_TEXT('i', "input", input, "FILE", "the recording: a file, a directory or - (perf.data)"),
    OPT_CALLBACK(0, "jobs", jobs, "N", set_jobs, "threads to use (the processors available)"),
    OPT_IGNORED('f', "force", NULL, "accepted; perch reads a file whoever owns it"),
    OPT_INCLUDE(verbosity_options),
    {0},
};

const struct option_spec symbol_options[] = {
    OPT_TEXT(0, "symfs", objects.symfs, "DIR[,flat]", "look for binaries under this directory"),
    OPT_TEXT(0, "buildid-dir", objects.build_id_directory, "DIR", "the build-ID cache (~/.debug)"),
    OPT_TEXT('k', "vmlinux", objects.vmlinux, "FILE", "the kernel's ELF image"),
    OPT_TEXT(0, "kallsyms", objects.kallsyms, "FILE", "a copy of the kernel's /proc/kallsyms"),
    OPT_FLAG(0, "ignore-vmlinux", objects.ignore_vmlinux, "do not look for a kernel image"),
    OPT_FLAG(0, "no-demangle", objects.keep_mangled, "show C++ and Rust names as linked"),
    OPT_FLAG(0, "demangle-kernel", objects.demangle_kernel, "demangle the kernel's names too"),
    OPT_TEXT(0, "debuginfod", objects.debuginfod_urls, "URLS",
             "fetch missing files from these servers (DEBUGINFOD_URLS)", .default_value = "",
             .value_is_attached = true),
    {0},
};

const struct option_spec filter_options[] = {
    OPT_TEXT('c', "comms", filter.comms, "LIST", "only these commands"),
    OPT_TEXT(0, "pid", filter.pids, "LIST", "only these processes"),
    OPT_TEXT(0, "tid", filter.tids, "LIST", "only these threads"),
    OPT_TEXT('C', "cpu", filter.cpus, "LIST", "only these CPUs, such as 0,2-3"),
    OPT_TEXT('d', "dsos", filter.dsos, "LIST", "only these binaries"),
    OPT_TEXT('S', "symbols", filter.symbols, "LIST", "only these symbols"),
    OPT_TEXT(0, "branch-filter", filter.branches, "LIST", "only these branches, such as ind_jmp,u"),
    OPT_TEXT(0, "time", filter.time, "RANGES", "only these times: START,STOP or 10%/2 or 0%-10%"),
    {0},
};

const struct option_spec itrace_options[] = {
    OPT_TEXT(0, "itrace", itrace, "SPEC", "what to make of a hardware trace, such as i100ib",
             .default_value = "", .value_is_attached = true),
    OPT_FLAG(0, "no-itrace", no_itrace, "leave a hardware trace undecoded"),
    {0},
};

static const char *pipe_or_perf_data(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

const char *default_recording_output(void)
{
    bool stands_in_for_perf = strcmp(program_invocation_short_name, "perf") == 0;
    return stands_in_for_perf ? pipe_or_perf_data(STDOUT_FILENO) : "perf.data";
}

static bool stat_of(const char *path, int standard_fd, struct stat *status)
{
    return (text_equal(path, "-") ? fstat(standard_fd, status) : stat(path, status)) == 0;
}

bool input_can_be_read_again(const char *input)
{
    struct stat status;
    return !text_equal(input, "-") && stat(input, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static bool is_named_within(const char *path, const struct stat *directory)
{
    struct stat status;
    AUTO_FREE char *real = text_equal(path, "-") ? NULL : realpath(path, NULL);
    AUTO_FREE char *parent = real ? text_directory_name(real) : NULL;
    return parent && stat(parent, &status) == 0 && file_is_same(&status, directory);
}

/* Under any name, and also where the input is a directory that holds the output. */
static struct error *protect_inputs(const struct session_options *options, const char *output)
{
    struct stat read, written;
    if (!stat_of(output, STDOUT_FILENO, &written) || !S_ISREG(written.st_mode))
        return NULL;
    const struct object_store_options *objects = &options->objects;
    const char *inputs[] = {options->input, objects->extra_file, objects->vmlinux,
                            objects->kallsyms};
    for (size_t i = 0; i < ARRAY_COUNT(inputs); i++)
        if (inputs[i] && stat_of(inputs[i], STDIN_FILENO, &read) &&
            (file_is_same(&read, &written) || is_named_within(output, &read)))
            return error_new("%s: is the input, which perch never overwrites; choose another file",
                             text_equal(output, "-") ? "standard output" : output);
    return NULL;
}

struct error *command_open_session(const struct invocation *invocation,
                                   const struct session_options *options, struct session **session)
{
    struct session_options complete = *options;
    if (!complete.input)
        complete.input = pipe_or_perf_data(STDIN_FILENO);
    if (!complete.jobs)
        complete.jobs = parallel_default_jobs();
    if (!complete.objects.build_id_directory)
        complete.objects.build_id_directory = invocation->build_id_directory;
    TRY(protect_inputs(&complete, invocation->output ?: "-"));
    struct error *error = session_open(&complete, session);
    if (error && !options->input && text_equal(complete.input, "-")) {
        CLEANUP(error_freep) struct error *cause = error;
        return error_new("%s (`perch record` writes to a pipe only with -o -)", cause->message);
    }
    return error;
}
