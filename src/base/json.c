#include "base/json.h"

#include <math.h>

#include "base/text.h"

static void put_string(struct buffer *out, const char *text)
{
    buffer_char(out, '"');
    for (const char *end = text + strlen(text); text < end;) {
        const char *stop = text + text_printable_prefix(text, (size_t)(end - text));
        for (; text < stop; text++) {
            if (*text == '"' || *text == '\\')
                buffer_char(out, '\\');
            if (*text == '<' && (text[1] == '/' || text[1] == '!'))
                buffer_text(out, "\\u003c");
            else
                buffer_char(out, *text);
        }
        if (text < end)
            buffer_format(out, "\\u%04x", (unsigned char)*text++);
    }
    buffer_char(out, '"');
}

static struct buffer *begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        buffer_char(json->out, ',');
    json->needs_comma = true;
    if (key) {
        put_string(json->out, key);
        buffer_char(json->out, ':');
    }
    return json->out;
}

void json_begin_object(struct json *json, const char *key)
{
    buffer_char(begin_value(json, key), '{');
    json->needs_comma = false;
}

void json_end_object(struct json *json)
{
    buffer_char(json->out, '}');
    json->needs_comma = true;
}

void json_begin_array(struct json *json, const char *key)
{
    buffer_char(begin_value(json, key), '[');
    json->needs_comma = false;
}

void json_end_array(struct json *json)
{
    buffer_char(json->out, ']');
    json->needs_comma = true;
}

void json_string(struct json *json, const char *key, const char *value)
{
    if (value)
        put_string(begin_value(json, key), value);
    else
        buffer_text(begin_value(json, key), "null");
}

void json_address(struct json *json, const char *key, uint64_t value)
{
    buffer_text(begin_value(json, key), "\"0x");
    buffer_hex(json->out, value, 0);
    buffer_char(json->out, '"');
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
    buffer_unsigned(begin_value(json, key), value, 0);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
    buffer_signed(begin_value(json, key), value, 0);
}

void json_real(struct json *json, const char *key, double value, int decimals)
{
    if (isfinite(value))
        buffer_format(begin_value(json, key), "%.*f", decimals, value);
    else
        json_string(json, key, NULL);
}

void json_bool(struct json *json, const char *key, bool value)
{
    buffer_text(begin_value(json, key), value ? "true" : "false");
}
