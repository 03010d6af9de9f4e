#include "cli/code_options.h"

struct error *option_add_text(void *target, const char *argument)
{
    vector_push((text_list *)target, text_copy(argument));
    return NULL;
}

#define OPTIONS_OF struct source_text_options
const struct option_spec source_options[] = {
    OPT_CALLBACK(0, "source-dir", directories, "DIR", option_add_text,
                 "look for source files here too; may be repeated"),
    OPT_CALLBACK(0, "source-map", remappings, "OLD=NEW", option_add_text,
                 "replace the leading directories of source paths; may be repeated"),
    {0},
};

void source_options_release(struct source_text_options *options)
{
    text_list_release(&options->directories);
    text_list_release(&options->remappings);
}

static struct error *set_syntax(void *target, const char *argument)
{
    size_t syntax;
    TRY(option_choose(argument, OPTION_WORDS("att", "intel"), &syntax));
    *(bool *)target = syntax;
    return NULL;
}

const struct option_spec syntax_options[] = {
    OPT_ACTION('M', "disassembler-style", "STYLE", set_syntax, "for x86: att (default) or intel"),
    {0},
};
