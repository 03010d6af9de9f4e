/* Never run: tests make up samples at its marks, whose inlining and lines are known. */

#define MARK(name) __asm__ volatile(".globl " #name "\n.set " #name ", .\n nop")

static inline __attribute__((always_inline)) void inner(void)
{
    MARK(in_inner);
}

static inline __attribute__((always_inline)) void outer(void)
{
    inner();
    MARK(in_outer);
}

int main(void)
{
    outer();
    MARK(in_main);
    return 0;
}
