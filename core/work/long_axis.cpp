#include "core/work/long_axis.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/heart/longaxis/mitral_plane.hpp"
#include "core/heart/longaxis/naming.hpp"
#include "core/heart/longaxis/tracking.hpp"
#include "core/work/edits.hpp"

namespace myofield::work {
namespace {

using longaxis::Tracks;
using longaxis::View;

longaxis::BasalCut basalCutOf(const Work& work, int threads) {
    if (!work.longAxis->cutsBase) return {.cause = "the reader turned that off"};
    if (work.settings.baseSlice) return {.cause = "the reader set the base slice"};
    if (work.framesMadeBy(Maker::Import) > 0) return {.cause = "imported labels count as they are"};
    return cutAtMitralPlane(
        *work.longAxis, work.stack->geometry, work.labels,
        [&](int slice, int phase) {
            return work.makerOf({Structure::Lv, {slice, phase}}) == Maker::Person;
        },
        threads);
}

/// `labels`, but as in `cut` wherever that has no wall.
LabelVolume withoutAtrium(LabelVolume labels, const LabelVolume& cut) {
    for (int phase = 0; phase < labels.phases(); ++phase) {
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const MaskView left = cut.frame(slice, phase);
            if (countLabel(left.values(), LvMyocardium) == 0) labels.setFrame(slice, phase, left);
        }
    }
    return labels;
}

/// The two methods usually agree within a tenth of the volume and 5 points, so twice that is a
/// sign.
void crossCheck(const study::Ventricle& lv, longaxis::Function& function) {
    const auto& edv = function.biplaneEdv.value;
    const auto& ef = function.biplaneEf.value;
    if (!edv || !ef || !lv.efPercent) return;
    if (std::abs(*edv - lv.edvMl) <= 0.2 * lv.edvMl && std::abs(*ef - *lv.efPercent) <= 10) return;
    function.warnings.push_back(concat("the long-axis views give an EDV of ", fixed(*edv, 0),
                                       " ml and an EF of ", fixed(*ef, 0), "%, but the short axis ",
                                       fixed(lv.edvMl, 0), " ml and ", fixed(*lv.efPercent, 0),
                                       "%: check the contours of both"));
}

}  // namespace

void attachCrossingCines(Work& work, const Study& study) {
    work.crossingCines.clear();
    for (const auto& other : study.stacks) {
        if (work.stack->view != CardiacView::LongAxis && longaxis::cutsAcross(*other, *work.stack))
            work.crossingCines.push_back(other);
    }
    if (!work.longAxis) return;
    changeLongAxis(work, [&](Tracks& tracks) {
        for (View& view : tracks.views) view.stack = nullptr;
        for (const auto& cine : work.crossingCines) {
            const project::ImageReference images = project::referTo(*cine);
            for (View& view : tracks.views) {
                const bool fits =
                    view.slice < images.extent.slices &&
                    (view.phases.empty() || std::ssize(view.phases) == images.extent.phases);
                if (fits && view.pixelDigest == images.pixelDigest) view.stack = cine;
            }
        }
    });
}

std::shared_ptr<const Tracks> trackLongAxis(const Work& work, const Backend& backend,
                                            RunControl& control) {
    if (work.crossingCines.empty() || work.labels.empty()) return nullptr;
    const int edPhase =
        study::measure(*work.stack, work.labels, work.settings, backend.threads()).edPhase;
    auto tracks = std::make_shared<Tracks>(longaxis::track(work.crossingCines, work.stack->geometry,
                                                           work.labels, edPhase, backend, control));
    for (View& view : tracks->views) view.pixelDigest = project::referTo(*view.stack).pixelDigest;
    return tracks;
}

std::shared_ptr<const Tracks> trackLongAxis(Work work, const analysis::Result& result,
                                            const Backend& backend, RunControl& control) {
    if (work.crossingCines.empty() || result.labels.empty()) return nullptr;
    takeAnalysis(work, result);
    return trackLongAxis(work, backend, control);
}

void takeLongAxis(Work& work, const std::shared_ptr<const Tracks>& found) {
    if (!found) return;
    auto merged = std::make_shared<Tracks>();
    merged->cutsBase = !work.longAxis || work.longAxis->cutsBase;
    for (const longaxis::Chambers chambers : longaxis::allChambers) {
        const View* kept = work.longAxis ? work.longAxis->find(chambers) : nullptr;
        const View* view =
            kept != nullptr && kept->touchedByPerson() ? kept : found->find(chambers);
        if (view != nullptr) merged->views.push_back(*view);
    }
    work.longAxis = std::move(merged);
}

