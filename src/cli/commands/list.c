#include <fnmatch.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/command.h"
#include "linux/kernel_interface.h"
#include "output/event_listing.h"

struct list_values {
    struct listing_style style;
    bool as_json, as_words;
    const char *output, *pmu;
};

#define OPTIONS_OF struct list_values
static const struct option_spec options[] = {
    OPT_FLAG('d', "desc", style.has_descriptions, "describe the events; --no-desc does not"),
    OPT_FLAG(0, "details", style.has_encodings, "show how each is encoded"),
    OPT_TEXT(0, "unit", pmu, "PMU", "only this PMU's events"),
    OPT_FLAG('j', "json", as_json, "print JSON"),
    OPT_FLAG(0, "raw-dump", as_words, "print only the names, on one line"),
    OPT_TEXT('o', "output", output, "FILE", "print here, not on standard output"),
    OPT_IGNORED('v', "long-desc", NULL, "accepted; descriptions and PMUs are never left out"),
    OPT_IGNORED(0, "deprecated", NULL, "accepted; perch hides no events"),
    {0},
};

#define KIND(name) (1U << LISTED_##name)
enum { ALL_KINDS = (1U << LISTED_KIND_COUNT) - 1 };

/* 0 if the word is a pattern rather than a kind. */
static unsigned kinds_named(const char *word)
{
    static const struct {
        const char *word, *synonym;
        unsigned kinds;
    } table[] = {
        {"hw", "hardware", KIND(HARDWARE)},  {"sw", "software", KIND(SOFTWARE) | KIND(TOOL)},
        {"cache", "hwcache", KIND(CACHE)},   {"pmu", "pmu", KIND(PMU) | KIND(VENDOR)},
        {"pfm", "vendor", KIND(VENDOR)},     {"tracepoint", "tracepoints", KIND(TRACEPOINT)},
        {"metric", "metrics", KIND(METRIC)}, {"metricgroup", "metricgroups", KIND(METRIC)},
    };
    for (size_t i = 0; i < ARRAY_COUNT(table); i++) {
        if (text_equal(word, table[i].word) || text_equal(word, table[i].synonym))
            return table[i].kinds;
    }
    return 0;
}

/* A pattern without wildcards may be any part of the name. */
static bool name_matches(const char *name, const char *pattern)
{
    return name && (strcasestr(name, pattern) || fnmatch(pattern, name, FNM_CASEFOLD) == 0);
}

static bool is_wanted(const struct listed_event *event, const char *pmu, struct operands words)
{
    if (pmu && !(event->pmu && pmu_matches(&(struct pmu){event->pmu}, pmu)))
        return false;
    for (int i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        unsigned kinds = kinds_named(word);
        if (kinds ? kinds & 1U << event->kind
                  : name_matches(event->name, word) || name_matches(event->alias, word))
            return true;
    }
    return !words.count;
}

static bool kernel_counts(void *kernel, const struct event_attr *attr)
{
    struct event_attr probe = *attr;
    probe.size = PERF_ATTR_SIZE_VER0;
    probe.disabled = true;
    /* Ordinary users may count only user space; some PMUs cannot tell it apart. */
    for (int excludes = 1; excludes >= 0; excludes--) {
        probe.exclude_kernel = probe.exclude_hv = excludes;
        AUTO_CLOSE int fd = kernel_open(kernel, &probe, (struct event_place){0, -1, -1, -1});
        if (fd >= 0)
            return true;
    }
    return false;
}

static struct error *print(const struct list_values *values, const listed_event_list *events)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (values->as_json)
        event_listing_json(&text, events);
    else if (values->as_words)
        event_listing_words(&text, events);
    else
        event_listing_text(&text, events, values->style);
    CLEANUP(output_file_release) struct output_file file = {0};
    TRY(output_file_open(&file, values->output, 0666));
    TRY(file_write(file.fd, file.path, text.data, text.size));
    return output_file_commit(&file);
}

static struct error *run(struct invocation *invocation)
{
    const struct list_values *values = invocation->values;
    struct operands words = invocation->operands;
    struct kernel kernel = kernel_of_host();
    struct listing_options wanted = {words.count ? 0 : ALL_KINDS, kernel_counts, &kernel};
    for (int i = 0; i < words.count; i++) {
        if (text_equal(words.items[i], "sdt"))
            return error_new("perch has no SDT events; once `perf probe` has made one a "
                             "tracepoint, perch lists and records it");
        wanted.kinds |= kinds_named(words.items[i]) ?: ALL_KINDS;
    }
    CLEANUP(event_catalog_release) struct event_catalog catalog = {0};
    AUTO_VECTOR listed_event_list all = {0}, chosen = {0};
    CLEANUP(error_freep) struct error *missing = event_listing_collect(&catalog, &wanted, &all);
    if (missing && !all.count)
        return TAKE(missing);
    VECTOR_FOR_EACH (event, &all) {
        if (is_wanted(event, values->pmu, words))
            vector_push(&chosen, *event);
    }
    TRY(print(values, &chosen));
    if (missing && !values->as_words)
        log_warning("some events are not listed: %s", missing->message);
    return NULL;
}

const struct command command_list = {
    .name = "list",
    .summary = "list the events that -e accepts",
    .usage = "[OPTIONS] [hw|sw|cache|pmu|pfm|tracepoint|metric|PATTERN]...",
    .description = "Lists this machine's events: all, those of some kinds, or those whose name\n"
                   "contains a text or matches a glob.\n\n"
                   "  perch list hw cache\n"
                   "  perch list 'sched:*'",
    .options = options,
    .values_size = sizeof(struct list_values),
    .defaults = &(const struct list_values){.style.has_descriptions = true, .output = "-"},
    .takes_operands = true,
    .run = run,
};
