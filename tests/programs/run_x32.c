/*
 * Runs one function of a static x32 program as a coroutine, where the kernel would refuse to start
 * that program. It is sampled as an x32 process is: a 32-bit ELF file with 64-bit registers.
 *
 *   run_x32 PROGRAM HEX_ADDRESS ARGUMENT
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, STACK_SIZE = 1 << 16 };

static void *map(uintptr_t address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *at = mmap((void *)address, size, protection, MAP_PRIVATE | flags, file, offset);
    if (at == MAP_FAILED)
        exit(1);
    return at;
}

static void load(int file, const Elf32_Phdr *segment)
{
    uintptr_t skipped = segment->p_vaddr % PAGE, start = segment->p_vaddr - skipped;
    int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : PROT_WRITE);
    map(start, skipped + segment->p_memsz, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_ANONYMOUS, -1,
        0);
    map(start, skipped + segment->p_filesz, protection, MAP_FIXED, file,
        (off_t)(segment->p_offset - skipped));
}

int main(int count, char **arguments)
{
    int file = open(arguments[1], O_RDONLY);
    const Elf32_Ehdr *header = map(0, PAGE, PROT_READ, 0, file, 0);
    const Elf32_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    for (unsigned i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_LOAD)
            load(file, &segments[i]);
    }
    static ucontext_t here, there;
    getcontext(&there);
    there.uc_stack.ss_sp =
        map(0, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    there.uc_stack.ss_size = STACK_SIZE;
    there.uc_link = &here;
    makecontext(&there, (void (*)(void))strtoul(arguments[2], NULL, 16), 1,
                (int)strtol(arguments[3], NULL, 10));
    return swapcontext(&here, &there);
}
