#include "core/heart/analysis/analysis.hpp"

#include "core/base/error.hpp"
#include "core/heart/analysis/heart.hpp"
#include "core/heart/analysis/learned/learned.hpp"
#include "core/heart/analysis/untrained/untrained.hpp"

namespace myofield::analysis {
namespace {

Result labelHeart(const Request& request, const Run& run) {
    const std::shared_ptr<const network::Model> model = network::chooseModel(request.model);
    if (!model) return analyzeUntrained(request, run);
    if (std::optional<Result> result = analyzeLearned(request, *model, run))
        return std::move(*result);
    if (!request.lv) {
        fail(
            "no left ventricle was found: if this is a short-axis cine of a heart, click in its "
            "LV cavity");
    }
    // The reader says that there is a heart, and it may be of a kind that the model has never seen.
    Result result = analyzeUntrained(request, run);
    result.summary.warnings.emplace_back(
        "the model sees no heart here, so the untrained solvers drew the contours: check them all");
    return result;
}

}  // namespace

const ParameterTable<Options>& parameters() {
    static const ParameterTable<Options> table =
        ParameterTable<Options>()
            .add(&Options::neighbours, {.name = "neighbours",
                                        .label = "Use neighbours",
                                        .help = "Slices and phases constrain each other",
                                        .advanced = true})
            .add(&Options::motion,
                 {.name = "motion",
                  .label = "Use motion",
                  .help = "Without a model, registration carries contours through time",
                  .advanced = true})
            .add(&Options::shapePrior,
                 {.name = "shape-prior",
                  .label = "Use shape prior",
                  .help = "Without a model, a shape fit stands in for a faint wall",
                  .advanced = true});
    return table;
}

Result analyze(const Request& request, const Options& options, const Backend& backend,
               RunControl& control, const Preview& preview) {
    std::vector<StageTime> times;
    return analyze(request, options, backend, control, preview, times);
}

Result analyze(const Request& request, const Options& options, const Backend& backend,
               RunControl& control, const Preview& preview, std::vector<StageTime>& times) {
    const RunTimer timer(backend, control);
    validate(request);
    Result result = labelHeart(request, {options, backend, control, preview, times});
    if (control.cancelled()) result = {.summary = {.outcome = Outcome::Cancelled}};
    timer.stamp(result.summary);
    return result;
}

}  // namespace myofield::analysis
