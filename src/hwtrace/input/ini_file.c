#include "hwtrace/input/ini_file.h"

#include <ini.h>
#include <string.h>
#include <strings.h>

/* Settings are looked up one by one, and a debugger writes about a thousand for a core. */
enum { MOST_SETTINGS = 1 << 13 };

struct parser {
    ini_file *file;
    struct arena *arena;
};

static int add_setting(void *context, const char *section, const char *key, const char *value)
{
    struct parser *parser = context;
    if (parser->file->count > MOST_SETTINGS)
        return false;
    /* The library also splits at a colon, as in `ETMCR(id:0x0)=0x1`. */
    if (strchr(key, '(') && !strchr(key, ')') && strchr(value, '='))
        value = strchr(value, '=') + 1 + strspn(strchr(value, '=') + 1, " \t");
    vector_push(parser->file, (struct ini_setting){
                                  arena_text(parser->arena, section, strlen(section)),
                                  arena_text(parser->arena, key, strcspn(key, "(")),
                                  arena_text(parser->arena, value, strlen(value)),
                              });
    return true;
}

struct error *ini_file_parse(ini_file *file, const char *text, struct arena *arena)
{
    int line = ini_parse_string(text, add_setting, &(struct parser){file, arena});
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
