#include "view/core_types.h"

#include "base/text.h"

const char *core_event_common_name(const char *name)
{
    static const char *const core_pmus[] = {"cpu_", "armv7_", "armv8_", "armv9_", "apple_"};
    for (size_t i = 0; i < ARRAY_COUNT(core_pmus); i++) {
        if (text_starts_with(name, core_pmus[i]))
            return strchr(name, '/');
    }
    return NULL;
}

const char *core_event_join_names(struct arena *arena, const char *name, const char *twin)
{
    return arena_format(arena, "%.*s+%s", (int)strcspn(name, "/"), name, twin);
}
