#include "event/terms.h"

#include <inttypes.h>

#include "base/number.h"
#include "linux/sysfs.h"

enum term_kind { TERM_NUMBER, TERM_SWITCH, TERM_NEGATED_SWITCH, TERM_TEXT, TERM_FLAG, TERM_CPUS };

#define AT(member) offsetof(struct selected_event, member)
static const struct own_term {
    const char *name;
    enum term_kind kind;
    size_t offset;
} own_terms[] = {
    {"name", TERM_TEXT, AT(name)},
    {"period", TERM_NUMBER, AT(terms.period)},
    {"freq", TERM_NUMBER, AT(terms.frequency)},
    {"time", TERM_SWITCH, AT(terms.time)},
    {"inherit", TERM_SWITCH, AT(terms.inherit)},
    {"no-inherit", TERM_NEGATED_SWITCH, AT(terms.inherit)},
    {"overwrite", TERM_SWITCH, AT(terms.overwrite)},
    {"no-overwrite", TERM_NEGATED_SWITCH, AT(terms.overwrite)},
    {"call-graph", TERM_TEXT, AT(terms.call_graph)},
    {"stack-size", TERM_NUMBER, AT(terms.stack_size)},
    {"max-stack", TERM_NUMBER, AT(terms.max_stack)},
    {"nr", TERM_NUMBER, AT(terms.max_events)},
    {"branch_type", TERM_TEXT, AT(terms.branch_type)},
    {"aux-output", TERM_SWITCH, AT(terms.aux_output)},
    {"aux-action", TERM_TEXT, AT(terms.aux_action)},
    {"aux-sample-size", TERM_NUMBER, AT(terms.aux_sample_size)},
    {"percore", TERM_FLAG, AT(terms.is_per_core)},
    {"cpu", TERM_CPUS, AT(cpus)},
};

static const struct own_term *find_own_term(const char *name)
{
    for (size_t i = 0; i < ARRAY_COUNT(own_terms); i++) {
        if (text_equal(own_terms[i].name, name))
            return &own_terms[i];
    }
    return NULL;
}

bool term_is_known(const struct pmu *pmu, const char *name)
{
    struct pmu_format format;
    return name[0] == '@' || find_own_term(name) || pmu_find_format(pmu, name, &format);
}

bool raw_event_parse(const char *name, uint64_t *config)
{
    if (name[0] != 'r')
        return false;
    AUTO_FREE char *number = text_format("0x%s", name + (text_starts_with(name, "r0x") ? 3 : 1));
    return number_parse(number, config);
}

/* A term without a value is 1. */
static struct error *read_number(const struct term *term, uint64_t largest, uint64_t *value)
{
    *value = 1;
    if (term->value && !number_parse(term->value, value))
        return error_new("'%s' takes a number, not '%s'", term->name, term->value);
    if (*value > largest)
        return error_new("'%s' is at most %#" PRIx64, term->name, largest);
    return NULL;
}

static struct error *add_cpus(struct event_catalog *catalog, const char *text, cpu_list *cpus)
{
    const struct pmu *pmu = event_catalog_find_pmu(catalog, text);
    if (!pmu)
        return cpu_list_parse(cpus, text);
    cpu_list_add_all(cpus, &pmu->cpus);
    return pmu->cpus.count ? NULL : sysfs_online_cpus(event_catalog_sysfs(catalog), cpus);
}

static struct error *apply_own_term(struct event_catalog *catalog, const struct own_term *own,
                                    const struct term *term, struct selected_event *event)
{
    void *member = (char *)event + own->offset;
    bool needs_value = own->kind == TERM_NUMBER || own->kind == TERM_TEXT || own->kind == TERM_CPUS;
    if (needs_value && !term->value)
        return error_new("'%s' needs a value", term->name);
    if (own->kind == TERM_CPUS)
        return add_cpus(catalog, term->value, member);
    if (own->kind == TERM_TEXT) {
        *(const char **)member = term->value;
        return NULL;
    }
    uint64_t value;
    TRY(read_number(term, needs_value ? UINT64_MAX : 1, &value));
    if (own->kind == TERM_FLAG)
        *(bool *)member = value;
    else
        *(struct optional_number *)member =
            (struct optional_number){true, own->kind == TERM_NEGATED_SWITCH ? !value : value};
    return NULL;
}

static struct error *refuse_term(const struct pmu *pmu, const char *name)
{
    CLEANUP(text_list_release) text_list formats = {0};
    CLEANUP(buffer_release) struct buffer known = {0};
    if (pmu)
        sysfs_names(&formats, pmu->directory, "format");
    VECTOR_FOR_EACH (format, &formats)
        buffer_format(&known, "%s, ", *format);
    for (size_t i = 0; i < ARRAY_COUNT(own_terms); i++)
        buffer_format(&known, "%s, ", own_terms[i].name);
    return error_new("unknown term%s '%s'; the terms are %sand config to config4",
                     pmu ? " or event" : "", name, buffer_string(&known));
}

static struct error *apply_term(struct event_catalog *catalog, const struct pmu *pmu,
                                const struct term *term, struct selected_event *event)
{
    if (term->name[0] == '@') {
        event->terms.sink = term->name + 1;
        return NULL;
    }
    const struct own_term *own = find_own_term(term->name);
    if (own)
        return apply_own_term(catalog, own, term, event);
    struct pmu_format format;
    uint64_t value;
    if (!pmu_find_format(pmu, term->name, &format))
        return refuse_term(pmu, term->name);
    TRY(read_number(term, pmu_format_largest(format), &value));
    pmu_format_set(format, &event->attr, value);
    event->given_config_bits[format.word] |= format.mask;
    return NULL;
}

struct error *terms_apply(struct event_catalog *catalog, const struct pmu *pmu,
                          struct term_list terms, struct selected_event *event)
{
    VECTOR_FOR_EACH (term, &terms)
        TRY(apply_term(catalog, pmu, term, event));
    return NULL;
}

static bool has_term(struct term_list terms, const char *name)
{
    VECTOR_FOR_EACH (term, &terms) {
        if (text_equal(term->name, name))
            return true;
    }
    return false;
}

struct error *terms_apply_alias(struct event_catalog *catalog, const struct pmu *pmu,
                                const struct pmu_alias *alias, struct term_list given,
                                struct selected_event *event)
{
    struct term_list terms;
    TRY(event_syntax_terms(alias->terms, &catalog->arena, &terms));
    VECTOR_FOR_EACH (term, &terms) {
        if (!term->value || !text_equal(term->value, "?"))
            TRY(error_prefix(apply_term(catalog, pmu, term, event), "%s/events/%s", pmu->directory,
                             alias->name));
        else if (!has_term(given, term->name))
            return error_new("needs a value for its term '%s'", term->name);
    }
    event->unit = alias->unit;
    event->scale = alias->scale;
    event->is_per_package = alias->is_per_package;
    event->is_snapshot = alias->is_snapshot;
    return NULL;
}
