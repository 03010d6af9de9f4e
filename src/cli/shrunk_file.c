#include "cli/shrunk_file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/text.h"

enum { LINE_SIZE = 4096 };

/* Only what is safe in a signal handler is used here: no allocation and no stdio. */
static void say(const char *text, size_t length)
{
    if (write(STDERR_FILENO, text, length) < 0)
        _exit(EXIT_FAILURE);
}

static bool read_line(int fd, char *line)
{
    size_t length = 0;
    while (length < LINE_SIZE - 1 && read(fd, line + length, 1) == 1 && line[length] != '\n')
        length++;
    line[length] = '\0';
    return length;
}

static const char *file_mapped_at(uintptr_t address, char *line)
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    while (read_line(maps, line)) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
        if (address >= start && address < end && strchr(rest, '/'))
            return strchr(rest, '/');
    }
    return "a file";
}

static void report_and_exit(int signal, siginfo_t *info, void *context)
{
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    static const char cause[] = ": shrank or became unreadable while perch was reading it; "
                                "run the command again\n";
    while (atomic_flag_test_and_set(&is_reported))
        pause();
    char line[LINE_SIZE];
    const char *path = file_mapped_at((uintptr_t)info->si_addr, line);
    say("perch: ", strlen("perch: "));
    say(path, text_printable_prefix(path, strlen(path)));
    say(cause, sizeof cause - 1);
    _exit(EXIT_FAILURE);
}

void shrunk_file_catch(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = report_and_exit, .sa_flags = SA_SIGINFO},
              NULL);
}
