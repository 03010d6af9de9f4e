/* Spins in a signal handler on an alternate stack, and then in a coroutine. */
#include <signal.h>
#include <ucontext.h>

static volatile unsigned sink;
static char room[1 << 16];

__attribute__((noinline)) void spin(void)
{
    for (volatile unsigned i = 0; i < 20000000; i++)
        sink += i;
}

void handler(int number)
{
    spin();
    sink++;
}

void coroutine(void)
{
    spin();
    sink++;
}

int main(void)
{
    stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
    sigaltstack(&stack, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, 0);
    raise(SIGUSR1);

    static ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = stack;
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    return swapcontext(&here, &there);
}
