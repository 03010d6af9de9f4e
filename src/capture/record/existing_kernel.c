#include <linux/bpf.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "capture/record/existing.h"
#include "capture/record/kernel_symbols.h"
#include "linux/sysfs.h"
#include "object/host.h"

static void describe_code(const struct existing *existing, const char *path,
                          struct kernel_range range, uint64_t offset, struct build_id id)
{
    struct mmap_record mmap = {
        .pid = -1,
        .start = range.start,
        .length = range.end - range.start,
        .offset = offset,
        .has_build_id = id.size && existing->tracker->build_id,
        .build_id = id,
        .protection = PROT_READ | PROT_EXEC,
        .flags = MAP_PRIVATE,
        .path = path,
    };
    encode_mmap(existing->encoder, &mmap, PERF_RECORD_MISC_KERNEL, &existing->stamp);
}

/* The lines of modules.dep, each cut down to the path of one module. */
static void list_module_files(const char *directory, text_list *files)
{
    AUTO_FREE char *dependencies = sysfs_text(directory, "modules.dep");
    text_split(files, dependencies ?: "", "\n");
    VECTOR_FOR_EACH (file, files)
        (*file)[strcspn(*file, ":")] = '\0';
}

/* A module's name has underscores where its file's may have dashes. */
static bool is_file_of_module(const char *path, const char *name)
{
    const char *file = text_base_name(path);
    for (; *name && (*file == *name || (*file == '-' && *name == '_')); name++)
        file++;
    return !*name && text_starts_with(file, ".ko");
}

static char *module_path(const char *directory, const text_list *files, const char *name)
{
    VECTOR_FOR_EACH (file, files)
        if (is_file_of_module(*file, name))
            return **file == '/' ? text_copy(*file) : text_format("%s/%s", directory, *file);
    return text_format("[%s]", name);
}

static void describe_modules(const struct existing *existing)
{
    AUTO_VECTOR kernel_module_list modules = {0};
    kernel_list_modules(existing->kernel, &modules);
    struct utsname names;
    if (!modules.count || uname(&names) != 0)
        return;
    AUTO_FREE char *directory = text_format("/lib/modules/%s", names.release);
    CLEANUP(text_list_release) text_list files = {0};
    list_module_files(directory, &files);
    VECTOR_FOR_EACH (module, &modules) {
        AUTO_FREE char *path = module_path(directory, &files, module->name);
        describe_code(existing, path, module->range, 0, host_module_build_id(module->name));
    }
}

static int call_bpf(int command, union bpf_attr *attr)
{
    return (int)syscall(SYS_bpf, command, attr, sizeof *attr);
}

/* A program's first function has the program's name; the kernel calls nameless others "F". */
static void describe_bpf_program(const struct existing *existing, int fd)
{
    enum { MOST_FUNCTIONS = 256 };
    uint64_t addresses[MOST_FUNCTIONS] = {0};
    uint32_t lengths[MOST_FUNCTIONS] = {0};
    uint8_t tags[MOST_FUNCTIONS][BPF_TAG_SIZE] = {0};
    struct bpf_prog_info info = {
        .nr_jited_ksyms = MOST_FUNCTIONS,
        .jited_ksyms = (uintptr_t)addresses,
        .nr_jited_func_lens = MOST_FUNCTIONS,
        .jited_func_lens = (uintptr_t)lengths,
        .nr_prog_tags = MOST_FUNCTIONS,
        .prog_tags = (uintptr_t)tags,
    };
    union bpf_attr query;
    memset(&query, 0, sizeof query);
    query.info.bpf_fd = (uint32_t)fd;
    query.info.info_len = sizeof info;
    query.info.info = (uintptr_t)&info;
    if (call_bpf(BPF_OBJ_GET_INFO_BY_FD, &query) != 0)
        return;
    for (size_t i = 0; i < MOST_FUNCTIONS && addresses[i]; i++) {
        struct build_id tag = build_id_from((struct span){tags[i], BPF_TAG_SIZE});
        const char *function = i ? "F" : info.name;
        AUTO_FREE char *name = text_format("bpf_prog_%s%s%.*s", build_id_format(&tag).hex,
                                           *function ? "_" : "", BPF_OBJ_NAME_LEN, function);
        struct ksymbol_record ksymbol = {addresses[i], lengths[i], PERF_RECORD_KSYMBOL_TYPE_BPF,
                                         .name = name};
        encode_ksymbol(existing->encoder, &ksymbol, &existing->stamp);
    }
}

static void describe_bpf_programs(const struct existing *existing)
{
    for (uint32_t id = 0;;) {
        union bpf_attr query;
        memset(&query, 0, sizeof query);
        query.start_id = id;
        if (call_bpf(BPF_PROG_GET_NEXT_ID, &query) != 0)
            return;
        id = query.next_id;
        memset(&query, 0, sizeof query);
        query.prog_id = id;
        AUTO_CLOSE int fd = call_bpf(BPF_PROG_GET_FD_BY_ID, &query);
        if (fd >= 0)
            describe_bpf_program(existing, fd);
    }
}

bool existing_describe_kernel(const struct existing *existing)
{
    struct kernel_range text;
    const char *reference = kernel_find_text(existing->kernel, &text);
    if (!reference)
        return false;
    /* With the reference symbol's address, a reader can undo the kernel's relocation. */
    AUTO_FREE char *path = text_format(KERNEL_NAME "%s", reference);
    describe_code(existing, path, text, text.start, host_kernel_build_id());
    describe_modules(existing);
    if (existing->tracker->bpf_event)
        describe_bpf_programs(existing);
    return true;
}
