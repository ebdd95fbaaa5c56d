#include "tests/accuracy/scores.hpp"

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "tests/support/test_support.hpp"

namespace myofield::test {
namespace {

/// The mean distance from our outline to the expert's; infinite if we have none.
double perpendicularDistanceMm(const Mask& mask, const Contour& expert, Spacing spacing) {
    std::vector<double> distances;
    for (const Contour& outline : smoothOutlines(mask)) {
        for (const ImagePoint point : outline) {
            double least = HUGE_VAL;
            for (std::size_t i = 0; i < expert.size(); ++i) {
                least = std::min(
                    least,
                    distanceToSegment(point, expert[i], expert[(i + 1) % expert.size()], spacing));
            }
            distances.push_back(least);
        }
    }
    return distances.empty() ? HUGE_VAL : mean(distances);
}

}  // namespace

std::string percent(double share) {
    return fixed(100 * share, 1) + "%";
}

SunnybrookScores::SunnybrookScores(const std::string& what,
                                   const std::function<LabelVolume(const Patient&)>& labelsOf) {
    for (const Patient& patient : sunnybrookPatients()) {
        const LabelVolume labels = labelsOf(patient);
        for (const DrawnContour& drawn : patient.contours) {
            Mask ours(labels.frame(drawn.frame.slice, drawn.frame.phase));
            for (std::uint8_t& label : ours)
                label = label >= (drawn.outer ? LvMyocardium : LvCavity);
            Mask theirs(ours.columns(), ours.rows());
            fillPolygon(drawn.points, 1, theirs);
            (drawn.outer ? outer : inner).push_back(dice(ours, theirs));
            const double distance =
                perpendicularDistanceMm(ours, drawn.points, patient.stack->geometry.spacing);
            if (distance < 5) goodDistances.push_back(distance);
        }
    }
    printRow(concat("Sunnybrook, ", inner.size(), " inner and ", outer.size(), " outer contours, ",
                    what),
             concat("Dice ", fixed(mean(inner), 3), " inner, ", fixed(mean(outer), 3), " outer; ",
                    percent(goodShare()), " good, with an APD of ", fixed(mean(goodDistances), 2),
                    " mm"));
}

double SunnybrookScores::goodShare() const {
    return static_cast<double>(goodDistances.size()) /
           static_cast<double>(inner.size() + outer.size());
}

void verifySmooth(const std::string& what, const study::Ventricle& ventricle, double largestStep) {
    double step = 0;
    double bend = 0;
    const std::vector<double>& curve = ventricle.volumeMl;
    for (std::size_t i = 0; i < curve.size(); ++i) {
        const double next = curve[(i + 1) % curve.size()];
        step = std::max(step, std::abs(next - curve[i]) / ventricle.edvMl);
        bend = std::max(bend, std::abs((curve[i] + curve[(i + 2) % curve.size()]) / 2 - next) /
                                  ventricle.edvMl);
    }
    printRow(
        what,
        concat("EDV ", fixed(ventricle.edvMl, 0), " ml, EF ", fixed(ventricle.efPercent.value(), 1),
               "%; the largest step between phases is ", percent(step),
               " of the EDV, and no phase is over ", percent(bend), " from its neighbours' mean"));
    VERIFY_BETWEEN(step, 0, largestStep);
    VERIFY_BETWEEN(bend, 0, 0.07);
}

std::array<double, 2> phantomErrors(const study::Phantom& phantom, const LabelVolume& labels) {
    const study::Measures ours = study::measure(*phantom.stack, labels);
    const study::Measures truth = study::measure(*phantom.stack, phantom.labels);
    printRow("Phantom, LV mass", "error " + percent(ours.massG / truth.massG - 1));
    std::array<double, 2> worst{};
    for (const StructureInfo& info : structureTable) {
        const study::Ventricle& found = ours.of(info.structure);
        const study::Ventricle& known = truth.of(info.structure);
        const double ef = found.efPercent.value() - known.efPercent.value();
        const double edv = found.edvMl / known.edvMl - 1;
        const double esv = found.esvMl.value() / known.esvMl.value() - 1;
        printRow(concat("Phantom, ", info.name),
                 concat("errors: EF ", fixed(ef, 1), " points, EDV ", percent(edv), ", ESV ",
                        percent(esv)));
        worst = {std::max(worst[0], std::abs(ef)),
                 std::max({worst[1], std::abs(edv), std::abs(esv)})};
    }
    return worst;
}

}  // namespace myofield::test