void changeLongAxis(Work& work, const std::function<void(Tracks&)>& change) {
    if (!work.longAxis) fail("the long-axis views have not been tracked");
    auto changed = std::make_shared<Tracks>(*work.longAxis);
    change(*changed);
    work.longAxis = std::move(changed);
}

void changeView(Work& work, longaxis::Chambers chambers, const std::function<void(View&)>& change) {
    changeLongAxis(work, [&](Tracks& tracks) {
        const auto view = std::ranges::find(tracks.views, chambers, &View::chambers);
        if (view == tracks.views.end()) fail("there is no ", nameOf(chambers), " view");
        change(*view);
    });
}

Figures measureWithLongAxis(const Work& work, int threads) {
    const Stack& stack = *work.stack;
    if (!work.longAxis || work.labels.empty())
        return {study::measure(stack, work.labels, work.settings, threads)};

    longaxis::BasalCut cut = basalCutOf(work, threads);
    Figures figures{study::measure(stack, cut.labels.empty() ? work.labels : cut.labels,
                                   work.settings, threads)};
    study::Measures& measures = figures.measures;
    if (!cut.labels.empty()) {
        // A cavity that counts only in part no longer touches its wall, so walls are as labelled.
        study::Settings settings = work.settings;
        settings.edPhase = measures.edPhase;
        settings.esPhase = measures.esPhase;
        study::Measures labelled =
            study::measure(stack, withoutAtrium(work.labels, cut.labels), settings, threads);
        measures.segments = std::move(labelled.segments);
        measures.edThicknessMm = std::move(labelled.edThicknessMm);
        measures.esThicknessMm = std::move(labelled.esThicknessMm);
    }
    auto function = std::make_shared<longaxis::Function>(
        longaxis::measure(work.longAxis, measures.edPhase, stack.pixels.phases()));
    function->uncutCause = std::move(cut.cause);
    function->basalShares = std::move(cut.shares);
    crossCheck(measures.lv, *function);
    figures.longAxis = std::move(function);
    return figures;
}

LabelVolume labelsToMitralPlane(const Work& work) {
    if (!work.longAxis || work.labels.empty()) return work.labels;
    LabelVolume cut = basalCutOf(work, 1).labels;
    if (cut.empty()) return work.labels;
    return cut;
}

std::string basalShareText(const Work& work, const Figures& figures, FrameIndex frame) {
    if (!figures.longAxis || figures.longAxis->basalShares.empty()) return {};
    const float share = figures.longAxis->basalShares(frame.slice, frame.phase);
    const bool labelled =
        std::ranges::count(work.labels.frame(frame.slice, frame.phase), LvCavity) > 0;
    if (share == 1 || (share < 0.005F && !labelled)) return {};
    if (labelled && share > 1) return "The mitral plane counts more than this LV contour holds";
    return labelled
               ? concat("The mitral plane counts ", fixed(100 * share, 0), "% of this LV contour")
               : concat("The mitral plane adds ", fixed(100 * share, 0), "% of a slice here");
}

std::string longAxisText(const longaxis::Function& function) {
    std::vector<std::string> parts;
    for (const longaxis::FigureInfo& info : longaxis::figureTable) {
        if (const auto& value = (function.*info.figure).value) {
            parts.push_back(concat(info.name, ' ', fixed(*value, info.decimals),
                                   *info.unit == '%' ? "" : " ", info.unit));
        }
    }
    return join(parts, ", ");
}

Json toJson(const longaxis::Function& function) {
    const auto causeOrNull = [](const std::string& cause) {
        return cause.empty() ? Json() : Json(cause);
    };
    Json json = Json::object();
    Json missing = Json::object();
    for (const longaxis::FigureInfo& info : longaxis::figureTable) {
        const longaxis::Figure& figure = function.*info.figure;
        json[info.key] = orNull(figure.value);
        if (!figure.value) missing[info.key] = figure.cause;
    }
    json["missing"] = missing;
    json["longitudinal_percent"] = function.strainPercent;
    json["mitral_plane_limits_lv"] = function.uncutCause.empty();
    json["mitral_plane_cause"] = causeOrNull(function.uncutCause);
    json["views"] = Json::object();
    for (const longaxis::ViewFunction& view : function.views) {
        json["views"][keyOf(view.chambers)] = Json::object(
            {{"cause", causeOrNull(view.cause)},
             {"peak_strain_percent", orNull(view.peakStrain.value)},
             {"mitral_excursion_mm", Json::array({orNull(view.excursionMm[0].value),
                                                  orNull(view.excursionMm[1].value)})}});
    }
    return json;
}

}  // namespace myofield::work
