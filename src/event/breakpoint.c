#include "event/breakpoint.h"

#include <linux/hw_breakpoint.h>

#include "base/number.h"
#include "base/text.h"

/* x86 watches an instruction by a word's length; the others by the instruction's own. */
#if defined(__x86_64__) || defined(__i386__)
enum { EXECUTE_LENGTH = sizeof(long) };
#else
enum { EXECUTE_LENGTH = HW_BREAKPOINT_LEN_4 };
#endif

static bool parse_access(const char *letters, uint32_t *access)
{
    if (!letters || !*letters || letters[strspn(letters, "rwx")])
        return false;
    *access = (strchr(letters, 'r') ? HW_BREAKPOINT_R : 0) |
              (strchr(letters, 'w') ? HW_BREAKPOINT_W : 0) |
              (strchr(letters, 'x') ? HW_BREAKPOINT_X : 0);
    return true;
}

struct error *breakpoint_parse(const char *text, struct event_attr *attr, const char **modifiers)
{
    AUTO_FREE char *copy = text_copy(text);
    char *rest = copy + strlen(BREAKPOINT_PREFIX);
    char *length = strsep(&rest, ":");
    const char *address = strsep(&length, "/");
    char *letters = strsep(&rest, ":");
    attr->type = PERF_TYPE_BREAKPOINT;
    attr->bp_type = HW_BREAKPOINT_RW;
    const char *after = parse_access(letters, &attr->bp_type) ? rest : letters;
    *modifiers = after ? text + (after - copy) : "";
    attr->config2 = attr->bp_type == HW_BREAKPOINT_X ? EXECUTE_LENGTH : HW_BREAKPOINT_LEN_4;
    if (!number_parse(address, &attr->config1) || (length && !number_parse(length, &attr->config2)))
        return error_new("a breakpoint reads mem:ADDRESS[/LENGTH][:rwx], as in mem:0x1000/8:w");
    return NULL;
}
