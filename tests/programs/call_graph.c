/*
 * Runs functions with many kinds of frame, in a call graph that tests know.
 *
 *   call_graph ROUNDS        also uses the vdso and signals
 *   call_graph ROUNDS FILE   samples itself instead, ROUNDS times, so that it needs no perf events
 *                            and works under qemu-user. A sample is 64 registers in the kernel's
 *                            numbering, a size, and STACK_COPY_SIZE bytes of stack.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __clang__
#define FUNCTION __attribute__((noinline))
#else
#define FUNCTION __attribute__((noipa))
#endif
#define NO_TAIL_CALL() __asm__ volatile("")

enum { STACK_COPY_SIZE = 8192, KEY_COUNT = 40 };

static volatile unsigned sink;
static volatile long rounds_left;
static volatile int variable_size = 100;
static const char *volatile text = "text";
static const char *stack_top;
static int samples = -1;

FUNCTION unsigned leaf(unsigned value)
{
    for (int i = 0; i < 8; i++)
        value = value * 7 + sink;
    return value;
}

FUNCTION unsigned recurse(unsigned depth)
{
    return depth ? recurse(depth - 1) * recurse(depth - 1) + sink : leaf(depth) + 1;
}

FUNCTION int compare(const void *a, const void *b)
{
    return (int)(leaf(*(const unsigned *)a) % 1000) - (int)(leaf(*(const unsigned *)b) % 1000);
}

FUNCTION void sort(void)
{
    unsigned keys[KEY_COUNT];
    for (unsigned i = 0; i < KEY_COUNT; i++)
        keys[i] = i * 2654435761U;
    qsort(keys, KEY_COUNT, sizeof *keys, compare);
}

FUNCTION void grow_stack(void)
{
    volatile unsigned *room = __builtin_alloca(variable_size);
    room[0] = leaf(1);
    sink = room[0];
}

FUNCTION void align_stack(void)
{
    _Alignas(64) volatile unsigned room[300];
    room[0] = leaf(1);
    sink = room[0];
}

FUNCTION double keep_floats(double a, double b)
{
    return leaf(1) * a + leaf(2) * b;
}

FUNCTION unsigned tail_call(unsigned value)
{
    return leaf(value + 1);
}

FUNCTION void use_library(void)
{
    for (int i = 0; i < 20; i++)
        sink = (unsigned)strlen(text);
}

FUNCTION void read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    sink = (unsigned)now.tv_nsec;
}

FUNCTION void on_signal(int number)
{
    for (int i = 0; i < 300; i++)
        sink = leaf(sink);
}

FUNCTION void send_signal(void)
{
    raise(SIGUSR1);
    NO_TAIL_CALL();
}

FUNCTION __attribute__((noreturn)) void run(void)
{
    while (rounds_left > 0) {
        sink = recurse(6);
        sort();
        for (int i = 0; i < 100; i++) {
            grow_stack();
            align_stack();
            sink = keep_floats(sink, i) > 1;
            sink = tail_call(sink);
            use_library();
            if (samples < 0)
                read_clock();
        }
        if (samples < 0) {
            send_signal();
            rounds_left--;
        }
    }
    _exit(0);
}

/* Returns the stack pointer. */
static uint64_t copy_registers(const mcontext_t *context, uint64_t *to)
{
#if defined(__x86_64__)
    static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI,
                                REG_RDI, REG_RBP, REG_RSP, REG_RIP};
    for (int i = 0; i < 9; i++)
        to[i] = (uint64_t)context->gregs[order[i]];
    memcpy(to + 16, &context->gregs[REG_R8], 8 * sizeof *to);
    return to[7];
#elif defined(__i386__)
    static const int order[] = {REG_EAX, REG_EBX, REG_ECX, REG_EDX, REG_ESI,
                                REG_EDI, REG_EBP, REG_ESP, REG_EIP};
    for (int i = 0; i < 9; i++)
        to[i] = (uint32_t)context->gregs[order[i]];
    return to[7];
#elif defined(__aarch64__)
    memcpy(to, context->regs, sizeof context->regs);
    to[32] = context->pc;
    return to[31] = context->sp;
#elif defined(__arm__)
    for (int i = 0; i < 16; i++)
        to[i] = ((const uint32_t *)context)[3 + i];
    return to[13];
#elif defined(__riscv)
    memcpy(to, context->__gregs, sizeof context->__gregs);
    return to[2];
#elif defined(__s390x__)
    memcpy(to, context->gregs, sizeof context->gregs);
    memcpy(to + 16, context->fpregs.fprs, sizeof context->fpregs.fprs);
    to[33] = context->psw.addr;
    return to[15];
#elif defined(__powerpc64__)
    memcpy(to, context->gp_regs, 43 * sizeof *to);
    return to[1];
#endif
}

#ifdef __x86_64__
__attribute__((force_align_arg_pointer)) /* qemu 7 misaligns the stack for handlers */
#endif
static void
take_sample(int number, siginfo_t *information, void *context)
{
    static struct {
        uint64_t registers[64], size;
        char stack[STACK_COPY_SIZE];
    } sample;
    const char *top = (const char *)(uintptr_t)copy_registers(&((ucontext_t *)context)->uc_mcontext,
                                                              sample.registers);
    sample.size = stack_top - top < STACK_COPY_SIZE ? stack_top - top : STACK_COPY_SIZE;
    memcpy(sample.stack, top, sample.size);
    if (write(samples, &sample, sizeof sample) < 0 || --rounds_left == 0)
        _exit(rounds_left != 0);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300}, NULL);
}

int main(int count, char **arguments)
{
    rounds_left = strtol(arguments[1], NULL, 10);
    stack_top = (const char *)arguments;
    signal(SIGUSR1, on_signal);
    if (count > 2) {
        samples = creat(arguments[2], 0600);
        sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO},
                  NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    }
    run();
}
