/* A loop with an inlined call and a call through the PLT, for listings with source. */
#include <stdio.h>

static inline __attribute__((always_inline)) unsigned scramble(unsigned value)
{
    return value * 2654435761U;
}

int main(int argc, char **argv)
{
    unsigned sum = 0;
    for (int i = 0; i < argc; i++)
        sum += scramble(sum + (unsigned char)argv[i][0]);
    printf("sum %u\n", sum);
    return 0;
}
