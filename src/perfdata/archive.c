#include "perfdata/archive.h"

#include <limits.h>
#include <tar.h>

#include "base/hash_map.h"
#include "base/number.h"
#include "base/text.h"

enum {
    BLOCK = 512,
    GNU_LONG_NAME = 'L',
    GNU_LONG_LINK = 'K',
    PAX_HEADER = 'x',
    BINARY_NUMBER = 0x80
};

struct tar_header {
    char name[100], mode[8], user[8], group[8], size[12], modified_at[12], checksum[8];
    char type, link[100], magic[8], owner_names[64], device[16], prefix[155], padding[12];
};
_Static_assert(sizeof(struct tar_header) == BLOCK, "a header fills a block");

DEFINE_HASH_MAP(member_map, const char *, struct archive_member, hash_text, EQUAL_TEXTS)

struct archive {
    const char *path;
    struct member_map members;
    struct arena arena;
};

/* Octal text, or big-endian binary after a marker. */
static uint64_t read_number(const char *field, size_t size)
{
    uint64_t value = 0;
    if ((uint8_t)field[0] == BINARY_NUMBER) {
        for (size_t i = 1; i < size; i++)
            value = value << 8 | (uint8_t)field[i];
        return value;
    }
    for (size_t i = 0; i < size; i++)
        if (field[i] >= '0' && field[i] <= '7')
            value = value << 3 | (uint64_t)(field[i] - '0');
    return value;
}

