/* Reaches a shared library by a call and by a jump. */
#include <stdlib.h>
#include <unistd.h>

int forward(void)
{
    return getpid() ? rand() : rand() + 1;
}

int main(void)
{
    return 0;
}
