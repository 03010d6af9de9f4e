/* The form PMU/TERMS/, in which one of the terms may name an event. */
#include "event/expansion_private.h"
#include "event/terms.h"
#include "sample/generic_event.h"

/* Configures the event as the PMU's event of that name. `is_found` says whether it has one. */
static struct error *apply_event_name(struct expansion *expansion, struct selected_event *event,
                                      const char *name, bool *is_found)
{
    const struct pmu *pmu = event->pmu;
    struct pmu_alias alias;
    struct event_attr attr = {0};
    *is_found = true;
    if (pmu_find_alias(pmu, name, expansion->arena, &alias))
        return terms_apply_alias(expansion->catalog, pmu, &alias, expansion->phrase->terms, event);
    if (generic_event_parse(name, &attr) &&
        (attr.type == PERF_TYPE_SOFTWARE ? pmu->type == attr.type : pmu->is_core)) {
        expansion_set_generic(expansion, event, &attr);
        return NULL;
    }
    if (raw_event_parse(name, &event->attr.config))
        return NULL;
    CLEANUP(error_freep) struct error *error = expansion_encode_vendor_name(expansion, name, &attr);
    *is_found = !error && (attr.type == pmu->type || (attr.type == PERF_TYPE_RAW && pmu->is_core &&
                                                      !expansion_is_mixed_core(expansion, pmu)));
    event->attr.config = attr.config;
    event->attr.config1 = attr.config1;
    return NULL;
}

/* The event that a term names, as "cycles" and "event=cycles" do, or NULL. */
static const char *event_named_by(const struct pmu *pmu, const struct term *term)
{
    if (!term->value)
        return term_is_known(pmu, term->name) ? NULL : term->name;
    bool is_number = term->value[0] >= '0' && term->value[0] <= '9';
    return text_equal(term->name, "event") && !is_number ? term->value : NULL;
}

struct error *expand_on_pmu(struct expansion *expansion, const struct pmu *pmu)
{
    struct selected_event *event = expansion_begin(expansion, pmu);
    struct term_list all = expansion->phrase->terms;
    struct term_list others = {ARENA_NEW_ARRAY(expansion->arena, struct term, all.count), 0};
    bool is_named = false;
    VECTOR_FOR_EACH (term, &all) {
        const char *name = event_named_by(pmu, term);
        bool is_found = false;
        if (name)
            TRY(apply_event_name(expansion, event, name, &is_found));
        if (is_found && is_named)
            return error_new("names two events, '%s' and '%s'", event->base_name, name);
        if (is_found)
            event->base_name = name;
        else
            others.items[others.count++] = *term;
        is_named |= is_found;
    }
    return expansion_finish(expansion, event, others, expansion->phrase->text);
}
