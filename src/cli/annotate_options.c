#include "cli/annotate_options.h"

#include "cli/code_options.h"
#include "cli/color_option.h"

static struct error *set_percent_type(void *target, const char *argument)
{
    size_t type;
    TRY(option_choose(argument,
                      OPTION_WORDS("local-period", "local-hits", "global-period", "global-hits"),
                      &type));
    *(struct percent_type *)target =
        (struct percent_type){.is_global = type / 2, .counts_samples = type % 2};
    return NULL;
}

static struct error *set_color(void *target, const char *argument)
{
    struct annotate_style *style = target;
    style->has_color_choice = true;
    return color_option_set(&style->text.uses_color, argument);
}

#define OPTIONS_OF struct annotate_style
const struct option_spec annotate_style_options[] = {
    OPT_CONSTANT('n', "show-nr-samples", text.numbers, SHOWS_SAMPLES, "show sample counts"),
    OPT_CONSTANT(0, "show-total-period", text.numbers, SHOWS_PERIOD, "show sums of periods"),
    OPT_CALLBACK(0, "percent-type", text.percent_type, "TYPE", set_percent_type,
                 "local-period (default), local-hits, global-period or global-hits"),
    OPT_FLAG(0, "source", text.shows_source, "interleave the source (default; --no-source)"),
    OPT_FLAG('l', "print-line", text.summarizes_lines, "list the hottest source lines first"),
    OPT_FLAG('P', "full-paths", text.shows_full_paths, "show source files with their directories"),
    OPT_FLAG(0, "asm-raw", text.shows_bytes, "show each instruction's encoding"),
    OPT_GROUP(intel_syntax, syntax_options),
    OPT_GROUP(sources, source_options),
    OPT_CALLBACK(0, "prefix", sources.directories, "DIR", option_add_text,
                 "the same as --source-dir"),
    OPT_IGNORED(0, "prefix-strip", "N", "accepted; every tail of a path is tried"),
    OPT_ACTION(0, "stdio-color", "WHEN", set_color, "always, never or auto (default)",
               .default_value = "always"),
    {0},
};

void annotate_style_release(struct annotate_style *style)
{
    source_options_release(&style->sources);
}
