/* The header of a seekable file: its events and the table of features after its data. */
#include "base/number.h"
#include "base/text.h"
#include "perfdata/header.h"
#include "perfdata/record_reader.h"

enum { SECTION_SIZE = 16, HEADER_SIZE_WITH_FEATURES = 104, EVENT_TYPE_SIZE = 72 };

struct section {
    uint64_t offset, size;
};

static struct section read_section(struct cursor *cursor)
{
    uint64_t offset = cursor_u64(cursor);
    return (struct section){offset, cursor_u64(cursor)};
}

static struct cursor open_section(struct span file, struct section section, bool swap)
{
    return cursor_within(file, section.offset, section.size, swap);
}

static struct error *read_events(struct recording *recording, struct span file,
                                 struct section section, uint64_t entry_size)
{
    struct cursor entries = open_section(file, section, recording->swap);
    bool is_sound = !entries.failed && entry_size > SECTION_SIZE;
    uint64_t id_bytes = 0;
    while (is_sound && cursor_remaining(&entries)) {
        struct cursor attr_bytes =
            cursor_over(cursor_take(&entries, entry_size - SECTION_SIZE), recording->swap);
        struct event_attr attr = attr_read(&attr_bytes);
        struct cursor ids = open_section(file, read_section(&entries), recording->swap);
        /* Lists of IDs that overlap could make a small file take long to open. */
        id_bytes += cursor_remaining(&ids);
        is_sound = !entries.failed && !attr_bytes.failed && !ids.failed && id_bytes <= file.size;
        if (is_sound)
            TRY(header_add_event(recording, &attr, ids));
    }
    if (!is_sound || !recording->events.count)
        return error_new(
            "is damaged: its list of events is cut short or malformed; record it again");
    return NULL;
}

/*
 * The bitmap is an array of the writer's longs. That matters only in a big-endian file, where the
 * host name, which every writer gives, shows which size fits.
 */
static void read_feature_bits(struct cursor bitmap, bool *is_present)
{
    struct cursor first = bitmap;
    bool is_big_endian = bitmap.swap != HOST_IS_BIG_ENDIAN;
    bool has_short_words = is_big_endian && !(cursor_u64(&first) >> FEATURE_HOSTNAME & 1);
    for (unsigned bit = 0; bit < FEATURE_LIMIT;) {
        uint64_t word = has_short_words ? cursor_u32(&bitmap) : cursor_u64(&bitmap);
        for (unsigned left = has_short_words ? 32 : 64; left--; word >>= 1)
            is_present[bit++] = word & 1;
    }
}

/* False if the file ends before its features do. */
static bool read_features(struct recording *recording, struct span file, struct cursor bitmap)
{
    bool is_present[FEATURE_LIMIT], is_whole = true;
    read_feature_bits(bitmap, is_present);
    struct cursor table = cursor_over(file, recording->swap);
    cursor_skip(&table, recording->data_offset + recording->data_size);
    for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
        if (!is_present[feature])
            continue;
        struct cursor bytes = open_section(file, read_section(&table), recording->swap);
        if (table.failed || bytes.failed)
            is_whole = false;
        else
            header_set_feature(recording, feature,
                               (struct span){bytes.at, cursor_remaining(&bytes)});
    }
    return is_whole;
}

static void warn(struct recording *recording, const char *what)
{
    recording->reader->warning =
        text_format("%s: %s; every whole record in it is used", recording->name, what);
}

struct error *header_read_file(struct recording *recording, struct span file, struct span *data)
{
    struct cursor header = cursor_over(file, recording->swap);
    cursor_skip(&header, sizeof(uint64_t));
    uint64_t header_size = cursor_u64(&header), entry_size = cursor_u64(&header);
    struct section attrs = read_section(&header), records = read_section(&header);
    struct cursor types = open_section(file, read_section(&header), recording->swap);
    size_t bitmap_size = header_size < HEADER_SIZE_WITH_FEATURES ? 0 : FEATURE_LIMIT / 8;
    struct cursor bitmap = cursor_over(cursor_take(&header, bitmap_size), recording->swap);
    if (header.failed || records.offset > file.size)
        return error_new("is cut short or damaged in its header; copy or record it again");
    TRY(read_events(recording, file, attrs, entry_size));
    while (cursor_remaining(&types))
        header_read_event_type(recording,
                               cursor_over(cursor_take(&types, EVENT_TYPE_SIZE), types.swap));

    recording->data_offset = records.offset;
    recording->data_size = records.size;
    *data = (struct span){file.data + records.offset, file.size - records.offset};
    if (!records.size || records.size > data->size) {
        warn(recording, records.size ? "is cut short" : "was never finished");
        recording->is_unfinished = true;
        return NULL;
    }
    data->size = records.size;
    if (!read_features(recording, file, bitmap))
        warn(recording, "is cut short after its data");
    else if (recording->features[FEATURE_UNFINISHED].data)
        warn(recording, "was never finished");
    return NULL;
}
