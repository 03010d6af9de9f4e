// Threads that spend the given seconds of CPU time in the standard library's templates.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <map>
#include <memory>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace shop
{
struct Order {
    std::string customer;
    double price;
};

template <typename Index> size_t index_orders(const std::vector<Order> &orders)
{
    Index index;
    for (const Order &order : orders)
        index[order.customer].push_back(std::make_shared<Order>(order));
    return index.size();
}

std::vector<Order> make_orders(std::mt19937 &random)
{
    std::vector<Order> orders;
    for (int i = 0; i < 4000; i++) {
        std::ostringstream name;
        name << "customer-" << random() % 900 << "@example.org";
        orders.push_back({name.str(), std::normal_distribution<>(50, 10)(random)});
    }
    return orders;
}

void work(unsigned seed, double seconds)
{
    using List = std::vector<std::shared_ptr<Order>>;
    std::mt19937 random(seed);
    const std::regex pattern("([0-9]+)@");
    size_t total = 0;
    while (static_cast<double>(std::clock()) < seconds * CLOCKS_PER_SEC) {
        std::vector<Order> orders = make_orders(random);
        std::sort(orders.begin(), orders.end(),
                  [](const Order &a, const Order &b) { return a.price < b.price; });
        total += index_orders<std::map<std::string, List>>(orders);
        total += index_orders<std::unordered_map<std::string, List>>(orders);
        for (size_t i = 0; i < 200; i++)
            total += std::regex_search(orders[i].customer, pattern);
    }
    std::printf("%zu\n", total);
}
} // namespace shop

int main(int argc, char **argv)
{
    std::vector<std::thread> threads;
    for (unsigned seed = 0; seed < 4; seed++)
        threads.emplace_back(shop::work, seed, argc > 1 ? std::atof(argv[1]) : 1.0);
    for (std::thread &thread : threads)
        thread.join();
}
