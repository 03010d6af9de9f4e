#include "base/file.h"
#include "cli/common_options.h"
#include "output/event_text.h"

struct evlist_values {
    struct session_options session;
    struct event_list_options list;
};

#define OPTIONS_OF struct evlist_values
static const struct option_spec options[] = {
    OPT_FLAG('F', "freq", list.shows_period, "show each event's frequency or period"),
    OPT_FLAG('g', "group", list.shows_groups, "show groups in braces"),
    OPT_FLAG('v', "verbose", list.shows_attr, "show every setting of each event"),
    OPT_FLAG(0, "trace-fields", list.shows_trace_fields, "show the fields of tracepoints"),
    OPT_GROUP(session, input_options),
    {0},
};

static struct error *run(struct invocation *invocation)
{
    const struct evlist_values *values = invocation->values;
    if (values->list.shows_groups && (values->list.shows_attr || values->list.shows_period))
        return error_new("--group shows only names; leave out --verbose and --freq");
    CLEANUP(session_freep) struct session *session = NULL;
    CLEANUP(buffer_release) struct buffer text = {0};
    TRY(command_open_session(invocation, &values->session, &session));
    TRY(event_list_text(&text, session->recording, &values->list));
    TRY(file_print(&text));
    session_explain_early_end(session);
    return NULL;
}

const struct command command_evlist = {
    .name = "evlist",
    .summary = "list the events of a recording",
    .usage = "[OPTIONS]",
    .description = "Lists the events that a recording sampled, and with -v how each was set up.",
    .options = options,
    .values_size = sizeof(struct evlist_values),
    .run = run,
};
