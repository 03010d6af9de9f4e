// Spins under the kinds of name that demanglers spell in different ways.
#include <unistd.h>

namespace shop
{
namespace
{
volatile unsigned sink;
}

template <typename Item, int count> struct Shelf {
    Shelf()
    {
        *this << Item();
    }
    ~Shelf()
    {
        *this << Item();
    }
    const Shelf &operator<<(const Item &) const &
    {
        for (int i = 0; i < count; i++)
            sink = sink + 1;
        return *this;
    }
};

template <typename Function, typename... Arguments> auto call(Function &&function, Arguments... all)
{
    return function(all...);
}

[[gnu::abi_tag("v2")]] void work(const char *const *, void (*)(int))
{
    call([](auto, long) { Shelf<Shelf<char, 1000>, 3000>(); }, 1.5, 2L);
    Shelf<unsigned long long, 2000> shelf;
    getppid();
}
} // namespace shop

int main()
{
    for (int i = 0; i < 300; i++)
        shop::work(nullptr, nullptr);
}
