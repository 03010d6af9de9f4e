#include "cli/options.h"

#include <getopt.h>
#include <limits.h>

#include "base/number.h"
#include "base/text.h"

enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 34 };

/* An entry of the flattened table, with its offset from the start of the command's values. */
struct choice {
    struct option_spec spec;
    bool is_negation;
};

struct parser {
    VECTOR(struct choice) choices;
    VECTOR(struct option) long_options;
    struct buffer letters;
    struct arena names;
};

static void parser_release(struct parser *parser)
{
    vector_release(&parser->choices);
    vector_release(&parser->long_options);
    buffer_release(&parser->letters);
    arena_release(&parser->names);
}

static void add_choice(struct parser *parser, struct choice choice)
{
    VECTOR_FOR_EACH (earlier, &parser->choices) {
        if (earlier->spec.letter == choice.spec.letter)
            choice.spec.letter = 0;
        if (earlier->spec.name && choice.spec.name &&
            text_equal(earlier->spec.name, choice.spec.name))
            choice.spec.name = NULL;
    }
    if (choice.spec.letter || choice.spec.name)
        vector_push(&parser->choices, choice);
}

static void add_table(struct parser *parser, const struct option_spec *table, size_t offset)
{
    for (; table && table->type != OPTION_END; table++) {
        struct choice choice = {.spec = *table};
        choice.spec.offset += offset;
        if (table->type == OPTION_GROUP)
            add_table(parser, table->group, choice.spec.offset);
        else
            add_choice(parser, choice);
    }
}

static void add_negations(struct parser *parser)
{
    for (size_t i = 0, count = parser->choices.count; i < count; i++) {
        struct option_spec spec = parser->choices.items[i].spec;
        if (spec.type != OPTION_FLAG || !spec.name)
            continue;
        spec.letter = 0;
        spec.name = text_starts_with(spec.name, "no-")
                        ? spec.name + strlen("no-")
                        : arena_format(&parser->names, "no-%s", spec.name);
        add_choice(parser, (struct choice){spec, true});
    }
}

static void prepare_getopt(struct parser *parser, bool stop_at_operand)
{
    buffer_text(&parser->letters, stop_at_operand ? "+:" : ":");
    for (size_t i = 0; i < parser->choices.count; i++) {
        const struct option_spec *spec = &parser->choices.items[i].spec;
        int colons = !spec->value_name     ? no_argument
                     : spec->default_value ? optional_argument
                                           : required_argument;
        if (spec->letter) {
            buffer_char(&parser->letters, spec->letter);
            buffer_repeat(&parser->letters, ':', (size_t)colons);
        }
        if (spec->name)
            vector_push(&parser->long_options,
                        (struct option){spec->name, colons, NULL, FIRST_LONG_CODE + (int)i});
    }
    vector_push(&parser->long_options, (struct option){0});
}

static const struct choice *find_choice(const struct parser *parser, int code)
{
    if (code >= FIRST_LONG_CODE)
        return &parser->choices.items[code - FIRST_LONG_CODE];
    VECTOR_FOR_EACH (choice, &parser->choices)
        if (code && choice->spec.letter == code)
            return choice;
    return NULL;
}

static struct error *store_value(const struct choice *choice, void *values, const char *argument)
{
    void *target = (char *)values + choice->spec.offset;
    uint64_t number;
    switch (choice->spec.type) {
    case OPTION_FLAG:
        *(bool *)target = !choice->is_negation;
        return NULL;
    case OPTION_TEXT:
        *(const char **)target = argument;
        return NULL;
    case OPTION_UNSIGNED:
        if (!number_parse(argument, &number) || number > UINT_MAX)
            return error_new("'%s' is not a whole number from 0 to %u", argument, UINT_MAX);
        *(unsigned *)target = (unsigned)number;
        return NULL;
    case OPTION_U64:
        if (!number_parse(argument, target))
            return error_new("'%s' is not a whole number", argument);
        return NULL;
    case OPTION_REAL:
        if (!number_parse_real(argument, target))
            return error_new("'%s' is not a number", argument);
        return NULL;
    case OPTION_CONSTANT:
        *(int *)target = choice->spec.constant;
        return NULL;
    case OPTION_CALLBACK:
        return choice->spec.callback(target, argument);
    default:
        return NULL;
    }
}

