#include "cli/color_option.h"

#include <unistd.h>

#include "view/color.h"

bool color_is_automatic(void)
{
    return isatty(STDOUT_FILENO) && color_is_allowed();
}

struct error *color_option_set(void *target, const char *argument)
{
    enum { ALWAYS, NEVER, AUTO };
    size_t when;
    TRY(option_choose(argument, OPTION_WORDS("always", "never", "auto"), &when));
    *(bool *)target = when == AUTO ? color_is_automatic() : when == ALWAYS;
    return NULL;
}
