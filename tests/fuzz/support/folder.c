#include "fuzz/support/folder.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"

#define SEPARATOR "\n==> "
#define OUTPUT ".output"

enum { MOST_FILES = 16, MOST_OUTPUT_BYTES = 4 << 20, OPEN_DIRECTORIES = 8 };

static char *folder, *origin;

static void require(bool condition)
{
    if (!condition) {
        perror(folder);
        abort();
    }
}

static int remove_below_top(const char *path, const struct stat *status, int kind, struct FTW *at)
{
    return at->level ? remove(path) : 0;
}

static void empty_folder(void)
{
    require(nftw(folder, remove_below_top, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_folder(void)
{
    empty_folder();
    rmdir(folder);
}

static void make_folder(void)
{
    origin = getcwd(NULL, 0);
    folder = text_format("%s/perch-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    require(mkdtemp(folder) && setenv("HOME", folder, true) == 0 && atexit(remove_folder) == 0);
    /* A few bytes of trace can rightly stand for much text; a full disk ends the command. */
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MOST_OUTPUT_BYTES, MOST_OUTPUT_BYTES});
}

void folder_reset(void)
{
    if (!folder)
        make_folder();
    empty_folder();
}

const char *folder_path(void)
{
    return folder;
}

static int create(const char *name)
{
    AUTO_FREE char *path = text_format("%s/%s", folder, name);
    AUTO_FREE char *directory = text_directory_name(path);
    if (strchr(name, '/'))
        require(!file_make_directories(directory, S_IRWXU));
    return open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

void folder_put(const char *name, struct span bytes)
{
    AUTO_CLOSE int fd = create(name);
    if (fd >= 0)
        error_free(file_write(fd, name, bytes.data, bytes.size));
}

void folder_put_text(const char *name, const char *format, ...)
{
    AUTO_FREE char *text = TEXT_FORMAT_ARGUMENTS(format);
    folder_put(name, (struct span){(const uint8_t *)text, strlen(text)});
}

static struct span take_until(struct cursor *rest, const char *mark)
{
    size_t size = cursor_remaining(rest);
    const uint8_t *found = size ? memmem(rest->at, size, mark, strlen(mark)) : NULL;
    struct span taken = cursor_take(rest, found ? (size_t)(found - rest->at) : size);
    cursor_skip(rest, strlen(mark));
    return taken;
}

void folder_unpack(struct span input, const char *first_name)
{
    folder_reset();
    struct cursor rest = cursor_over(input, false);
    folder_put(first_name, take_until(&rest, SEPARATOR));
    for (unsigned count = 1; count < MOST_FILES && !rest.failed; count++) {
        struct span line = take_until(&rest, "\n");
        AUTO_FREE char *name = text_format("%.*s", (int)line.size, (const char *)line.data);
        struct span contents = take_until(&rest, SEPARATOR);
        if (!strchr(name, '/'))
            folder_put(name, contents);
    }
}

static void run_words(text_list *words)
{
    /* Parsing reorders the words. */
    AUTO_FREE char **argv = NEW_ARRAY(char *, words->count + 1);
    memcpy(argv, words->items, words->count * sizeof *argv);
    const struct command *command;
    require(!command_find(argv[0], &command));
    struct invocation invocation = {.whole_command_line = {argv, (int)words->count}};
    CLEANUP(error_freep)
    struct error *error = command_run(command, (int)words->count, argv, &invocation);
    if (error)
        log_error("%s", error->message);
}

void folder_run(const char *format, ...)
{
    AUTO_FREE char *line = TEXT_FORMAT_ARGUMENTS(format);
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, line, " ");
    fprintf(stderr, "perch %s\n", line);

    AUTO_CLOSE int output = create(OUTPUT), saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    require(chdir(folder) == 0 && dup2(output, STDOUT_FILENO) >= 0);
    run_words(&words);
    require(chdir(origin) == 0 && dup2(saved, STDOUT_FILENO) >= 0);

    CLEANUP(file_unmap) struct span printed = {0};
    require(!file_map_open(output, OUTPUT, &printed));
    if (printed.size < MOST_OUTPUT_BYTES)
        fuzz_require_printable((const char *)printed.data, printed.size);
}