static struct error *about_option(struct error *error, const struct option_spec *spec)
{
    return spec->name ? error_prefix(error, "--%s", spec->name)
                      : error_prefix(error, "-%c", spec->letter);
}

static struct error *refuse(const struct parser *parser, int code, char **argv)
{
    AUTO_FREE char *command = text_format("perch%s%s", *argv[0] ? " " : "", argv[0]);
    const struct choice *choice = find_choice(parser, optopt);
    if (choice)
        return about_option(error_new("%s; see %s --help",
                                      code == ':' ? "needs a value" : "takes no value", command),
                            &choice->spec);
    AUTO_FREE char *word = optopt ? text_format("-%c", optopt) : text_copy(argv[optind - 1]);
    return error_new("%s does not support the option %s; %s --help lists those that it does",
                     *argv[0] ? argv[0] : "perch", word, command);
}

static const char *take_argument(const struct option_spec *spec, int argc, char **argv)
{
    if (optarg || !spec->default_value)
        return optarg;
    if (!spec->value_is_attached && optind < argc && argv[optind][0] != '-')
        return argv[optind++];
    return spec->default_value;
}

struct error *options_parse(const struct option_spec *table, void *values, int argc, char **argv,
                            bool stop_at_operand, struct options_result *result)
{
    CLEANUP(parser_release) struct parser parser = {0};
    add_table(&parser, table, 0);
    size_t help_index = parser.choices.count;
    add_choice(&parser, (struct choice){.spec = {OPTION_IGNORED, 'h', "help"}});
    add_negations(&parser);
    prepare_getopt(&parser, stop_at_operand);

    *result = (struct options_result){0};
    optind = 0;
    const char *letters = buffer_string(&parser.letters);
    for (int code; (code = getopt_long(argc, argv, letters, parser.long_options.items, 0)) != -1;) {
        const struct choice *choice = find_choice(&parser, code);
        if (!choice)
            return refuse(&parser, code, argv);
        if (choice == &parser.choices.items[help_index]) {
            result->wants_help = true;
            return NULL;
        }
        const char *argument = take_argument(&choice->spec, argc, argv);
        TRY(about_option(store_value(choice, values, argument), &choice->spec));
    }
    result->operands = (struct operands){argv + optind, argc - optind};
    return NULL;
}

struct error *option_choose(const char *argument, const char *const *words, size_t *index)
{
    CLEANUP(buffer_release) struct buffer others = {0};
    for (*index = 0; !text_equal(argument, words[*index]); ++*index) {
        if (!words[*index + 1])
            return error_new("'%s' is %s %s %s %s", argument, *index == 1 ? "neither" : "none of",
                             buffer_string(&others), *index == 1 ? "nor" : "and", words[*index]);
        buffer_format(&others, *index ? ", %s" : "%s", words[*index]);
    }
    return NULL;
}

void options_flatten(const struct option_spec *table, option_list *list)
{
    CLEANUP(parser_release) struct parser parser = {0};
    add_table(&parser, table, 0);
    VECTOR_FOR_EACH (choice, &parser.choices)
        vector_push(list, choice->spec);
}

void option_describe_usage(const struct option_spec *spec, struct buffer *out)
{
    if (spec->letter)
        buffer_format(out, "-%c%s", spec->letter, spec->name ? ", " : "");
    if (spec->name)
        buffer_format(out, "--%s", spec->name);
    if (spec->value_name)
        buffer_format(out, spec->default_value ? "[=%s]" : " %s", spec->value_name);
}

void options_describe(const struct option_spec *table, struct buffer *out)
{
    AUTO_VECTOR option_list list = {0};
    options_flatten(table, &list);
    VECTOR_FOR_EACH (spec, &list) {
        size_t start = out->size;
        buffer_repeat(out, ' ', spec->letter ? 2 : 6);
        option_describe_usage(spec, out);
        buffer_text(out, "  ");
        buffer_pad_to(out, start + HELP_COLUMN);
        buffer_format(out, "%s\n", spec->help);
    }
}
