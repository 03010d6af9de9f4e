#include "hwtrace/input/ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <strings.h>

#include "base/text.h"

/* Settings are looked up one by one, and a debugger writes about a thousand for a core. */
enum { MOST_SETTINGS = 1 << 13 };

enum { LONGEST_LINE = 196 }; /* what the library has room for */

struct parser {
    ini_file *file;
    struct arena *arena;
    struct text_lines lines;
    int line_number;
    struct error *error;
};

static struct span without_comment(struct span line)
{
    for (size_t at = 0; at < line.size; at++)
        if ((line.data[at] == ';' || line.data[at] == '#') && (!at || isspace(line.data[at - 1])))
            line.size = at;
    return line;
}

static struct error *clean_line(struct span *line, int number)
{
    while (line->size && isspace(*line->data))
        *line = (struct span){line->data + 1, line->size - 1};
    while (line->size && isspace(line->data[line->size - 1]))
        line->size--;
    if (memchr(line->data, '\0', line->size))
        return error_new("is not plain text; save it as UTF-8");
    *line = without_comment(*line);
    if (line->size > LONGEST_LINE)
        return error_new("line %d is longer than %d bytes; shorten its names", number,
                         LONGEST_LINE);
    return NULL;
}

/* Left to itself, the library would split a long line, and join an indented one to the last. */
static char *next_line(char *to, int room, void *context)
{
    struct parser *parser = context;
    struct span line;
    if (!text_next_line(&parser->lines, &line))
        return NULL;
    parser->error = clean_line(&line, ++parser->line_number);
    if (parser->error)
        return NULL;
    snprintf(to, (size_t)room, "%.*s", (int)line.size, (const char *)line.data);
    return to;
}

static const char *keep_unquoted(struct arena *arena, const char *value)
{
    size_t length = strlen(value);
    bool is_quoted = length >= 2 && strchr("\"'", *value) && value[length - 1] == *value;
    return is_quoted ? arena_text(arena, value + 1, length - 2) : arena_text(arena, value, length);
}

static int add_setting(void *context, const char *section, const char *key, const char *value)
{
    struct parser *parser = context;
    if (parser->file->count > MOST_SETTINGS)
        return false;
    /* The library also splits at a colon, as in `ETMCR(id:0x0)=0x1`. */
    if (strchr(key, '(') && !strchr(key, ')') && strchr(value, '='))
        value = strchr(value, '=') + 1 + strspn(strchr(value, '=') + 1, " \t");
    vector_push(parser->file, (struct ini_setting){
                                  arena_string(parser->arena, section),
                                  arena_text(parser->arena, key, strcspn(key, "(")),
                                  keep_unquoted(parser->arena, value),
                              });
    return true;
}

struct error *ini_file_parse(ini_file *file, struct span text, struct arena *arena)
{
    struct parser parser = {file, arena, text_lines_of(text)};
    int line = ini_parse_stream(next_line, &parser, add_setting, &parser);
    TRY(parser.error);
    if (file->count > MOST_SETTINGS)
        return error_new("has more than %d settings; leave out the registers that tracing does not "
                         "need",
                         MOST_SETTINGS);
    return line ? error_new("line %d is neither [SECTION] nor KEY=VALUE; correct it", line) : NULL;
}

const char *ini_file_find(const ini_file *file, const char *section, const char *key)
{
    VECTOR_FOR_EACH (setting, file)
        if (!strcasecmp(setting->key, key) && !strcasecmp(setting->section, section))
            return setting->value;
    return NULL;
}
