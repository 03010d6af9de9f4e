/* The program of the emulated CoreSight recording. It needs no C library, so that it stays small.
 */

#define NOINLINE __attribute__((noinline))

enum { COUNT = 120, ROUNDS = 3 };

#ifdef __aarch64__
enum { SYSCALL_GETPID = 172, SYSCALL_EXIT = 93 };

static NOINLINE long call_kernel(long number)
{
    register long argument __asm__("x0") = 0, which __asm__("x8") = number;
    __asm__ volatile("svc 0" : "+r"(argument) : "r"(which) : "memory");
    return argument;
}
#else
enum { SYSCALL_GETPID = 20, SYSCALL_EXIT = 1 };

/* The rest of the 32-bit program is T32. */
static NOINLINE __attribute__((target("arm"))) long call_kernel(long number)
{
    register long argument __asm__("r0") = 0, which __asm__("r7") = number;
    __asm__ volatile("svc 0" : "+r"(argument) : "r"(which) : "memory");
    return argument;
}
#endif

static unsigned numbers[COUNT], state = 1;
volatile unsigned result;

static NOINLINE unsigned next_random(void)
{
    state = state * 1103515245 + 12345;
    return state >> 16;
}

static NOINLINE int is_less(unsigned a, unsigned b)
{
    return a < b;
}

static NOINLINE int is_greater(unsigned a, unsigned b)
{
    return a > b;
}

static NOINLINE void quicksort(unsigned *items, int count, int (*goes_first)(unsigned, unsigned))
{
    if (count < 2)
        return;
    int split = 0;
    for (int at = 0; at < count; at++) {
        if (at == count - 1 || goes_first(items[at], items[count - 1])) {
            unsigned moved = items[at];
            items[at] = items[split];
            items[split++] = moved;
        }
    }
    quicksort(items, split - 1, goes_first);
    quicksort(items + split, count - split, goes_first);
}

static NOINLINE unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static NOINLINE unsigned interpret(const unsigned *program, int count)
{
    static const void *const operations[] = {&&add, &&shift, &&invert, &&ask};
    unsigned value = 0;
    for (int at = 0; at < count; at++) {
        goto *operations[program[at] % 16 ? program[at] % 3 : 3];
    add:
        value += program[at];
        continue;
    shift:
        value <<= 1;
        continue;
    invert:
        value = ~value;
        continue;
    ask:
        value += call_kernel(SYSCALL_GETPID) > 0;
    }
    return value;
}

static NOINLINE void work(int round)
{
    for (int at = 0; at < COUNT; at++)
        numbers[at] = next_random();
    quicksort(numbers, COUNT, round % 2 ? is_greater : is_less);
    result = interpret(numbers, COUNT) + fibonacci(11 + round);
}

void start(void)
{
    for (int round = 0; round < ROUNDS; round++)
        work(round);
    call_kernel(SYSCALL_EXIT);
}
