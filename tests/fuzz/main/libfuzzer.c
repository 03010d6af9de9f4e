/* Joins a target to libFuzzer. The linker's --wrap sends perch's file mappings through here. */
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "fuzz/support/fuzz.h"

__typeof__(mmap) __real_mmap64, __wrap_mmap64;
__typeof__(munmap) __real_munmap, __wrap_munmap;
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t rest_of_page(size_t size)
{
    return -size % (size_t)getpagesize();
}

/* The sanitizer would otherwise let a parser read from a file's end to the end of its page. */
void *__wrap_mmap64(void *wanted, size_t size, int protection, int flags, int fd, off_t offset)
{
    char *memory = __real_mmap64(wanted, size, protection, flags, fd, offset);
    if (memory != MAP_FAILED && fd >= 0)
        __asan_poison_memory_region(memory + size, rest_of_page(size));
    return memory;
}

int __wrap_munmap(void *memory, size_t size)
{
    __asan_unpoison_memory_region((char *)memory + size, rest_of_page(size));
    return __real_munmap(memory, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one((struct span){data, size}, hash_bytes(data, size) % fuzz_variant_count);
    return 0;
}
