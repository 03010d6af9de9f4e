#include "event/pmu.h"

#include <strings.h>

#include "base/number.h"
#include "linux/sysfs.h"

static const struct {
    const char *name;
    size_t offset;
} config_words[CONFIG_WORDS] = {
    {"config", offsetof(struct event_attr, config)},
    {"config1", offsetof(struct event_attr, config1)},
    {"config2", offsetof(struct event_attr, config2)},
    {"config3", offsetof(struct event_attr, config3)},
    {"config4", offsetof(struct event_attr, config4)},
};

static bool find_word(const char *name, unsigned *word)
{
    for (*word = 0; *word < CONFIG_WORDS; ++*word) {
        if (text_equal(name, config_words[*word].name))
            return true;
    }
    return false;
}

/* A format file reads "config1:0-7,32-35": its bits are listed as CPUs are. */
static bool parse_format(char *text, struct pmu_format *format)
{
    const char *word = strsep(&text, ":");
    if (!text || !find_word(word, &format->word))
        return false;
    AUTO_VECTOR cpu_list bits = {0};
    CLEANUP(error_freep) struct error *error = cpu_list_parse(&bits, text);
    if (error || !bits.count || *vector_last(&bits) >= 64)
        return false;
    format->mask = 0;
    VECTOR_FOR_EACH (bit, &bits)
        format->mask |= UINT64_C(1) << *bit;
    return true;
}

bool pmu_find_format(const struct pmu *pmu, const char *term, struct pmu_format *format)
{
    format->mask = UINT64_MAX;
    if (find_word(term, &format->word))
        return true;
    AUTO_FREE char *text = pmu ? sysfs_text(pmu->directory, "format/%s", term) : NULL;
    return text && parse_format(text, format);
}

uint64_t pmu_format_largest(struct pmu_format format)
{
    return bits_extract(UINT64_MAX, 0, (unsigned)__builtin_popcountll(format.mask));
}

uint64_t pmu_format_get(struct pmu_format format, const struct event_attr *attr)
{
    uint64_t word = load_u64((const char *)attr + config_words[format.word].offset, false);
    uint64_t value = 0, bit = 1;
    for (uint64_t rest = format.mask; rest; rest &= rest - 1, bit <<= 1)
        value |= word & rest & -rest ? bit : 0;
    return value;
}

void pmu_format_set(struct pmu_format format, struct event_attr *attr, uint64_t value)
{
    uint64_t *word = (uint64_t *)((char *)attr + config_words[format.word].offset);
    *word &= ~format.mask;
    for (uint64_t rest = format.mask; rest; rest &= rest - 1, value >>= 1)
        *word |= value & 1 ? rest & -rest : 0;
}

void pmu_alias_names(const struct pmu *pmu, text_list *names)
{
    static const char *const details[] = {".scale", ".unit", ".per-pkg", ".snapshot"};
    CLEANUP(text_list_release) text_list files = {0};
    sysfs_names(&files, pmu->directory, "events");
    VECTOR_FOR_EACH (file, &files) {
        bool is_detail = false;
        for (size_t i = 0; i < ARRAY_COUNT(details); i++)
            is_detail |= text_ends_with(*file, details[i]);
        if (!is_detail)
            vector_push(names, TAKE(*file));
    }
}

static bool read_alias(const struct pmu *pmu, const char *name, struct arena *arena,
                       struct pmu_alias *alias)
{
    AUTO_FREE char *terms = sysfs_text(pmu->directory, "events/%s", name);
    if (!terms)
        return false;
    AUTO_FREE char *unit = sysfs_text(pmu->directory, "events/%s.unit", name);
    AUTO_FREE char *scale = sysfs_text(pmu->directory, "events/%s.scale", name);
    uint64_t flag;
    *alias = (struct pmu_alias){
        .name = arena_string(arena, name),
        .terms = arena_string(arena, terms),
        .unit = arena_string(arena, unit ? unit : ""),
        .is_per_package = sysfs_number(&flag, pmu->directory, "events/%s.per-pkg", name),
        .is_snapshot = sysfs_number(&flag, pmu->directory, "events/%s.snapshot", name),
    };
    if (!scale || !number_parse_real(scale, &alias->scale))
        alias->scale = 1;
    return true;
}

bool pmu_find_alias(const struct pmu *pmu, const char *name, struct arena *arena,
                    struct pmu_alias *alias)
{
    if (read_alias(pmu, name, arena, alias))
        return true;
    CLEANUP(text_list_release) text_list names = {0};
    pmu_alias_names(pmu, &names);
    VECTOR_FOR_EACH (candidate, &names) {
        if (strcasecmp(*candidate, name) == 0)
            return read_alias(pmu, *candidate, arena, alias);
    }
    return false;
}
