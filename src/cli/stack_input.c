#include "cli/stack_input.h"

#include "base/log.h"
#include "base/text.h"
#include "output/quality.h"

struct error *stack_input_add(struct stack_set *set, const struct invocation *invocation,
                              struct session_options options)
{
    options.default_itrace = STACK_SET_ITRACE;
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(command_open_session(invocation, &options, &session));
    CLEANUP(profile_freep)
    struct profile *profile = stack_set_new_profile(set, session->options.jobs);
    struct sink sink = stack_set_sink(profile);
    TRY(session_run(session, &sink));
    stack_set_add(set, session, profile);
    quality_explain(session, profile->quality);
    return NULL;
}

static bool is_named_loosely(const char *event, const char *name)
{
    return text_starts_with(event, name) && event[strlen(name)] == ':';
}

struct error *stack_input_find_event(const struct stack_set *set, const char *name, uint32_t *event)
{
    if (!set->events.count)
        return error_new("%s: has no samples, or none that the filters allow; record for longer, "
                         "or at a higher frequency (-F)",
                         set->inputs.items[0].name);
    CLEANUP(buffer_release) struct buffer names = {0};
    *event = name ? NO_ID : 0;
    for (uint32_t id = 0; id < set->events.count; id++) {
        const char *known = set->events.items[id].name;
        buffer_format(&names, "%s%s", id ? ", " : "", known);
        if (name && (text_equal(known, name) || (*event == NO_ID && is_named_loosely(known, name))))
            *event = id;
    }
    if (*event == NO_ID)
        return error_new("event '%s' has no samples; choose from %s", name, buffer_string(&names));
    if (!name && set->events.count > 1)
        log_warning("showing %s; --event chooses from %s", set->events.items[0].name,
                    buffer_string(&names));
    return NULL;
}
