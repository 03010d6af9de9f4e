#include "capture/record/kcore.h"

#include <errno.h>
#include <link.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/number.h"
#include "capture/record/kernel_symbols.h"
#include "linux/sysfs.h"

enum { COPY_STEP = 1 << 20, MOST_SEGMENT_BYTES = 1 << 30 };

typedef ElfW(Ehdr) elf_header;
typedef VECTOR(ElfW(Phdr)) segment_list;

static struct error *open_kcore(const struct kernel *kernel, int *fd)
{
    AUTO_FREE char *path = text_format("%s/kcore", kernel->procfs);
    return error_prefix(file_open_regular(path, fd), "--kcore needs root and CONFIG_PROC_KCORE");
}

struct error *kcore_check(const struct kernel *kernel)
{
    AUTO_CLOSE int fd = -1;
    return open_kcore(kernel, &fd);
}

static struct error *read_at(int fd, void *to, size_t size, uint64_t offset)
{
    ssize_t got = pread(fd, to, size, (off_t)offset);
    return (size_t)got == size ? NULL : error_system(got < 0 ? errno : EIO, "cannot read kcore");
}

/* Adds the part of a segment that holds `range`, still with its offset in the original. */
static void keep_range(const segment_list *all, struct kernel_range range, segment_list *kept)
{
    VECTOR_FOR_EACH (segment, all) {
        uint64_t into = range.start - segment->p_vaddr;
        if (segment->p_type != PT_LOAD || into >= segment->p_filesz)
            continue;
        ElfW(Phdr) *part = vector_push(kept, *segment);
        part->p_vaddr += into;
        part->p_offset += into;
        part->p_paddr = 0;
        part->p_filesz = part->p_memsz =
            MIN(MIN(range.end - range.start, segment->p_filesz - into), MOST_SEGMENT_BYTES);
        return;
    }
}

static struct error *choose_segments(const struct kernel *kernel, int fd, elf_header *header,
                                     segment_list *kept)
{
    AUTO_VECTOR segment_list all = {0};
    TRY(read_at(fd, header, sizeof *header, 0));
    if (header->e_phentsize != sizeof(ElfW(Phdr)) || !header->e_phnum)
        return error_new("--kcore needs a perch that has the kernel's word size");
    vector_at_grown(&all, header->e_phnum - 1U);
    TRY(read_at(fd, all.items, all.count * sizeof *all.items, header->e_phoff));

    struct kernel_range text;
    if (!kernel_find_text(kernel, &text))
        return error_new("--kcore: the kernel hides its addresses; see kernel.kptr_restrict");
    keep_range(&all, text, kept);
    AUTO_VECTOR kernel_module_list modules = {0};
    kernel_list_modules(kernel, &modules);
    VECTOR_FOR_EACH (module, &modules)
        keep_range(&all, module->range, kept);
    return NULL;
}

static struct error *write_kcore(const struct kernel *kernel, const struct output_file *out)
{
    AUTO_CLOSE int fd = -1;
    AUTO_VECTOR segment_list kept = {0};
    CLEANUP(buffer_release) struct buffer bytes = {0};
    elf_header header;
    TRY(open_kcore(kernel, &fd));
    TRY(choose_segments(kernel, fd, &header, &kept));
    header.e_phoff = sizeof header;
    header.e_phnum = (uint16_t)kept.count;
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    buffer_append(&bytes, &header, sizeof header);
    uint64_t offset = sizeof header + kept.count * sizeof *kept.items;
    VECTOR_FOR_EACH (segment, &kept) {
        ElfW(Phdr) moved = *segment;
        moved.p_offset = offset;
        moved.p_align = 1;
        offset += moved.p_filesz;
        buffer_append(&bytes, &moved, sizeof moved);
    }
    TRY(file_write(out->fd, out->path, bytes.data, bytes.size));
    char *step = buffer_room(&bytes, COPY_STEP);
    VECTOR_FOR_EACH (segment, &kept) {
        for (uint64_t done = 0; done < segment->p_filesz; done += COPY_STEP) {
            size_t size = (size_t)MIN(segment->p_filesz - done, (uint64_t)COPY_STEP);
            TRY(read_at(fd, step, size, segment->p_offset + done));
            TRY(file_write(out->fd, out->path, step, size));
        }
    }
    return NULL;
}

static struct error *copy_one(const struct kernel *kernel, const char *directory, const char *name)
{
    AUTO_FREE char *from = text_format("%s/%s", kernel->procfs, name);
    AUTO_FREE char *to = text_format("%s/%s", directory, name);
    CLEANUP(output_file_release) struct output_file out = {0};
    CLEANUP(buffer_release) struct buffer text = {0};
    TRY(output_file_open(&out, to, S_IRUSR));
    if (text_equal(name, "kcore"))
        TRY(write_kcore(kernel, &out));
    else
        error_free(file_read(from, &text)); /* a kernel without modules has no list of them */
    TRY(file_write(out.fd, to, text.data, text.size));
    return output_file_commit(&out);
}

struct error *kcore_copy(const struct kernel *kernel, const char *directory)
{
    AUTO_FREE char *path = text_format("%s/kcore_dir", directory);
    TRY(file_make_directories(path, S_IRWXU));
    TRY(copy_one(kernel, path, "kallsyms"));
    TRY(copy_one(kernel, path, "modules"));
    return copy_one(kernel, path, "kcore");
}