static unsigned checksum(const struct tar_header *header)
{
    struct tar_header blanked = *header;
    memset(blanked.checksum, ' ', sizeof blanked.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        sum += ((const uint8_t *)&blanked)[i];
    return sum;
}

bool archive_has_magic(struct span bytes)
{
    const struct tar_header *header = (const struct tar_header *)bytes.data;
    return bytes.size >= BLOCK && memcmp(header->magic, TMAGIC, strlen(TMAGIC)) == 0 &&
           read_number(header->checksum, sizeof header->checksum) == checksum(header);
}

static const char *keep_text(struct archive *archive, const void *text, size_t size)
{
    return size ? arena_text(&archive->arena, text, strnlen(text, MIN(size, (size_t)PATH_MAX)))
                : "";
}

/* Each line is "LENGTH KEY=VALUE". */
static void read_pax_header(struct archive *archive, struct span text, struct archive_member *next)
{
    for (struct span line; text_next_part(&text, '\n', &line);) {
        const char *key = strchr(keep_text(archive, line.data, line.size), ' ');
        if (key && text_starts_with(key, " path="))
            next->name = strchr(key, '=') + 1;
        else if (key && text_starts_with(key, " linkpath="))
            next->link_target = strchr(key, '=') + 1;
    }
}

/* Without ".", ".." and doubled slashes. Release it with free(). */
static char *normalize(const char *path)
{
    struct buffer result = {0};
    for (const char *part = path; *(part += strspn(part, "/")); part += strcspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (length == 2 && text_starts_with(part, "..")) {
            while (result.size && result.data[--result.size] != '/')
                continue;
        } else if (length != 1 || *part != '.') {
            buffer_format(&result, "/%.*s", (int)length, part);
        }
    }
    return (char *)buffer_string(&result);
}

static void add_member(struct archive *archive, const struct tar_header *header,
                       struct archive_member member)
{
    bool has_prefix = memcmp(header->magic, TMAGIC, TMAGLEN) == 0;
    AUTO_FREE char *short_name =
        text_format("%.*s/%.*s", has_prefix ? (int)sizeof header->prefix : 0, header->prefix,
                    (int)sizeof header->name, header->name);
    AUTO_FREE char *name = normalize(member.name ? member.name : short_name);
    member.name = keep_text(archive, name, strlen(name));
    if (header->type != SYMTYPE)
        member.link_target = NULL;
    else if (!member.link_target)
        member.link_target = keep_text(archive, header->link, sizeof header->link);
    member_map_insert(&archive->members, member.name, NULL)->value = member;
}

static struct error *read_members(struct archive *archive, struct span bytes)
{
    struct archive_member next = {0};
    for (struct cursor cursor = cursor_over(bytes, false);;) {
        struct span block = cursor_take(&cursor, BLOCK);
        if (cursor.failed)
            return error_new("%s: the archive is cut short; copy it again", archive->path);
        if (!block.data[0] && memcmp(block.data, block.data + 1, BLOCK - 1) == 0)
            return NULL;
        if (!archive_has_magic(block))
            return error_new("%s: the archive is damaged; copy it again", archive->path);
        const struct tar_header *header = (const struct tar_header *)block.data;
        next.bytes = cursor_take(&cursor, read_number(header->size, sizeof header->size));
        cursor_skip(&cursor, align_up(next.bytes.size, BLOCK) - next.bytes.size);
        if (header->type == GNU_LONG_NAME) {
            next.name = keep_text(archive, next.bytes.data, next.bytes.size);
        } else if (header->type == GNU_LONG_LINK) {
            next.link_target = keep_text(archive, next.bytes.data, next.bytes.size);
        } else if (header->type == PAX_HEADER) {
            read_pax_header(archive, next.bytes, &next);
        } else {
            if (header->type == REGTYPE || header->type == AREGTYPE || header->type == SYMTYPE)
                add_member(archive, header, next);
            next = (struct archive_member){0};
        }
    }
}

struct error *archive_open(struct span bytes, const char *path, struct archive **result)
{
    struct archive *archive = NEW(struct archive);
    archive->path = arena_string(&archive->arena, path);
    struct error *error = read_members(archive, bytes);
    if (error)
        archive_free(archive);
    else
        *result = archive;
    return error;
}

void archive_free(struct archive *archive)
{
    if (!archive)
        return;
    member_map_release(&archive->members);
    arena_release(&archive->arena);
    free(archive);
}

const char *archive_path(const struct archive *archive)
{
    return archive->path;
}

static const struct archive_member *find_member(const struct archive *archive, const char *name)
{
    AUTO_FREE char *normal = normalize(name);
    const struct member_map_entry *entry = member_map_find(&archive->members, normal);
    return entry ? &entry->value : NULL;
}

bool archive_find(const struct archive *archive, const char *path, struct span *bytes)
{
    if (!archive || !text_starts_with(path, archive->path) || path[strlen(archive->path)] != '/')
        return false;
    const char *name = path + strlen(archive->path), *leaf = text_base_name(name);
    const struct archive_member *member = find_member(archive, name);
    if (!member) {
        /* The cache links to directories, and that is the only kind of link followed. */
        AUTO_FREE char *parent = text_copy_part(name, (size_t)(leaf - name));
        const struct archive_member *link = find_member(archive, parent);
        if (!link || !link->link_target)
            return false;
        AUTO_FREE char *linked = text_format("%s/../%s/%s", parent, link->link_target, leaf);
        member = find_member(archive, linked);
    }
    if (!member || member->link_target)
        return false;
    *bytes = member->bytes;
    return true;
}

static void write_number(char *field, size_t size, uint64_t value)
{
    bool is_octal = value >> (3 * (size - 1)) == 0;
    for (size_t i = size - is_octal; i-- > 0; value >>= is_octal ? 3 : 8)
        field[i] = (char)(is_octal ? '0' + value % 8 : value);
    if (!is_octal)
        field[0] = (char)BINARY_NUMBER;
}

static struct error *write_entry(const struct output_file *file, char type,
                                 const struct archive_member *member)
{
    static const char zeros[BLOCK];
    const char *link = member->link_target ? member->link_target : "";
    struct tar_header header = {.type = type, .magic = "ustar  "};
    memcpy(header.name, member->name, strnlen(member->name, sizeof header.name));
    memcpy(header.link, link, strnlen(link, sizeof header.link));
    write_number(header.mode, sizeof header.mode, TUREAD | TUWRITE);
    write_number(header.user, sizeof header.user, 0);
    write_number(header.group, sizeof header.group, 0);
    write_number(header.size, sizeof header.size, member->bytes.size);
    write_number(header.modified_at, sizeof header.modified_at,
                 (uint64_t)MAX(member->modified_at, 0));
    write_number(header.checksum, sizeof header.checksum, checksum(&header));
    TRY(file_write(file->fd, file->path, &header, sizeof header));
    TRY(file_write(file->fd, file->path, member->bytes.data, member->bytes.size));
    return file_write(file->fd, file->path, zeros,
                      align_up(member->bytes.size, BLOCK) - member->bytes.size);
}

/* A text that is too long for the header goes before it, as GNU tar does it. */
static struct error *write_long_text(const struct output_file *file, char type, const char *text)
{
    if (!text || strlen(text) < sizeof((struct tar_header){0}.name))
        return NULL;
    struct archive_member carrier = {"././@LongLink", {(const uint8_t *)text, strlen(text) + 1}};
    return write_entry(file, type, &carrier);
}

struct error *archive_write_member(const struct output_file *file,
                                   const struct archive_member *member)
{
    TRY(write_long_text(file, GNU_LONG_LINK, member->link_target));
    TRY(write_long_text(file, GNU_LONG_NAME, member->name));
    return write_entry(file, member->link_target ? SYMTYPE : REGTYPE, member);
}

struct error *archive_write_end(const struct output_file *file)
{
    static const char zeros[2 * BLOCK];
    return file_write(file->fd, file->path, zeros, sizeof zeros);
}
