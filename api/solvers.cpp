#include <numeric>

#include "api/cine_access.hpp"
#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/segment/segmentation.hpp"
#include "core/work/edits.hpp"
#include "core/work/pipeline.hpp"
#include "core/work/project/project.hpp"

namespace myofield::api {
namespace {

Backend backendFor(const Compute& compute) {
    if (compute.threads < 0) fail("the number of threads cannot be ", compute.threads);
    if (compute.backend == Compute::Backend::Cpu) return Backend::cpu(compute.threads);
    return Backend::select(
        compute.backend == Compute::Backend::Gpu ? BackendChoice::Gpu : BackendChoice::Auto,
        compute.threads);
}

ParameterSet withValues(ParameterSet set, const Parameters& values) {
    for (const auto& [name, value] : values) set.setFromText(name, value);
    return set;
}

std::optional<analysis::Click> toClick(const std::optional<Point>& point) {
    if (!point) return std::nullopt;
    return analysis::Click{{point->x, point->y}, point->slice};
}

Ventricle toVentricle(const work::Figures& figures, Structure structure) {
    const study::Ventricle& own = figures.measures.of(structure);
    Ventricle ventricle{own.volumeMl, own.edvMl, own.esvMl, own.efPercent};
    if (const auto& interval = figures.review.efInterval(structure))
        ventricle.efInterval = {interval->low, interval->high};
    return ventricle;
}

Analysis reportOn(const work::Work& work, const AnalysisOptions& options, const Backend& backend) {
    const report::Report report = report::compile(work, options.strain, backend);
    Analysis result{.labels = {report.labels.begin(), report.labels.end()},
                    .edPhase = report.measures.edPhase,
                    .esPhase = report.measures.esPhase,
                    .lv = toVentricle(report, Structure::Lv),
                    .rv = toVentricle(report, Structure::Rv),
                    .lvMassG = report.measures.massG,
                    .json = jsonText(toJson(report)),
                    .backend = backend.name(),
                    .warnings = report.warnings,
                    .usable = report.unusable.empty(),
                    .model = report.madeBy};
    if (report.strain && !report.strain->circumferential.percent.empty()) {
        result.circumferentialStrainPercent = report.strain->circumferential.peak;
        result.radialStrainPercent = report.strain->radial.peak;
    }
    return result;
}

}  // namespace

Analysis analyze(const Cine& cine, const AnalysisOptions& options) {
    const Backend backend = backendFor(options.compute);
    work::Work work{.stack = CineAccess::stackOf(cine),
                    .lv = toClick(options.lv),
                    .rv = toClick(options.rv),
                    .model = options.model};
    pipeline::label(work, false, backend);
    return reportOn(work, options, backend);
}

Analysis measureProject(const std::string& path, const AnalysisOptions& options,
                        const std::string& images, std::optional<int> stack) {
    work::Exam exam = project::openProject(path, images);
    return reportOn(chosenStack(exam, stack), options, backendFor(options.compute));
}

Analysis measure(const Cine& cine, std::span<const std::uint8_t> labels,
                 const AnalysisOptions& options) {
    const std::shared_ptr<const Stack>& stack = CineAccess::stackOf(cine);
    const LabelVolume volume = toLabelVolume(labels, stack->pixels.extent());
    const int highest = *std::max_element(volume.begin(), volume.end());
    if (highest > LvCavity) fail("labels run from 0 to 3, but one is ", highest);
    const Backend backend = backendFor(options.compute);
    work::Work work{.stack = stack, .labels = LabelVolume(volume.extent())};
    std::vector<int> phases(volume.phases());
    std::iota(phases.begin(), phases.end(), 0);
    takeImport(work, volume, phases, {}, false, backend.threads());
    return reportOn(work, options, backend);
}

Segmentation segment(const Cine& cine, const std::vector<Point>& seeds,
                     const SegmentOptions& options) {
    const SegmentationMethod& method = segmentationMethod(options.method);
    SegmentationRequest request{.stack = CineAccess::stackOf(cine), .phase = options.phase};
    for (const Point& seed : seeds) {
        request.marks.push_back({Mark::Kind::Seed, seed.slice, options.phase, {{seed.x, seed.y}}});
    }
    RunControl control;
    const SegmentationResult result =
        method.solve(request, withValues(method.parameters, options.parameters),
                     backendFor(options.compute), control, {});
    const Summary& summary = result.summary;
    if (summary.outcome == Outcome::Diverged) {
        fail("the solver diverged after ", summary.steps, " steps");
    }
    const LabelVolume mask = threshold(result.frame.field);
    return {{mask.begin(), mask.end()},
            summary.outcome == Outcome::Converged,
            summary.backend,
            summary.warnings};
}

Motion track(const Cine& cine, const TrackOptions& options) {
    const Stack& stack = *CineAccess::stackOf(cine);
    const Backend backend = backendFor(options.compute);
    const ParameterSet parameters = withValues(motion::parameters().defaults(), options.parameters);
    RunControl control;
    const motion::Tracking tracking =
        motion::track(stack.pixels, stack.geometry.spacing, {.reference = options.referencePhase},
                      motion::parameters().toOptions(parameters), backend, control);

    const Extent& extent = stack.pixels.extent();
    Motion result{std::vector<float>(extent.size()), std::vector<float>(extent.size()),
                  backend.name(), tracking.summary.warnings};
    parallelFor(extent.phases, backend.threads(), [&](int phase) {
        const motion::DenseField field = tracking.fields[phase].dense();
        const std::size_t start = extent.index(0, 0, 0, phase);
        std::copy(field.x.begin(), field.x.end(), &result.x[start]);
        std::copy(field.y.begin(), field.y.end(), &result.y[start]);
    });
    return result;
}

}  // namespace myofield::api
