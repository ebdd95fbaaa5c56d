#include "core/heart/analysis/usability.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/heart.hpp"
#include "core/heart/analysis/review.hpp"

namespace myofield::analysis {
namespace {

/// The LV cavity in one frame.
struct Section {
    double areaMm2 = 0;
    double slabMm = 0;
    double elongation = 1;  ///< its length over its width
};

Section sectionOf(const Stack& stack, const LabelVolume& labels, FrameIndex at) {
    const Spacing spacing = stack.geometry.spacing;
    const MaskView frame = labels.frame(at.slice, at.phase);
    std::array<double, 6> sums{};
    auto& [count, x1, y1, xx, yy, xy] = sums;
    const Region region = regionOfLabel(frame, LvCavity);
    for (int row = region.y; row < region.y + region.rows; ++row) {
        for (int column = region.x; column < region.x + region.columns; ++column) {
            if (frame(column, row) != LvCavity) continue;
            const double x = column * spacing.x;
            const double y = row * spacing.y;
            sums = {count + 1, x1 + x, y1 + y, xx + x * x, yy + y * y, xy + x * y};
        }
    }
    Section section{count * spacing.x * spacing.y, stack.geometry.slabMm(at.slice)};
    if (count == 0) return section;
    const double across = xx - x1 * x1 / count;
    const double down = yy - y1 * y1 / count;
    const double split = std::hypot(across - down, 2 * (xy - x1 * y1 / count));
    section.elongation = std::sqrt((across + down + split) / std::max(across + down - split, 1e-9));
    return section;
}

/// The LV in one phase, in the slices that count.
struct Profile {
    std::vector<Section> sections;  ///< from the base to the apex
    double widestMm2 = 0;
    double lengthMm = 0;
    int slices = 0;  ///< that hold cavity

    Profile(const Stack& stack, const LabelVolume& labels, const study::Measures& measures,
            int phase, int threads)
        : sections(labels.slices()) {
        parallelFor(labels.slices(), threads, [&](int slice) {
            if (measures.lv.counts(slice))
                sections[slice] = sectionOf(stack, labels, {slice, phase});
        });
        for (const Section& section : sections) {
            if (section.areaMm2 == 0) continue;
            widestMm2 = std::max(widestMm2, section.areaMm2);
            lengthMm += section.slabMm;
            ++slices;
        }
        if (!measures.segments.baseFirst) std::ranges::reverse(sections);
    }

    double slenderness() const { return lengthMm / (2 * std::sqrt(widestMm2 / std::numbers::pi)); }
    double basalShare() const { return sections.front().areaMm2 / widestMm2; }
    double apicalShare() const { return sections.back().areaMm2 / widestMm2; }

    /// Of the most apical slice that holds cavity.
    double tipShare() const {
        const auto holds = [](const Section& one) { return one.areaMm2 > 0; };
        const auto tip = std::find_if(sections.rbegin(), sections.rend(), holds);
        return tip == sections.rend() ? 0 : tip->areaMm2 / widestMm2;
    }

    bool hasGap() const {
        const auto wide = [&](const Section& one) { return one.areaMm2 > 0.3 * widestMm2; };
        const auto first = std::ranges::find_if(sections, wide);
        const auto last = std::find_if(sections.rbegin(), sections.rend(), wide).base();
        return first < last &&
               std::any_of(first, last, [](const Section& one) { return one.areaMm2 == 0; });
    }

