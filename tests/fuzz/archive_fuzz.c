#include "fuzz/support/fuzz.h"
#include "perfdata/archive.h"

const unsigned fuzz_variant_count = 1;

void fuzz_one(struct span input, unsigned variant)
{
    static const char *const paths[] = {"a/perf.data", "a/link/file", "a/link/../link/./file",
                                        "a/../a/perf.data", "a/.debug/.build-id/ab/cd/elf"};
    struct archive *archive = NULL;
    if (archive_has_magic(input))
        error_free(archive_open(input, "a", &archive));
    for (size_t i = 0; i < ARRAY_COUNT(paths); i++) {
        struct span member;
        if (archive_find(archive, paths[i], &member))
            fuzz_touch(member);
    }
    archive_free(archive);
}
