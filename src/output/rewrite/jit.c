#include "output/rewrite/jit.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/text.h"
#include "object/jitdump_elf.h"

static char *choose_directory(const char *dump_path)
{
    struct stat status;
    if (dump_path[0] != '/' || stat(dump_path, &status) != 0 || !S_ISREG(status.st_mode))
        return realpath(".", NULL);
    return text_copy_part(dump_path, (size_t)(text_base_name(dump_path) - dump_path) - 1);
}

struct error *jit_expand_dump(struct encoder encoder, struct object *object,
                              const struct mmap_record *announcement, struct record_stamp stamp)
{
    const struct jitdump *dump = object_jitdump(object);
    AUTO_FREE char *directory = choose_directory(announcement->path);
    if (!directory)
        return error_system(errno, "cannot find the current directory");
    AUTO_VECTOR timed_mappings placed = {0};
    object_jit_mappings(object, time_or_zero(stamp.origin.time), &placed);
    /* Where each piece is in its file; 0 until that is written. Code that moves keeps its file. */
    AUTO_FREE uint64_t *offsets = NEW_ARRAY(uint64_t, dump->codes.count + 1);
    VECTOR_FOR_EACH (placement, &placed) {
        const struct jit_code *code = jitdump_find_code(dump, placement->mapping.offset);
        if (!code)
            continue;
        size_t index = (size_t)(code - dump->codes.items);
        AUTO_FREE char *path =
            text_format("%s/jitted-%d-%zu.so", directory, announcement->pid, index);
        if (!offsets[index])
            TRY(jitdump_write_elf(dump, code, path, &offsets[index]));
        struct mmap_record mmap = {
            .pid = announcement->pid,
            .tid = announcement->tid,
            .start = placement->mapping.start,
            .length = code->bytes.size,
            .offset = offsets[index],
            .protection = PROT_READ | PROT_EXEC,
            .flags = MAP_SHARED,
            .path = path,
        };
        stamp.origin.time = placement->time;
        encode_mmap(encoder, &mmap, PERF_RECORD_MISC_USER, &stamp);
    }
    return NULL;
}
