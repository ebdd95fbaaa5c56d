#include "core/work/cohort/options.hpp"

#include "core/base/text.hpp"

namespace myofield::cohort {

std::string optionsText(const Options& options) {
    std::string text = concat(
        "version " MYOFIELD_VERSION ", strain ", options.withStrain ? "on" : "off", ", papillary ",
        options.papillary == study::Papillary::Cavity ? "cavity" : "myocardium");
    for (const Parameter& parameter : options.analysis.all()) {
        text += concat(", ", parameter.name, ' ', parameter.valueText(parameter.value));
    }
    return concat(text, ", model ", options.modelDigest);
}

std::optional<bool> strainIn(const std::string& text) {
    constexpr std::string_view start = "version " MYOFIELD_VERSION ", strain ";
    if (!text.starts_with(start)) return std::nullopt;
    return text.substr(start.size()).starts_with("on");
}

std::string differingOptions(const std::string& text, const std::string& other) {
    std::vector<std::string> parts = split(' ' + text, ',');
    for (const std::string& shared : split(' ' + other, ',')) std::erase(parts, shared);
    return parts.empty() ? "fewer options" : join(parts, ",").substr(1);
}

}  // namespace myofield::cohort
