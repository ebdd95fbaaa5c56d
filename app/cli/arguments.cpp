#include "app/cli/arguments.hpp"

#include <cmath>
#include <cstdio>

#include "app/cli/flag_parser.hpp"
#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/compute/gpu_loader.hpp"

namespace myofield::cli {
namespace {

template <class... Parts>
[[noreturn]] void misuse(const Parts&... parts) {
    throw UsageError(concat(parts...));
}

std::optional<int> parseInteger(std::string_view text) {
    const std::optional<double> value = parseNumber(text);
    if (!value || *value != std::floor(*value) || std::abs(*value) > 1e9) return std::nullopt;
    return static_cast<int>(*value);
}

/// The command's own flags, then the parameters of its methods.
std::vector<KnownFlag> knownFlags(const std::vector<Flag>& own, const Command& command) {
    std::vector<KnownFlag> known;
    known.reserve(own.size());
    for (const Flag& flag : own) known.push_back({flag.name, !flag.value.empty()});
    if (!command.parameters) return known;
    for (const ParameterGroup& group : command.parameters()) {
        for (const Parameter& parameter : group.parameters.all()) {
            known.push_back({parameter.name, true});
        }
    }
    return known;
}

void checkOperands(const Command& command, const std::vector<std::string>& given) {
    const bool open = !command.operands.empty() && command.operands.back().ends_with("...");
    const std::size_t needed = command.operands.size() - (open ? 1 : 0);
    if (given.size() < needed) misuse(command.name, " needs ", command.operands[given.size()]);
    if (given.size() > needed && !open) misuse("unexpected argument '", given[needed], "'");
}

}  // namespace

const std::vector<Flag>& commonFlags() {
    static const std::vector<Flag> flags{
        {"json", "", "Print one JSON object on stdout"},
        {"backend", "auto|cpu|gpu",
         "Where to compute; auto takes a GPU if there is one to gain from"},
        {"threads", "N", "CPU threads; all cores by default"},
        {"help", "", "Describe the command"}};
    return flags;
}

void tell(const std::string& line) {
    std::fprintf(stderr, "%s\n", printableLines(line).c_str());
}

Arguments::Arguments(const Command& command, int count, char** words) {
    std::vector<Flag> own = commonFlags();
    own.insert(own.end(), command.flags.begin(), command.flags.end());
    ParsedWords parsed =
        parseFlags(command.name, knownFlags(own, command), {words + 1, words + count});
    operands_ = std::move(parsed.operands);
    for (const auto& given : parsed.flags) {
        const auto same = [&](const Flag& flag) { return flag.name == given.first; };
        (std::any_of(own.begin(), own.end(), same) ? flags_ : parameters_).push_back(given);
    }
    if (has("help")) return;
    checkOperands(command, operands_);
    // Refused now, before any slow work.
    backendChoice();
    threads();
}

std::vector<std::string> Arguments::all(std::string_view flag) const {
    std::vector<std::string> values;
    for (const auto& [name, value] : flags_) {
        if (name == flag) values.push_back(value);
    }
    return values;
}

std::optional<std::string> Arguments::text(std::string_view flag) const {
    const std::vector<std::string> values = all(flag);
    if (values.empty()) return std::nullopt;
    return values.back();
}

std::string Arguments::required(std::string_view flag) const {
    std::string value = text(flag).value_or("");
    if (value.empty()) misuse(flag == "output" ? "-o" : concat("--", flag), " is required");
    return value;
}

std::optional<int> Arguments::integer(std::string_view flag) const {
    const std::optional<std::string> given = text(flag);
    if (!given) return std::nullopt;
    const std::optional<int> value = parseInteger(*given);
    if (!value) misuse("--", flag, " must be a whole number, not '", *given, "'");
    return value;
}

std::vector<SlicePoint> Arguments::points(std::string_view flag) const {
    std::vector<SlicePoint> points;
    for (const std::string& given : all(flag)) {
        const std::vector<std::string> parts = split(given, ',');
        const bool complete = parts.size() == 3;
        const double x = complete ? parseNumber(parts[0]).value_or(NAN) : NAN;
        const double y = complete ? parseNumber(parts[1]).value_or(NAN) : NAN;
        const std::optional<int> slice = parseInteger(parts.back());
        if (!std::isfinite(x) || !std::isfinite(y) || !slice) {
            misuse("--", flag, " must be three numbers, X,Y,SLICE, not '", given, "'");
        }
        points.push_back({{x, y}, *slice});
    }
    return points;
}

ParameterSet Arguments::parameters(ParameterSet defaults) const {
    for (const auto& [name, value] : parameters_) {
        const Parameter* parameter = defaults.find(name);
        if (name == "form" && (value == "default" || (value == "published" && !parameter))) {
            // Every method has a default form, and one with no choice of form is as published.
            if (parameter != nullptr) defaults.set(name, parameter->defaultValue);
            continue;
        }
        if (parameter == nullptr) misuse("--", name, " does not apply to this method");
        defaults.setFromText(name, value);
    }
    return defaults;
}

int Arguments::threads() const {
    constexpr int most = 1024;
    const std::optional<int> count = integer("threads");
    if (count && (*count < 1 || *count > most)) {
        misuse("--threads must be from 1 to ", most, ", not ", *count);
    }
    return count.value_or(0);
}

BackendChoice Arguments::backendChoice() const {
    const std::string name = text("backend").value_or("auto");
    if (name == "cpu") return BackendChoice::Cpu;
    if (name == "gpu") return BackendChoice::Gpu;
    if (name != "auto") misuse("--backend must be auto, cpu or gpu, not '", name, "'");
    return BackendChoice::Auto;
}

Backend Arguments::backend() const {
    Backend chosen = Backend::select(backendChoice(), threads());
    fallbackReason_ = chosen.fallbackReason();
    return chosen;
}

Backend Arguments::backendFor(double coreSeconds) const {
    // Both were measured on 16 cores and an H200. The first counts the process's slower exit too.
    constexpr double gpuStartSeconds = 0.45;
    constexpr double threadScaling = 0.77;
    Backend cpu = Backend::cpu(threads());
    const double cpuSeconds = coreSeconds / std::pow(cpu.threads(), threadScaling);
    if (backendChoice() != BackendChoice::Auto || cpuSeconds > gpuStartSeconds) return backend();
    fallbackReason_ = "it is done here before a GPU would have started";
    return cpu;
}

std::vector<Backend> Arguments::backends() const {
    if (backendChoice() != BackendChoice::Auto) return {backend()};
    if (gpuStatus().device == nullptr) tell("No GPU: " + gpuStatus().problem);
    return Backend::present(threads());
}

}  // namespace myofield::cli
