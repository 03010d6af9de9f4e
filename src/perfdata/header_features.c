/* The features that reading itself depends on: names, groups, build IDs and the machine. */
#include "base/number.h"
#include "base/text.h"
#include "perfdata/header.h"

enum { BUILD_ID_FIELD_SIZE = 24, MISC_BUILD_ID_SIZE = 1 << 15 };

struct cursor recording_feature(const struct recording *recording, enum feature feature)
{
    struct cursor cursor = cursor_over(recording->features[feature], recording->swap);
    cursor.failed = !recording->features[feature].data;
    return cursor;
}

const char *feature_read_text(struct cursor *cursor)
{
    struct cursor field = cursor_over(cursor_take(cursor, cursor_u32(cursor)), false);
    return cursor_text(&field);
}

static const char *read_printable(struct recording *recording, struct cursor *cursor)
{
    const char *text = feature_read_text(cursor);
    return *text ? text_printable(&recording->arena, text) : NULL;
}

void header_name_event(struct recording *recording, struct event *event, const char *name)
{
    if (event && *name)
        event->name = text_printable(&recording->arena, arena_string(&recording->arena, name));
}

void header_add_build_id(struct recording *recording, struct cursor body, uint16_t misc)
{
    int32_t pid = (int32_t)cursor_u32(&body);
    struct span id = cursor_take(&body, BUILD_ID_FIELD_SIZE);
    const char *path = cursor_text(&body);
    if (body.failed)
        return;
    if (misc & MISC_BUILD_ID_SIZE)
        id.size = id.data[BUILD_ID_MOST_BYTES];
    vector_push(&recording->build_ids,
                (struct recorded_build_id){arena_string(&recording->arena, path), build_id_from(id),
                                           misc & PERF_RECORD_MISC_CPUMODE_MASK, pid});
}

static void read_build_ids(struct recording *recording, struct cursor cursor)
{
    while (cursor_remaining(&cursor)) {
        cursor_skip(&cursor, sizeof(uint32_t));
        uint16_t misc = cursor_u16(&cursor);
        struct span body = cursor_take(&cursor, (uint64_t)cursor_u16(&cursor) - RECORD_HEADER_SIZE);
        header_add_build_id(recording, cursor_over(body, cursor.swap), misc);
    }
}

static void read_event_names(struct recording *recording, struct cursor cursor)
{
    uint32_t count = cursor_u32(&cursor), attr_size = cursor_u32(&cursor);
    for (uint32_t i = 0; i < count && i < recording->events.count && !cursor.failed; i++) {
        cursor_skip(&cursor, attr_size);
        uint32_t id_count = cursor_u32(&cursor);
        const char *name = feature_read_text(&cursor);
        struct span ids = cursor_take_array(&cursor, id_count, sizeof(uint64_t));
        const struct event_id_map_entry *known =
            ids.size ? event_id_map_find(&recording->ids, load_u64(ids.data, cursor.swap)) : NULL;
        header_name_event(recording, known ? known->value.event : recording->events.items[i], name);
    }
}

static void read_groups(struct recording *recording, struct cursor cursor)
{
    size_t first_free = 0;
    for (uint32_t left = cursor_u32(&cursor); left; left--) {
        const char *name = read_printable(recording, &cursor);
        size_t first = cursor_u32(&cursor), size = cursor_u32(&cursor);
        if (cursor.failed || !size || first < first_free || first >= recording->events.count ||
            size > recording->events.count - first)
            return;
        struct event *leader = recording->events.items[first];
        leader->group_size = (uint32_t)size;
        leader->group_name = name && !text_equal(name, "{anon_group}") ? name : NULL;
        for (first_free = first; first_free < first + size; first_free++)
            recording->events.items[first_free]->leader = leader;
    }
}

/* uname gives the kernel's word size; the ELF machine may be that of a 32-bit program. */
static void read_elf_machine(struct recording *recording, struct cursor cursor)
{
    uint32_t machine = cursor_u32(&cursor), flags = cursor_u32(&cursor);
    if (recording->machine.arch == ARCH_UNKNOWN)
        recording->machine.arch =
            machine_from_elf(machine, flags, true, recording->machine.big_endian).arch;
}

void header_set_feature(struct recording *recording, enum feature feature, struct span bytes)
{
    recording->features[feature] = bytes;
    struct cursor cursor = recording_feature(recording, feature);
    switch (feature) {
    case FEATURE_BUILD_ID:
        read_build_ids(recording, cursor);
        break;
    case FEATURE_HOSTNAME:
        recording->hostname = read_printable(recording, &cursor);
        break;
    case FEATURE_OS_RELEASE:
        recording->os_release = read_printable(recording, &cursor);
        break;
    case FEATURE_ARCH:
        recording->arch_name = read_printable(recording, &cursor);
        if (recording->arch_name)
            recording->machine =
                machine_from_name(recording->arch_name, recording->machine.big_endian);
        break;
    case FEATURE_EVENT_DESCRIPTION:
        read_event_names(recording, cursor);
        break;
    case FEATURE_GROUP_DESCRIPTION:
        read_groups(recording, cursor);
        break;
    case FEATURE_ELF_MACHINE:
        read_elf_machine(recording, cursor);
        break;
    default:
        break;
    }
}
