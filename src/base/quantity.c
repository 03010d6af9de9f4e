#include "base/quantity.h"

#include "base/number.h"
#include "base/text.h"

static bool parse(const char *text, const char *units, const uint64_t *factors, uint64_t *value)
{
    size_t length = strlen(text);
    const char *unit = length ? strchr(units, text[length - 1]) : NULL;
    if (!unit)
        return false;
    AUTO_FREE char *digits = text_copy_part(text, length - 1);
    return number_parse(digits, value) &&
           !__builtin_mul_overflow(*value, factors[unit - units], value);
}

bool quantity_parse_bytes(const char *text, uint64_t *bytes)
{
    static const uint64_t factors[] = {1, 1, 1 << 10, 1 << 10, 1 << 20, 1 << 20, 1 << 30, 1 << 30};
    return parse(text, "BbKkMmGg", factors, bytes);
}

bool quantity_parse_seconds(const char *text, uint64_t *seconds)
{
    static const uint64_t factors[] = {1, 60, 60 * 60, 24 * 60 * 60};
    return parse(text, "smhd", factors, seconds);
}
