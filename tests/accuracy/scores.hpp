#pragma once

#include "core/heart/measures/measures.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/accuracy/public_sets.hpp"

// What both the learned and the untrained analysis are held to. Each prints its rows.
namespace myofield::test {

std::string percent(double share);

struct SunnybrookScores {
    std::vector<double> inner;
    std::vector<double> outer;
    std::vector<double> goodDistances;

    SunnybrookScores(const std::string& what,
                     const std::function<LabelVolume(const Patient&)>& labelsOf);
    double goodShare() const;
};

/// The volume has no step or kink through the beat.
void verifySmooth(const std::string& what, const study::Ventricle& ventricle,
                  double largestStep = 0.15);
/// The largest error of either ventricle: in EF points, and as a share of an EDV or an ESV.
std::array<double, 2> phantomErrors(const study::Phantom& phantom, const LabelVolume& labels);

}  // namespace myofield::test
