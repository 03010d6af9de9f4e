/*
 * A streaming JSON writer that places the commas. `key` is NULL in an array and at the top level.
 * Strings are safe inside an HTML script element; bytes that are not UTF-8 become \u00NN.
 */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

struct json {
    struct buffer *out;
    bool needs_comma;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_string(struct json *json, const char *key, const char *value); /* NULL gives null */
void json_address(struct json *json, const char *key, uint64_t value);   /* "0x1f" */
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
void json_real(struct json *json, const char *key, double value, int decimals);
void json_bool(struct json *json, const char *key, bool value);
