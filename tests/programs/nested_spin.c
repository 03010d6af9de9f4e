/* Spends ARGV[1] milliseconds of processor time in main > outer > inner. Prints a line first. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long counter;

__attribute__((noinline)) static void inner(void)
{
    for (int i = 0; i < 200000; i++)
        counter++;
}

__attribute__((noinline)) static void outer(void)
{
    inner();
    counter++;
}

int main(int argc, char **argv)
{
    long milliseconds = argc > 1 ? strtol(argv[1], NULL, 10) : 30;
    puts("started");
    fflush(stdout);
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
        outer();
    return 0;
}
