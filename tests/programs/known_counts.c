/* Calls getppid 100 times and writes `watched` 50 times. Link it without PIE. */
#include <unistd.h>

volatile long watched = 1;

int main(void)
{
    for (int i = 0; i < 100; i++)
        getppid();
    for (int i = 0; i < 50; i++)
        watched = i;
    return 0;
}
