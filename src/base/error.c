#include "base/error.h"

#include <string.h>

#include "base/text.h"

static struct error *error_from(char *message, int code)
{
    struct error *error = NEW(struct error);
    *error = (struct error){message, code};
    return error;
}

struct error *error_new(const char *format, ...)
{
    return error_from(TEXT_FORMAT_ARGUMENTS(format), 0);
}

struct error *error_system(int code, const char *format, ...)
{
    AUTO_FREE char *context = TEXT_FORMAT_ARGUMENTS(format);
    char storage[128];
    const char *cause = strerror_r(code, storage, sizeof storage);
    return error_from(text_format("%s: %s", context, cause), code);
}

struct error *error_prefix(struct error *error, const char *format, ...)
{
    if (!error)
        return NULL;
    AUTO_FREE char *context = TEXT_FORMAT_ARGUMENTS(format);
    AUTO_FREE char *cause = error->message;
    error->message = text_format("%s: %s", context, cause);
    return error;
}

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}
