#pragma once

#include <string>

#include "core/heart/analysis/analysis.hpp"
#include "core/heart/measures/measures.hpp"

namespace myofield::cohort {

/// How every study of a batch is analysed.
struct Options {
    ParameterSet analysis = analysis::parameters().defaults();
    study::Papillary papillary = study::Papillary::Cavity;
    std::string model = "auto";  ///< or "none", or a file's path
    bool withStrain = true;
    bool keep = false;                 ///< each study's labels, report and project
    std::string modelDigest = "none";  ///< of the file that `model` stands for
};

/// All that a table's numbers depend on, as "version 1.0, strain on, ...".
std::string optionsText(const Options& options);

/// Whether such a text has strain on. Nothing if another version of Myofield wrote it.
std::optional<bool> strainIn(const std::string& text);

/// The parts of one such text that another lacks.
std::string differingOptions(const std::string& text, const std::string& other);

}  // namespace myofield::cohort