    double typicalElongation() const {
        std::vector<double> values;
        for (const Section& section : sections) {
            if (section.areaMm2 > 0.5 * widestMm2) values.push_back(section.elongation);
        }
        return median(values);
    }
};

// Many good stacks begin with a slice that is all ventricle, so that alone proves nothing. But a
// whole LV is longer than it is wide, even when dilated, and it stops widening before its base.
bool lacksBase(const Profile& ed, const Profile& es) {
    if (ed.basalShare() < 0.9 || es.basalShare() < 0.7) return false;
    const bool stillWidening = ed.sections[0].areaMm2 > 1.17 * ed.sections[1].areaMm2;
    return ed.slenderness() < (stillWidening && ed.basalShare() == 1 ? 1.3 : 1.0);
}

std::string coverageFault(const Profile& ed, const Profile& es) {
    if (ed.typicalElongation() > 1.6)
        return "the LV is far from round, so this seems not to be a short-axis view";
    if (ed.slices < 3) {
        return concat("the LV lies in only ", ed.slices, ed.slices == 1 ? " slice" : " slices",
                      ", which is too few for its volume");
    }
    if (ed.hasGap() || es.hasGap()) return "a slice in the middle of the LV has no contour";
    const bool base = lacksBase(ed, es);
    // The last slice stands for half a step beyond itself, where a thick step may end at the apex.
    const bool apex = ed.apicalShare() > (ed.slenderness() < 1.3 ? 0.55 : 0.75);
    if (base && apex) return "the slices reach neither the base nor the apex of the LV";
    if (apex) return "the slices do not reach the apex of the LV";
    // With its apex cut off, a ventricle's narrower end may be its base, and be taken for the apex.
    // In systole a true apex tapers, whereas a base ends bluntly at the valve.
    const bool blunt = ed.basalShare() > 0.8 && es.tipShare() > 0.6 && es.apicalShare() == 0;
    if (base && !blunt) return "the slices do not reach the base of the LV";
    if (base || (ed.basalShare() > 0.5 && ed.slenderness() < (blunt ? 1.35 : 0.95)))
        return "the slices do not reach the base or the apex of the LV";
    return {};
}

/// A beat ends much as it began. Prospective gating leaves out only the atrial kick.
std::string beatFault(const study::Ventricle& lv) {
    const std::vector<double>& curve = lv.volumeMl;
    const int phases = static_cast<int>(curve.size());
    if (phases < 3 || std::ranges::count(curve, 0.0) > 0) return {};
    const auto [least, most] = std::ranges::minmax(curve);
    double largestStep = 0;
    for (int phase = 1; phase < phases; ++phase)
        largestStep = std::max(largestStep, std::abs(curve[phase] - curve[phase - 1]));
    const double jump = std::abs(curve.back() - curve.front());
    if (jump > 0.8 * (most - least) && jump > 1.3 * largestStep)
        return "the LV does not return to its first volume, so the phases cover only part of a "
               "beat";
    if (phases < leastCinePhases && least > 0.8 * most) {
        return concat("the LV hardly changes in these ", phases,
                      " phases, so they may cover only part of a beat");
    }
    return {};
}

std::string sizeFault(const Stack& stack, const study::Ventricle& lv) {
    // A newborn's LV holds about 5 ml. Smaller ones are animals', which need finer pixels.
    const bool clinical = stack.geometry.spacing.x >= 0.5;
    if (lv.edvMl < 900 && (lv.edvMl > 3 || !clinical)) return {};
    return concat("no human LV holds ", fixed(lv.edvMl, 1), " ml, so the spacing may be wrong");
}

}  // namespace

bool cavityStandsOut(const Stack& stack, const LabelVolume& labels, int phase, int threads) {
    std::vector<double> separations(labels.slices(), NAN);
    parallelFor(labels.slices(), threads, [&](int slice) {
        const Region region = boundingRegion(labels.frame(slice, phase));
        const Mask frame = crop(labels.frame(slice, phase), region);
        const Image<float> pixels = crop(stack.pixels.frame(slice, phase), region);
        std::vector<float> blood;
        std::vector<float> muscle;
        for (std::size_t i = 0; i < frame.size(); ++i) {
            if (frame[i] == LvCavity) blood.push_back(pixels[i]);
            if (frame[i] == LvMyocardium) muscle.push_back(pixels[i]);
        }
        if (blood.empty() || muscle.empty()) return;
        const double spread = std::hypot(standardDeviation(blood), standardDeviation(muscle));
        // Labels that are measured without their images lie on a blank stack.
        if (spread == 0 && mean(blood) == mean(muscle)) return;
        separations[slice] = std::abs(mean(blood) - mean(muscle)) / std::max(spread, 1e-30);
    });
    std::erase_if(separations, [](double one) { return std::isnan(one); });
    return separations.empty() || median(separations) > 0.5;
}

std::vector<std::string> whyUnusable(const Stack& stack, const LabelVolume& labels,
                                     const study::Measures& measures, int threads) {
    if (stack.view == CardiacView::LongAxis)
        return {"this is a long-axis view, but the measures assume a short-axis stack"};
    const Profile ed(stack, labels, measures, measures.edPhase, threads);
    if (ed.slices == 0) return {};  // there is no figure to distrust
    const Profile es(stack, labels, measures, measures.esPhase, threads);
    std::vector<std::string> causes{coverageFault(ed, es), beatFault(measures.lv),
                                    sizeFault(stack, measures.lv)};
    if (!cavityStandsOut(stack, labels, measures.edPhase, threads))
        causes.emplace_back("the labelled cavity looks no different from its wall");
    std::erase(causes, "");
    return causes;
}

}  // namespace myofield::analysis
