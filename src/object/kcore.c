/* kcore is an ELF core file of the kernel's memory. It cannot be mapped, so parts are copied. */
#include "base/file.h"
#include "base/number.h"
#include "object/private.h"
#include "perfdata/archive.h"

enum { HEADER_BYTES = 64 << 10, READ_STEP = 1 << 20, MOST_CODE_BYTES = 128 << 20 };

/* The file is open, or is in an archive. */
struct core_file {
    int fd;
    struct span archived;
};

static void read_at(struct core_file file, uint64_t offset, size_t size, struct buffer *out)
{
    if (file.fd < 0 && offset < file.archived.size)
        buffer_append(out, file.archived.data + offset, MIN(size, file.archived.size - offset));
    while (file.fd >= 0 && out->size < size) {
        size_t step = MIN(size - out->size, (size_t)READ_STEP);
        ssize_t got = pread(file.fd, buffer_room(out, step), step, (off_t)(offset + out->size));
        if (got <= 0)
            return;
        out->size += (size_t)got;
    }
}

static void copy_code(struct object *object, const char *path)
{
    AUTO_CLOSE int fd = -1;
    struct span archived = {0};
    if (!archive_find(object->store->recording->archive, path, &archived))
        error_free(file_open_regular(path, &fd));
    struct core_file file = {fd, archived};
    struct buffer headers = {0};
    CLEANUP(elf_file_freep) struct elf_file *core = NULL;
    read_at(file, 0, HEADER_BYTES, &headers);
    error_free(elf_file_adopt(&headers, path, &core));
    if (!core)
        return;
    uint64_t start = object->start, end = object->end;
    if (!elf_file_segment_at_address(core, start) && object_symbol_count(object)) {
        start = object_symbol_at(object, 0)->start;
        end = object_symbol_at(object, object_symbol_count(object) - 1)->end;
    }
    /* A copy that perf made starts at the first function, which may be past the mapping's start. */
    VECTOR_FOR_EACH (segment, &core->segments) {
        uint64_t from = MAX(start, segment->p_vaddr);
        uint64_t to = MIN(end, segment->p_vaddr + segment->p_filesz);
        if (from < to) {
            object->live_code_start = from;
            read_at(file, segment->p_offset + (from - segment->p_vaddr),
                    MIN(to - from, (uint64_t)MOST_CODE_BYTES), &object->live_code);
            return;
        }
    }
}

struct span kcore_code(struct object *object, uint64_t address)
{
    struct object_store *store = object->store;
    if (once_begin(&object->live_code_once)) {
        if (store->recording->directory) {
            AUTO_FREE char *path = text_format("%s/kcore_dir/kcore", store->recording->directory);
            copy_code(object, path);
        }
        if (!object->live_code.size && !store->options.vmlinux && kernel_is_this_boot(store))
            copy_code(object, "/proc/kcore");
        once_end(&object->live_code_once);
    }
    uint64_t skipped = address - object->live_code_start;
    if (skipped >= object->live_code.size)
        return (struct span){0};
    return (struct span){(const uint8_t *)object->live_code.data + skipped,
                         object->live_code.size - skipped};
}
