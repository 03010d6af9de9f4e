// A unit with much debug information, which does its work when the program starts. The benchmark
// links many copies of it, and one built with -DMAIN.
#ifdef MAIN

int main()
{
}

#else

#include <map>
#include <regex>
#include <string>

namespace
{

volatile size_t sink;

__attribute__((constructor)) void count_words()
{
    const std::regex word("[a-z]+[0-9]");
    std::map<std::string, size_t> counts;
    for (int i = 0; i < 15000; i++) {
        const std::string text = "alpha" + std::to_string(i) + " beta" + std::to_string(i * 7);
        for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at)
            counts[at->str()]++;
    }
    sink = counts.size();
}

} // namespace

#endif
