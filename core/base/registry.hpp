#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/error.hpp"

namespace myofield {

/// The entries of one kind (commands, checks, GPU kernels) that are linked into the program,
/// sorted by their `name`. It is filled before main() starts and only read afterwards.
template <class Entry>
class Registry {
public:
    /// One of these at namespace scope adds an entry.
    struct Add {
        explicit Add(Entry entry) {
            const auto later = std::find_if(entries().begin(), entries().end(),
                                            [&](const Entry& e) { return e.name > entry.name; });
            entries().insert(later, std::move(entry));
        }
    };

    static const std::vector<Entry>& all() { return entries(); }

    static const Entry* find(std::string_view name) {
        for (const Entry& entry : entries()) {
            if (entry.name == name) return &entry;
        }
        return nullptr;
    }

    /// Those whose name starts with one of `prefixes`; all of them if none is given.
    static std::vector<const Entry*> startingWith(const std::vector<std::string>& prefixes) {
        std::vector<const Entry*> chosen;
        for (const std::string& prefix :
             prefixes.empty() ? std::vector<std::string>(1) : prefixes) {
            bool found = false;
            for (const Entry& entry : entries()) {
                if (!entry.name.starts_with(prefix)) continue;
                found = true;
                if (std::count(chosen.begin(), chosen.end(), &entry) == 0) chosen.push_back(&entry);
            }
            if (!found) throw UsageError(concat("no name starts with '", prefix, "'"));
        }
        return chosen;
    }

private:
    static std::vector<Entry>& entries() {
        static std::vector<Entry> list;
        return list;
    }
};

}  // namespace myofield
