#include "object/host.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/text.h"
#include "linux/procfs.h"
#include "object/elf_file.h"

enum { PROBE_ADDRESS = 0x10000 };

static struct build_id read_notes(const char *path)
{
    CLEANUP(buffer_release) struct buffer notes = {0};
    error_free(file_read(path, &notes));
    return elf_notes_build_id(buffer_bytes(&notes), false);
}

struct build_id host_kernel_build_id(void)
{
    return read_notes("/sys/kernel/notes");
}

struct build_id host_module_build_id(const char *module)
{
    AUTO_FREE char *path = text_format("/sys/module/%s/notes/.note.gnu.build-id", module);
    return read_notes(path);
}

const char *vdso_name(enum abi_type kernel, enum abi_type process)
{
    if (kernel == ABI_32 || process == ABI_64 || process == ABI_UNKNOWN)
        return "[vdso]";
    return process == ABI_32 ? "[vdso32]" : "[vdsox32]";
}

static struct error *find_vdso(const char *process, uint64_t *start, uint64_t *end)
{
    AUTO_FREE char *path = text_format("/proc/%s/maps", process);
    CLEANUP(buffer_release) struct buffer maps = {0};
    TRY(file_read(path, &maps));
    struct procfs_mapping mapping;
    for (struct span rest = buffer_bytes(&maps), line; text_next_part(&rest, '\n', &line);) {
        if (procfs_parse_mapping(line, &mapping) && mapping.path.size == strlen("[vdso]") &&
            memcmp(mapping.path.data, "[vdso]", mapping.path.size) == 0) {
            *start = mapping.start;
            *end = mapping.end;
            return NULL;
        }
    }
    return error_new("this kernel gives such processes no vdso");
}

static struct error *copy_own_vdso(struct buffer *image)
{
    uint64_t start = 0, end = 0;
    TRY(find_vdso("self", &start, &end));
    buffer_append(image, (const void *)(uintptr_t)start, end - start); // NOLINT(*-int-to-ptr)
    return NULL;
}

static struct error *copy_vdso_of(pid_t child, struct buffer *image)
{
    AUTO_FREE char *process = text_format("%d", child);
    AUTO_FREE char *path = text_format("/proc/%d/mem", child);
    uint64_t start = 0, end = 0;
    TRY(find_vdso(process, &start, &end));
    AUTO_CLOSE int memory = -1;
    TRY(file_open_regular(path, &memory));
    ssize_t size = pread(memory, buffer_room(image, end - start), end - start, (off_t)start);
    if (size < 0)
        return error_system(errno, "%s", path);
    image->size = (size_t)size;
    return NULL;
}

/* The smallest 32-bit program that the kernel will load. It has no code, as it never runs. */
static struct error *write_probe(int fd, enum abi_type abi)
{
    static const struct {
        enum arch arch;
        enum abi_type abi;
        uint16_t machine;
        uint32_t flags;
    } targets[] = {
        {ARCH_X86, ABI_32, EM_386},
        {ARCH_X86, ABI_X32, EM_X86_64},
        {ARCH_ARM, ABI_32, EM_ARM, EF_ARM_EABI_VER5},
        {ARCH_RISCV, ABI_32, EM_RISCV},
        {ARCH_S390, ABI_32, EM_S390},
        {ARCH_POWERPC, ABI_32, EM_PPC},
        {ARCH_MIPS, ABI_32, EM_MIPS},
        {ARCH_MIPS, ABI_X32, EM_MIPS, EF_MIPS_ABI2},
        {ARCH_SPARC, ABI_32, EM_SPARC},
    };
    struct probe {
        Elf32_Ehdr header;
        Elf32_Phdr segment;
    } probe = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32,
                     HOST_IS_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT},
         .e_type = ET_EXEC,
         .e_version = EV_CURRENT,
         .e_entry = PROBE_ADDRESS,
         .e_phoff = sizeof(Elf32_Ehdr),
         .e_ehsize = sizeof(Elf32_Ehdr),
         .e_phentsize = sizeof(Elf32_Phdr),
         .e_phnum = 1},
        {.p_type = PT_LOAD,
         .p_vaddr = PROBE_ADDRESS,
         .p_filesz = sizeof probe,
         .p_memsz = sizeof probe,
         .p_flags = PF_R | PF_X},
    };
    enum arch arch = machine_of_host().arch;
    for (size_t i = 0; i < ARRAY_COUNT(targets); i++) {
        if (targets[i].arch == arch && targets[i].abi == abi) {
            probe.header.e_machine = targets[i].machine;
            probe.header.e_flags = targets[i].flags;
            return file_write(fd, "the vdso probe", &probe, sizeof probe);
        }
    }
    return error_new("this machine has no such processes");
}

static struct error *copy_probe_vdso(enum abi_type abi, struct buffer *image)
{
    AUTO_CLOSE int program = memfd_create("perch-vdso-probe", MFD_CLOEXEC);
    if (program < 0)
        return error_system(errno, "cannot create the vdso probe");
    TRY(write_probe(program, abi));
    char *arguments[] = {"perch-vdso-probe", NULL};
    pid_t child = fork();
    if (child < 0)
        return error_system(errno, "cannot start the vdso probe");
    if (child == 0) {
        /* A traced process stops at the end of exec, provided that it can receive SIGTRAP. */
        sigset_t others;
        sigfillset(&others);
        sigdelset(&others, SIGTRAP);
        sigprocmask(SIG_SETMASK, &others, NULL);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            fexecve(program, arguments, arguments + 1);
        _exit(errno);
    }
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || !WIFSTOPPED(status))
        return error_system(WIFEXITED(status) ? WEXITSTATUS(status) : ENOEXEC,
                            "cannot start the vdso probe");
    struct error *error = copy_vdso_of(child, image);
    kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return error;
}

struct error *host_vdso(enum abi_type abi, struct buffer *image)
{
    enum abi_type own = sizeof(void *) == sizeof(uint64_t) ? ABI_64 : ABI_32;
    return abi == own ? copy_own_vdso(image) : copy_probe_vdso(abi, image);
}
