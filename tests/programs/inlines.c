/* Compiled twice, once with -DOTHER_UNIT, as C or as C++. */
#include "inlines.h"

#ifdef OTHER_UNIT

volatile unsigned sink;

#ifdef DEAD_CODE
/* Long enough to overlap live code once --gc-sections has moved its debug entries to address 0. */
unsigned never_called(unsigned value)
{
    __asm__ volatile(".skip 8192");
    return middle(value);
}
#endif

unsigned other_unit(unsigned value)
{
    return middle(value) + innermost(value + 1);
}

#else

INLINE unsigned outer(unsigned value)
{
    return middle(value) + middle(value * 3);
}

int main(int count, char **arguments)
{
#ifdef __cplusplus
    auto local = [](unsigned value) __attribute__((noinline))
    {
        return middle(value);
    };
    sink = local(sink);
#endif
    return (int)(outer((unsigned)count) + other_unit(sink));
}

#endif
