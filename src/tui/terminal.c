#include "tui/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <term.h>
#include <termios.h>

#include "base/file.h"
#include "base/text.h"
#include "view/color.h"

enum { ESCAPE_WAIT_MS = 25, KEY_DELETE = 0x7f, MANY_COLORS = 256 };

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT,   SIGILL,  SIGTRAP, SIGABRT,
                                    SIGBUS,  SIGFPE,  SIGUSR1,   SIGSEGV, SIGUSR2, SIGPIPE,
                                    SIGALRM, SIGTERM, SIGVTALRM, SIGXCPU, SIGXFSZ};

/* What a signal handler needs to give the terminal back without curses. */
static struct {
    struct termios modes;
    char codes[256];
    struct sigaction actions[NSIG];
    int standard_error; /* the real one while messages are held back; else -1 */
    bool is_taken;
} saved;

static bool can_move_cursor(void)
{
    int status;
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    bool can_move = tigetstr("cup");
    del_curterm(cur_term);
    return can_move;
}

struct error *terminal_check(void)
{
    if (!isatty(STDOUT_FILENO))
        return error_new("standard output is not a terminal");
    if (tcgetpgrp(STDOUT_FILENO) != getpgrp())
        return error_new("perch is not the terminal's foreground job");
    if (!can_move_cursor())
        return error_new("TERM=%s is unknown or cannot move the cursor", getenv("TERM") ?: "");
    return NULL;
}

static void hold_messages(void)
{
    AUTO_CLOSE int held = isatty(STDERR_FILENO) ? memfd_create("messages", MFD_CLOEXEC) : -1;
    saved.standard_error = held < 0 ? -1 : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (saved.standard_error >= 0)
        dup2(held, STDERR_FILENO);
}

static void release_messages(void)
{
    if (saved.standard_error < 0)
        return;
    char piece[512];
    ssize_t size;
    for (off_t at = 0; (size = pread(STDERR_FILENO, piece, sizeof piece, at)) > 0; at += size) {
        if (write(saved.standard_error, piece, (size_t)size) < 0)
            break;
    }
    dup2(saved.standard_error, STDERR_FILENO);
    close(saved.standard_error);
    saved.standard_error = -1;
}

static void give_back(void)
{
    if (!saved.is_taken)
        return;
    if (write(STDOUT_FILENO, saved.codes, strlen(saved.codes)) >= 0)
        tcsetattr(STDOUT_FILENO, TCSANOW, &saved.modes);
    release_messages();
}

static void give_back_and_pass_on(int number, siginfo_t *info, void *context)
{
    give_back();
    sigaction(number, &saved.actions[number], NULL);
    /* A bad access happens again on return, and the next handler then sees its address. */
    if (!((number == SIGBUS || number == SIGSEGV) && info->si_code > 0))
        raise(number);
}

/* This comes before curses starts, which then leaves these signals alone. */
static void catch_signals(void)
{
    struct sigaction action = {.sa_sigaction = give_back_and_pass_on, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < ARRAY_COUNT(fatal_signals); i++) {
        struct sigaction *previous = &saved.actions[fatal_signals[i]];
        if (sigaction(fatal_signals[i], NULL, previous) == 0 && previous->sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

static void release_signals(void)
{
    for (size_t i = 0; i < ARRAY_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i], &saved.actions[fatal_signals[i]], NULL);
}

static void save_codes(void)
{
    static const char *const names[] = {"sgr0", "rmkx", "cnorm", "rmcup"};
    CLEANUP(buffer_release) struct buffer codes = {0};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        /* "$<5>" asks for a delay, and is not to be sent. */
        const char *code = tigetstr(names[i]) ?: "";
        buffer_append(&codes, code, strcspn(code, "$"));
    }
    snprintf(saved.codes, sizeof saved.codes, "%s", buffer_string(&codes));
}

static void define_colors(void)
{
    static const short many[][FRAME_SHADES] = {
        {209, 215, 221, 173}, {75, 111, 117, 74}, {114, 150, 151, 108}};
    static const short few[][2] = {
        {COLOR_YELLOW, COLOR_RED}, {COLOR_CYAN, COLOR_CYAN}, {COLOR_GREEN, COLOR_GREEN}};
    start_color();
    short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
    init_pair(PAIR_HOT, COLOR_RED, background);
    init_pair(PAIR_WARM, COLOR_GREEN, background);
    init_pair(PAIR_SOURCE, COLOR_CYAN, background);
    init_pair(PAIR_BAR, COLOR_WHITE, COLOR_BLUE);
    init_pair(PAIR_MATCH, COLOR_WHITE, COLOR_MAGENTA);
    for (size_t kind = 0; kind < ARRAY_COUNT(many); kind++) {
        for (size_t shade = 0; shade < FRAME_SHADES; shade++)
            init_pair((short)(PAIR_FIRST_FRAME + kind * FRAME_SHADES + shade), COLOR_BLACK,
                      *(COLORS >= MANY_COLORS ? &many[kind][shade] : &few[kind][shade % 2]));
    }
}

struct error *terminal_open(struct terminal *terminal)
{
    /* Not standard input, which may be the recording. */
    terminal->keyboard = fopen("/dev/tty", "re");
    if (!terminal->keyboard)
        return error_system(errno, "cannot read keys from /dev/tty; add --stdio");
    setlocale(LC_CTYPE, "");
    tcgetattr(STDOUT_FILENO, &saved.modes);
    hold_messages();
    saved.is_taken = true;
    at_quick_exit(give_back); /* the way out when memory runs out */
    catch_signals();
    terminal->screen = newterm(NULL, stdout, terminal->keyboard);
    if (!terminal->screen) {
        terminal_close(terminal);
        return error_new("cannot start the browser on this terminal; add --stdio");
    }
    save_codes();
    cbreak();
    noecho();
    keypad(stdscr, true);
    curs_set(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_WAIT_MS);
    terminal->has_color = has_colors() && color_is_allowed();
    if (terminal->has_color)
        define_colors();
    return NULL;
}

void terminal_close(struct terminal *terminal)
{
    if (!terminal->keyboard)
        return;
    if (terminal->screen) {
        endwin();
        delscreen(terminal->screen);
    }
    release_signals();
    release_messages();
    saved.is_taken = false;
    fclose(terminal->keyboard);
    *terminal = (struct terminal){0};
}

int terminal_read_key(const struct terminal *terminal, bool waits)
{
    nodelay(stdscr, !waits);
    int key = getch();
    if (key == ERR) {
        struct pollfd keyboard = {fileno(terminal->keyboard)};
        return poll(&keyboard, 1, 0) > 0 ? KEY_HANG_UP : KEY_NONE;
    }
    if (key == KEY_DELETE || key == '\b')
        return KEY_BACKSPACE;
    return key == '\r' || key == KEY_ENTER ? '\n' : key;
}
