/* Functions to be named. Built with -DVERSION=2, it is another program of the same shape. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef VERSION
#define VERSION 1
#endif

static __attribute__((noinline)) int local_function(int value)
{
    return printf("%d\n", value * VERSION);
}

__attribute__((noinline)) int global_function(const char *text)
{
    return local_function((int)strlen(text)) + puts(text);
}

#ifdef ALIASES
int __global_alias(const char *) __attribute__((alias("global_function")));
int a_weak_alias_with_a_long_name(const char *) __attribute__((weak, alias("global_function")));
#endif

/* Its last instruction is a call. */
__attribute__((noinline)) void give_up(void)
{
    abort();
}

int main(int argc, char **argv)
{
    if (argc > 9)
        give_up();
    return global_function(argv[0]) < 0;
}
