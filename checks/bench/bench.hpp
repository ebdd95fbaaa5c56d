#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/registry.hpp"
#include "core/compute/backend.hpp"

namespace myofield::bench {

struct Settings {
    bool quick = false;
    std::optional<int> size;
    int repeats = 5;
};

/// One benchmark's turn on one back end.
class Run {
public:
    Run(std::string name, Backend backend, Settings settings,
        std::function<void(const Json&)> sink);

    const Backend& backend() const { return backend_; }
    /// The same turn on another back end, whose records name it: a baseline on one thread, say, or
    /// a stage that only the host computes.
    Run on(Backend backend) const;
    /// Those of `offered`, in ascending order, that the settings ask for.
    std::vector<int> sizes(std::vector<int> offered) const;
    /// The median seconds of `work`, after a run to warm up. Work that takes seconds is repeated
    /// less, and needs no warming.
    double time(const std::function<void()>& work) const;
    /// Reports one measurement; `extra` holds further fields, such as its accuracy. Its "runs" are
    /// those of the time() that gave `seconds`, or else of the latest. Give "runs" in `extra` for a
    /// figure that is timed some other way.
    void record(const std::string& variant, const std::string& size, double seconds,
                const Json& extra = Json::object()) const;

private:
    struct Timing {
        double seconds = 0;
        int runs = 0;
    };

    std::string name_;
    Backend backend_;
    Settings settings_;
    std::function<void(const Json&)> sink_;
    std::shared_ptr<std::vector<Timing>> timings_ = std::make_shared<std::vector<Timing>>();
};

struct Benchmark {
    std::string name;
    std::string help;
    std::function<void(const Run&)> run;
    /// Part of the suite, whose figures make the manual's performance table.
    bool inSuite = false;
};

using Add = Registry<Benchmark>::Add;

/// A recorded measurement, for people.
std::string resultLine(const Json& result);

}  // namespace myofield::bench
