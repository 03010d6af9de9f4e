#include "cli/header_options.h"

#include "base/file.h"
#include "output/header_text.h"

#define OPTIONS_OF struct header_options
const struct option_spec header_option_table[] = {
    OPT_FLAG(0, "header", comes_first, "begin with the recording's header"),
    OPT_FLAG(0, "header-only", is_alone, "show only the header"),
    OPT_FLAG('I', "show-info", is_full, "add topology and caches to the header"),
    {0},
};

struct error *header_print(const struct header_options *options, const struct session *session)
{
    if (!header_is_wanted(options))
        return NULL;
    CLEANUP(buffer_release) struct buffer text = {0};
    header_text(&text, session->recording, options->is_full);
    TRY(file_print(&text));
    if (options->is_alone)
        session_explain_early_end(session);
    return NULL;
}
