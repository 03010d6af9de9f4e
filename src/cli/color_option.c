#include "cli/color_option.h"

#include <unistd.h>

#include "base/text.h"

bool color_is_automatic(void)
{
    return isatty(STDOUT_FILENO) && !getenv("NO_COLOR");
}

struct error *color_option_set(void *target, const char *argument)
{
    bool *uses_color = target;
    if (text_equal(argument, "auto"))
        *uses_color = color_is_automatic();
    else if (text_equal(argument, "always") || text_equal(argument, "never"))
        *uses_color = text_equal(argument, "always");
    else
        return error_new("'%s' is none of always, never and auto", argument);
    return NULL;
}
