#include "pipeline/trace_problems.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "hwtrace/input/snapshot.h"
#include "object/object.h"

enum { MOST_NAMED_OWNERS = 8 };

static const struct {
    const char *text, *unit;
} descriptions[PROBLEM_COUNT] = {
    [PROBLEM_NO_CODE] = {"code is missing", "branches"},
    [PROBLEM_CODE_DIFFERS] = {"the code is not what ran", "branches"},
    [PROBLEM_DAMAGE] = {"trace is damaged", "bytes"},
    [PROBLEM_OVERFLOW] = {"the trace unit overflowed", "bytes"},
    [PROBLEM_TRUNCATED] = {"the trace buffer was full", "bytes"},
    [PROBLEM_NO_SYNC] = {"trace starts before a synchronization point", "bytes"},
    [PROBLEM_UNTOLD_PATH] = {"a Q element leaves the path open", "instructions"},
};

static const char *owner_name(const struct trace_problems *problems, const void *owner)
{
    if (!owner)
        return "unmapped memory";
    return problems->owners_are_dumps ? ((const struct memory_dump *)owner)->name
                                      : object_name(owner);
}

void trace_problems_note(struct trace_problems *problems, const struct segment *gap, bool is_new)
{
    problems->losses[gap->problem].count += is_new;
    problems->losses[gap->problem].lost += gap->lost;
    if (gap->problem == PROBLEM_NO_CODE)
        owner_loss_map_insert(&problems->missing_code, gap->owner, NULL)->value += gap->lost;
}

struct record trace_problems_record(const struct trace_problems *problems,
                                    const struct segment *gap, uint64_t time,
                                    struct buffer *storage)
{
    enum { TYPE_INSTRUCTION_TRACE = 1, FORMAT_WITH_TIME = 1 };
    const struct trace_context *context = gap->context;
    struct {
        struct perf_event_header header;
        uint32_t type, code, cpu;
        int32_t pid, tid;
        uint32_t format;
        uint64_t ip, time;
        char message[64];
    } error = {{RECORD_AUXTRACE_ERROR, 0, sizeof error},
               TYPE_INSTRUCTION_TRACE,
               gap->problem,
               context->cpu,
               context->task.pid,
               context->task.tid,
               FORMAT_WITH_TIME,
               gap->address,
               time_or_zero(time)};
    if (gap->problem == PROBLEM_NO_CODE)
        snprintf(error.message, sizeof error.message, "no code for %s",
                 text_base_name(owner_name(problems, gap->owner)));
    else
        snprintf(error.message, sizeof error.message, "%s", descriptions[gap->problem].text);
    storage->size = 0;
    buffer_append(storage, &error, sizeof error);
    return (struct record){RECORD_AUXTRACE_ERROR, .bytes = {(uint8_t *)storage->data, sizeof error},
                           .origin = {error.pid, error.tid, time, .cpu = error.cpu}};
}

struct missing_owner {
    const char *name;
    uint64_t branches;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct missing_owner *)a)->name, ((const struct missing_owner *)b)->name);
}

static int compare_losses(const void *left, const void *right)
{
    const struct missing_owner *a = left, *b = right;
    return COMPARE(b->branches, a->branches) ?: compare_names(a, b);
}

static void list_missing_code(const struct trace_problems *problems)
{
    AUTO_VECTOR VECTOR(struct missing_owner) owners = {0};
    HASH_MAP_FOR_EACH (entry, &problems->missing_code)
        vector_push(&owners,
                    (struct missing_owner){owner_name(problems, entry->key), entry->value});
    vector_sort(&owners, compare_names);
    size_t distinct = 0;
    VECTOR_FOR_EACH (owner, &owners) {
        if (distinct && text_equal(owner->name, owners.items[distinct - 1].name))
            owners.items[distinct - 1].branches += owner->branches;
        else
            owners.items[distinct++] = *owner;
    }
    owners.count = distinct;
    vector_sort(&owners, compare_losses);
    size_t named = log_level() >= LOG_VERBOSE ? distinct : MIN(distinct, MOST_NAMED_OWNERS);
    for (size_t at = 0; at < named; at++)
        log_warning("    %s (%" PRIu64 ")", owners.items[at].name, owners.items[at].branches);
    if (named < distinct)
        log_warning("    and %zu more, which -v lists", distinct - named);
    if (!problems->owners_are_dumps)
        log_warning("    supply the binaries with --symfs, --vmlinux or the build-ID cache");
}

static void explain_losses(const struct trace_problems *problems)
{
    bool has_heading = false;
    for (unsigned problem = PROBLEM_NONE + 1; problem < PROBLEM_COUNT; problem++) {
        const struct trace_loss *loss = &problems->losses[problem];
        if (!loss->count)
            continue;
        if (!has_heading)
            log_warning("parts of the trace are lost; `perch script --itrace=e` lists each:");
        has_heading = true;
        AUTO_FREE char *lost = loss->lost ? text_format(", %" PRIu64 " %s lost", loss->lost,
                                                        descriptions[problem].unit)
                                          : NULL;
        log_warning("  %s: %" PRIu64 " time%s%s", descriptions[problem].text, loss->count,
                    loss->count == 1 ? "" : "s", lost ?: "");
        if (problem == PROBLEM_NO_CODE)
            list_missing_code(problems);
        if (problem == PROBLEM_CODE_DIFFERS && !problems->owners_are_dumps)
            log_warning("    the kernel and its modules change as they load; if the code is "
                        "theirs, record with --kcore");
    }
}

void trace_problems_explain(const struct trace_problems *problems)
{
    explain_losses(problems);
    if (problems->absent_bytes)
        log_warning("%" PRIu64 " bytes of trace were captured but are not in the recording",
                    problems->absent_bytes);
    if (problems->has_too_much_code)
        log_warning("the trace runs through more distinct code than perch has room for, and the "
                    "rest counts as missing; record fewer processes");
    /* A snapshot's other sources are software trace, which is left out on purpose. */
    CLEANUP(buffer_release) struct buffer ids = {0};
    for (unsigned id = 0; id < TRACE_ID_LIMIT && !problems->owners_are_dumps; id++)
        if (trace_id_set_contains(&problems->unknown_ids, id))
            buffer_format(&ids, "%s%#x", ids.size ? ", " : "", id);
    if (ids.size)
        log_warning("trace from sources that the recording does not describe is left out (ID %s)",
                    buffer_string(&ids));
}

void trace_problems_release(struct trace_problems *problems)
{
    owner_loss_map_release(&problems->missing_code);
}
