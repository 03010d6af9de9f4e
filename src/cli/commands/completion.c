/* Shell completions, from the same tables as --help. */
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"

struct shell {
    const char *name;
    /* Between the prologue and the middle come the commands, and after it their options. */
    const char *prologue, *middle, *epilogue;
    const char *options_begin, *options_end; /* the first follows the command's name */
    void (*put_command)(struct buffer *out, const struct command *command);
    void (*put_option)(struct buffer *out, const struct command *command,
                       const struct option_spec *spec);
};

/* Text for the inside of single quotes, with a backslash before each character of `special`. */
static void put_quoted(struct buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        buffer_repeat(out, '\\', strchr(special, *text) != NULL);
        if (*text == '\'')
            buffer_text(out, "'\\''");
        else
            buffer_char(out, *text);
    }
}

static void bash_command(struct buffer *out, const struct command *command)
{
    buffer_format(out, " %s", command->name);
}

static void bash_option(struct buffer *out, const struct command *command,
                        const struct option_spec *spec)
{
    if (spec->name)
        buffer_format(out, " --%s", spec->name);
}

static void zsh_command(struct buffer *out, const struct command *command)
{
    buffer_format(out, "    '%s:", command->name);
    put_quoted(out, command->summary, "");
    buffer_text(out, "'\n");
}

static void zsh_spelling(struct buffer *out, const char *spelling, const struct option_spec *spec)
{
    bool is_long = spelling[1] == '-';
    const char *joint = !spec->value_name     ? ""
                        : spec->default_value ? (is_long ? "=-" : "-")
                                              : (is_long ? "=" : "+");
    buffer_format(out, " \\\n    '*%s%s[", spelling, joint);
    put_quoted(out, spec->help, "[]:\\");
    buffer_text(out, !spec->value_name     ? "]'"
                     : spec->default_value ? "]::value:_files'"
                                           : "]:value:_files'");
}

static void zsh_option(struct buffer *out, const struct command *command,
                       const struct option_spec *spec)
{
    if (spec->letter)
        zsh_spelling(out, (char[]){'-', spec->letter, '\0'}, spec);
    if (spec->name) {
        AUTO_FREE char *spelling = text_format("--%s", spec->name);
        zsh_spelling(out, spelling, spec);
    }
}

static void fish_description(struct buffer *out, const char *text)
{
    buffer_text(out, " -d '");
    put_quoted(out, text, "\\");
    buffer_text(out, "'\n");
}

static void fish_command(struct buffer *out, const struct command *command)
{
    buffer_format(out, "complete -c perch -f -n __fish_use_subcommand -a %s", command->name);
    fish_description(out, command->summary);
}

static void fish_option(struct buffer *out, const struct command *command,
                        const struct option_spec *spec)
{
    buffer_format(out, "complete -c perch -n '__fish_seen_subcommand_from %s'", command->name);
    if (spec->letter)
        buffer_format(out, " -s %c", spec->letter);
    if (spec->name)
        buffer_format(out, " -l %s", spec->name);
    buffer_text(out, spec->value_name && !spec->default_value ? " -r" : "");
    fish_description(out, spec->help);
}

static const struct shell shells[] = {
    {
        .name = "bash",
        .prologue = "_perch() {\n  local word=${COMP_WORDS[COMP_CWORD]} choices='",
        .middle = "'\n  if ((COMP_CWORD > 1)); then\n  [[ $word == -* ]] || return\n"
                  "  case ${COMP_WORDS[1]} in\n",
        .options_begin = ") choices='--help",
        .options_end = "' ;;\n",
        .epilogue =
            "  esac\n  fi\n  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
            "}\ncomplete -o default -F _perch perch\n",
        .put_command = bash_command,
        .put_option = bash_option,
    },
    {
        .name = "zsh",
        .prologue = "#compdef perch\nif ((CURRENT == 2)); then\n  local -a choices=(\n",
        .middle = "  )\n  _describe command choices\n  return\nfi\n"
                  "shift words\n((CURRENT--))\ncase $words[1] in\n",
        .options_begin = ") _arguments -S '*:file:_files'",
        .options_end = " ;;\n",
        .epilogue = "esac\n",
        .put_command = zsh_command,
        .put_option = zsh_option,
    },
    {"fish", "", "", "", .put_command = fish_command, .put_option = fish_option},
};

static struct error *print_script(const struct shell *shell)
{
    CLEANUP(buffer_release) struct buffer script = {0};
    buffer_text(&script, shell->prologue);
    for (const struct command *const *command = commands; *command; command++)
        shell->put_command(&script, *command);
    buffer_text(&script, shell->middle);
    for (const struct command *const *command = commands; *command; command++) {
        AUTO_VECTOR option_list options = {0};
        options_flatten((*command)->options, &options);
        if (shell->options_begin)
            buffer_format(&script, "  %s%s", (*command)->name, shell->options_begin);
        VECTOR_FOR_EACH (spec, &options)
            shell->put_option(&script, *command, spec);
        if (shell->options_end)
            buffer_text(&script, shell->options_end);
    }
    buffer_text(&script, shell->epilogue);
    return file_print(&script);
}

static struct error *run(struct invocation *invocation)
{
    for (size_t i = 0; invocation->operands.count == 1 && i < ARRAY_COUNT(shells); i++)
        if (text_equal(shells[i].name, invocation->operands.items[0]))
            return print_script(&shells[i]);
    return error_new("completion needs the name of a shell: bash, zsh or fish");
}

const struct command command_completion = {
    .name = "completion",
    .summary = "print completions for a shell",
    .usage = "bash|zsh|fish",
    .description = "Prints a script that completes perch's commands and options.\n"
                   "make install puts all three in place.\n\n"
                   "  source <(perch completion bash)",
    .takes_operands = true,
    .run = run,
};
