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

std::string differingOptions(const std::string& text, const std::string& other) {
    std::vector<std::string> parts = split(' ' + text, ',');
    for (const std::string& shared : split(' ' + other, ',')) std::erase(parts, shared);
    return parts.empty() ? "fewer options" : join(parts, ",").substr(1);
}

}  // namespace myofield::cohort
