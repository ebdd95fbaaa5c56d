#include "checks/bench/bench.hpp"

#include <algorithm>

#include "core/base/statistics.hpp"
#include "core/base/stopwatch.hpp"

namespace myofield::bench {

Run::Run(std::string name, Backend backend, Settings settings,
         std::function<void(const Json&)> sink)
    : name_(std::move(name)),
      backend_(std::move(backend)),
      settings_(settings),
      sink_(std::move(sink)) {}

Run Run::on(Backend backend) const {
    Run other = *this;
    other.backend_ = std::move(backend);
    return other;
}

std::vector<int> Run::sizes(std::vector<int> offered) const {
    if (settings_.size) std::erase_if(offered, [&](int size) { return size != *settings_.size; });
    if (settings_.quick && offered.size() > 1) offered.erase(offered.begin() + 1, offered.end());
    return offered;
}

double Run::time(const std::function<void()>& work) const {
    constexpr double slowSeconds = 2;
    const auto once = [&] {
        const Stopwatch watch;
        work();
        return watch.seconds();
    };
    const double first = once();
    if (first > slowSeconds) return timings_->emplace_back(Timing{first, 1}).seconds;
    const int repeats =
        first > slowSeconds / 4 ? std::min(settings_.repeats, 3) : settings_.repeats;
    std::vector<double> times(repeats);
    std::generate(times.begin(), times.end(), once);
    return timings_->emplace_back(Timing{median(times), repeats}).seconds;
}

void Run::record(const std::string& variant, const std::string& size, double seconds,
                 const Json& extra) const {
    Json result = Json::object({{"name", name_},
                                {"variant", variant},
                                {"backend", backend_.name()},
                                {"size", size},
                                {"seconds", seconds},
                                {"device", backend_.description()}});
    if (!timings_->empty()) {
        const auto source = std::ranges::find(*timings_, seconds, &Timing::seconds);
        result["runs"] = source != timings_->end() ? source->runs : timings_->back().runs;
    }
    result.update(extra);
    sink_(result);
}

std::string resultLine(const Json& result) {
    const auto column = [&](const char* key, std::size_t width) {
        std::string text = result.at(key).get<std::string>();
        text.resize(std::max(width, text.size() + 1), ' ');
        return text;
    };
    std::string line = column("name", 20) + column("variant", 22) + column("backend", 5) +
                       column("size", 14) + fixed(result.at("seconds").get<double>() * 1000, 3) +
                       " ms";
    for (auto figure = std::next(result.find("device")); figure != result.end(); ++figure) {
        const Json& value = *figure;
        line += concat("  ", figure.key(), "=",
                       value.is_number() ? toText(value.get<double>()) : jsonText(value));
    }
    return line;
}

}  // namespace myofield::bench
