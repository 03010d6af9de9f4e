#include "event/modifiers.h"

static const char known_letters[] = "ukhIGHpPSDWeX";

bool modifiers_are_valid(const char *letters)
{
    return *letters && !letters[strspn(letters, known_letters)];
}

struct error *modifiers_apply(struct selected_event *event, const char *own, const char *of_group)
{
    AUTO_FREE char *letters = text_format("%s%s", own, of_group);
    if (*letters && !modifiers_are_valid(letters))
        return error_new("perch has no modifier '%c'; it knows %s",
                         letters[strspn(letters, known_letters)], known_letters);
    struct event_attr *attr = &event->attr;
    if (strpbrk(letters, "ukh")) {
        event->has_privilege_modifier = true;
        attr->exclude_user = !strchr(letters, 'u');
        attr->exclude_kernel = !strchr(letters, 'k');
        attr->exclude_hv = !strchr(letters, 'h');
    }
    if (strpbrk(letters, "GH")) {
        event->has_guest_modifier = true;
        attr->exclude_guest = !strchr(letters, 'G');
        attr->exclude_host = !strchr(letters, 'H');
    }
    unsigned precision = 0;
    for (const char *letter = letters; *letter; letter++)
        precision += *letter == 'p';
    if (precision > MOST_PRECISE)
        return error_new("'ppp' is the highest precision");
    attr->precise_ip = precision;
    attr->exclude_idle = strchr(letters, 'I') != NULL;
    attr->pinned = strchr(letters, 'D') != NULL;
    attr->exclusive = strchr(letters, 'e') != NULL;
    event->wants_most_precise = strchr(letters, 'P') != NULL;
    event->wants_sample_read = strchr(letters, 'S') != NULL;
    event->is_weak_group = strchr(letters, 'W') != NULL;
    event->keeps_its_group = strchr(letters, 'X') != NULL;
    return NULL;
}
