/* Spends its time in the vdso. */
#include <time.h>

int main(void)
{
    struct timespec now;
    for (int i = 0; i < 2000000; i++)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return 0;
}
