#include "cli/manual.h"

#include "base/file.h"
#include "base/text.h"
#include "build_config.h"

static const struct command overview = {
    .summary = "a Linux profiler with perf's commands, flags and files",
    .usage = "[OPTIONS] COMMAND [ARGUMENTS]",
    .description = "A Linux profiler with perf's commands, flags and files.\n"
                   "perch COMMAND --help describes a command.\n\n"
                   "  perch record -g -- ./my-program\n"
                   "  perch report",
    .options = global_options,
};

/* "perch" or "perch SEPARATOR NAME". */
static char *title_of(const struct command *command, const char *separator)
{
    return command->name ? text_format("perch%s%s", separator, command->name) : text_copy("perch");
}

struct error *manual_print_help(const struct command *command)
{
    const struct command *subject = command ? command : &overview;
    CLEANUP(buffer_release) struct buffer text = {0};
    AUTO_FREE char *title = title_of(subject, " ");
    buffer_format(&text, "Usage: %s %s\n\n%s\n", title, subject->usage, subject->description);
    if (!command) {
        buffer_text(&text, "\nCommands:\n");
        for (const struct command *const *listed = commands; *listed; listed++)
            buffer_format(&text, "  %-15s%s\n", (*listed)->name, (*listed)->summary);
    }
    if (subject->options) {
        buffer_text(&text, "\nOptions:\n");
        options_describe(subject->options, &text);
    }
    return file_print(&text);
}

/* One line of roff in which every character stands for itself. */
static void put_line(struct buffer *page, const char *font, const char *text, size_t length)
{
    buffer_format(page, "\\&%s", font);
    for (size_t i = 0; i < length; i++) {
        const char *escape = text[i] == '\\'   ? "\\e"
                             : text[i] == '-'  ? "\\-"
                             : text[i] == '\'' ? "\\(aq"
                                               : NULL;
        buffer_append(page, escape ? escape : &text[i], escape ? strlen(escape) : 1);
    }
    buffer_text(page, *font ? "\\fR\n" : "\n");
}

static void put_text(struct buffer *page, const char *text)
{
    struct span rest = {(const uint8_t *)text, strlen(text)}, line;
    while (text_next_part(&rest, '\n', &line)) {
        bool is_example = line.size && line.data[0] == ' ';
        buffer_text(page, !line.size ? ".PP\n" : is_example ? ".nf\n" : "");
        if (line.size)
            put_line(page, "", (const char *)line.data, line.size);
        buffer_text(page, is_example ? ".fi\n" : "");
    }
}

static void put_entry(struct buffer *page, const char *term, const char *meaning)
{
    buffer_text(page, ".TP\n");
    put_line(page, "\\fB", term, strlen(term));
    put_text(page, meaning);
}

struct error *manual_print_page(const struct command *command)
{
    const struct command *subject = command ? command : &overview;
    CLEANUP(buffer_release) struct buffer page = {0};
    AUTO_FREE char *name = title_of(subject, "-"), *title = title_of(subject, " ");
    AUTO_FREE char *synopsis = text_format("%s %s", title, subject->usage);
    buffer_format(&page, ".TH %s 1 \"\" \"perch " PERCH_VERSION "\"\n", name);
    buffer_format(&page, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", name, subject->summary);
    put_text(&page, synopsis);
    buffer_text(&page, ".SH DESCRIPTION\n");
    put_text(&page, subject->description);

    AUTO_VECTOR option_list options = {0};
    options_flatten(subject->options, &options);
    buffer_text(&page, options.count ? ".SH OPTIONS\n" : "");
    VECTOR_FOR_EACH (spec, &options) {
        CLEANUP(buffer_release) struct buffer usage = {0};
        option_describe_usage(spec, &usage);
        put_entry(&page, buffer_string(&usage), spec->help);
    }
    buffer_text(&page, command ? ".SH SEE ALSO\n.BR perch (1)\n" : ".SH COMMANDS\n");
    for (const struct command *const *listed = commands; !command && *listed; listed++) {
        AUTO_FREE char *reference = text_format("perch-%s(1)", (*listed)->name);
        put_entry(&page, reference, (*listed)->summary);
    }
    return file_print(&page);
}
