/* Why an object gives no names, and what the user can do about it. */
#include "base/log.h"
#include "base/number.h"
#include "object/private.h"

#define BRING_THE_FILE "pass --symfs with the recorded file, or use `perch archive` where it ran"

enum { MOST_LINES = 10 };

enum object_problem object_problem(struct object *object)
{
    object_load_symbols(object);
    bool is_wrong_file = object->is_superseded && !object_elf(object);
    return is_wrong_file ? OBJECT_BUILD_ID_DIFFERS : object->problem;
}

static const char *kernel_problem_text(struct object *kernel)
{
    if (kernel->problem == OBJECT_UNREADABLE && kernel->store->options.kallsyms)
        return "the --kallsyms file has no addresses; copy /proc/kallsyms as root";
    if (kernel->problem == OBJECT_UNREADABLE)
        return "/proc/kallsyms hides its addresses; run as root, or set kernel.kptr_restrict to 0";
    return store_format(kernel->store, "%s; pass the recorded kernel's --kallsyms or --vmlinux",
                        kernel->search_detail
                            ? kernel->search_detail
                            : "it is not the running kernel, and its symbols were not saved");
}

const char *object_problem_text(struct object *object)
{
    enum object_problem problem = object_problem(object);
    if (problem == OBJECT_USABLE)
        return NULL;
    if (object->kind == OBJECT_KERNEL)
        return kernel_problem_text(object);
    if (problem == OBJECT_NO_JIT_MAP)
        return object->is_foreign ? "its JIT map is on another machine; " BRING_THE_FILE
                                  : "there is no JIT map; have the runtime write one, as with node "
                                    "--perf-basic-prof";
    if (problem == OBJECT_STRIPPED)
        return object->kind == OBJECT_VDSO
                   ? "only its entry points have names; install the kernel's debug package"
                   : "it is stripped; install its debug package, or pass --debuginfod";
    if (object->kind == OBJECT_VDSO) {
        AUTO_FREE char *name = search_name(object);
        return store_format(object->store, "%s; pass --symfs DIR with a copy at DIR%s",
                            object->search_detail, name);
    }
    if (object->is_superseded)
        return "it was replaced during the recording; record with build IDs in the mappings";
    return store_format(object->store, "%s; " BRING_THE_FILE,
                        object->search_detail ? object->search_detail : "it was not found");
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void object_store_explain_problems(struct object_store *store)
{
    CLEANUP(text_list_release) text_list lines = {0};
    bool is_verbose = log_level() >= LOG_VERBOSE;
    for (size_t i = 0; i < object_store_count(store); i++) {
        struct object *object = object_store_at(store, i);
        /* Most binaries of a system are stripped, and saying so would bury the other lines. */
        if (object->has_refused && (is_verbose || object_problem(object) != OBJECT_STRIPPED))
            vector_push(&lines, text_format("%s: %s", object->name, object_problem_text(object)));
    }
    vector_sort(&lines, compare_lines);
    size_t shown = is_verbose ? lines.count : MIN(lines.count, (size_t)MOST_LINES);
    for (size_t i = 0; i < shown; i++)
        if (i == 0 || !text_equal(lines.items[i], lines.items[i - 1]))
            log_warning("no names for %s", lines.items[i]);
    if (shown < lines.count)
        log_warning("no names for %zu more files; -v lists them", lines.count - shown);
}
