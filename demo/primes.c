/* A small program to profile: it counts primes in a slow way and in a fast way. */
#include <stdbool.h>
#include <stdio.h>

enum { LIMIT = 4000000 };

static bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static unsigned count_by_division(void)
{
    unsigned count = 0;
    for (unsigned number = 2; number < LIMIT; number++)
        count += is_prime(number);
    return count;
}

static void cross_out(bool *is_composite, unsigned prime)
{
    for (unsigned multiple = 2 * prime; multiple < LIMIT; multiple += prime)
        is_composite[multiple] = true;
}

static unsigned count_by_sieve(void)
{
    static bool is_composite[LIMIT];
    unsigned count = 0;
    for (unsigned number = 2; number < LIMIT; number++) {
        if (!is_composite[number]) {
            cross_out(is_composite, number);
            count++;
        }
    }
    return count;
}

int main(void)
{
    unsigned divided = count_by_division(), sieved = count_by_sieve();
    printf("Primes below %d: %u by division, %u by sieve\n", LIMIT, divided, sieved);
    return divided != sieved;
}
