#pragma once

#include "core/base/json.hpp"
#include "core/base/stack.hpp"
#include "core/heart/phantom/phantom_heart.hpp"

namespace myofield::study {

/// What a whole exam has beyond PhantomOptions.
struct ExamOptions {
    bool longAxis = false;  ///< for the command: make a whole exam rather than a short axis alone
    double sliceStepMm = 10;
    double heartScale = 1;
    double descentMm = 13;
    double breathShiftMm = 0;
    int pose = 0;
};

const ParameterTable<ExamOptions>& examParameters();

struct ExamTruth {
    std::vector<double> lvVolumeMl;  ///< by phase, up to the mitral plane
    double efPercent = 0;
    double glsPercent = 0;
    double mapseMm = 0;
    double tapseMm = 0;
    double atrialVolumeMl = 0;  ///< the left atrium's largest
};

/// A generated exam of a WholeHeart, and the truth about it.
struct ExamPhantom {
    Study study;         ///< the short axis, and then the 2-, 3- and 4-chamber views
    LabelVolume labels;  ///< of the middle plane of each short-axis slice
    ExamTruth truth;
};

/// Of `options` it takes the size, phases, noise and its seed, shading, EF and the slices' order.
/// 0 threads means all.
ExamPhantom makeExamPhantom(const PhantomOptions& options, const ExamOptions& exam,
                            int threads = 0);

Json toJson(const ExamTruth& truth);

}  // namespace myofield::study
