/* Spins with its stack pointer in a page that it has never touched. */
int main(void)
{
    char room[400000];
    for (unsigned i = 0; i < 50000000; i++)
        __asm__ volatile("" : : "r"(room));
    return 0;
}
