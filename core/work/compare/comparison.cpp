#include "core/work/compare/comparison.hpp"

#include <numeric>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/text.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/longaxis/function.hpp"

namespace myofield::compare {
namespace {

/// The outer ones only.
std::vector<Contour> contoursOfLabel(MaskView labels, Label label) {
    if (std::ranges::count(labels, label) == 0) return {};
    Mask inside(labels.columns, labels.rows);
    std::ranges::transform(labels, inside.begin(), [label](std::uint8_t value) {
        return value == label || (label == LvMyocardium && value == LvCavity);
    });
    std::vector<Contour> contours = smoothOutlines(inside);
    std::erase_if(contours, [](const Contour& contour) { return signedArea(contour) < 0; });
    return contours;
}

/// Adds the distance from each point of `from` to the nearest place on `to`.
void addDistances(const std::vector<Contour>& from, const std::vector<Contour>& to, Spacing spacing,
                  std::vector<double>& distances) {
    for (const Contour& contour : from) {
        for (const ImagePoint point : contour) {
            double nearest = INFINITY;
            for (const Contour& other : to) {
                ImagePoint last = other.back();
                for (const ImagePoint next : other) {
                    nearest = std::min(nearest, distanceToSegment(point, last, next, spacing));
                    last = next;
                }
            }
            distances.push_back(nearest);
        }
    }
}

Agreement agreementOf(const LabelVolume& a, const LabelVolume& b, Label label, Spacing spacing,
                      int threads) {
    const std::vector<std::optional<double>> blank(a.phases());
    Agreement agreement{label, blank, blank, blank};
    const std::size_t size = a.extent().onePhase().size();
    parallelFor(a.phases(), threads, [&](int phase) {
        const std::span first(a.frame(0, phase).data, size);
        const std::span second(b.frame(0, phase).data, size);
        if (std::ranges::count(first, label) == 0 || std::ranges::count(second, label) == 0) return;
        agreement.dice[phase] = dice(first, second, label);
        std::vector<double> distances;
        for (int slice = 0; slice < a.slices(); ++slice) {
            const std::vector<Contour> ofA = contoursOfLabel(a.frame(slice, phase), label);
            const std::vector<Contour> ofB = contoursOfLabel(b.frame(slice, phase), label);
            if (ofA.empty() || ofB.empty()) continue;
            addDistances(ofA, ofB, spacing, distances);
            addDistances(ofB, ofA, spacing, distances);
        }
        if (distances.empty()) return;
        agreement.meanMm[phase] = std::accumulate(distances.begin(), distances.end(), 0.0) /
                                  static_cast<double>(distances.size());
        agreement.largestMm[phase] = std::ranges::max(distances);
    });
    return agreement;
}

/// Labels of a single phase are measured as ED. Where the other reader of the same images has ES
/// in that phase, they are set against that instead.
bool holdsOnlyEs(const study::Measures& own, const study::Measures& other) {
    return own.edPhase == own.esPhase && other.edPhase != other.esPhase &&
           own.edPhase == other.esPhase;
}

/// The figures go in `a`.
std::vector<Change> figuresOfSide(const study::Measures& measures, bool onlyEs) {
    const auto present = [](std::optional<double> ml) { return study::ifLabelled(ml.value_or(0)); };
    std::vector<Change> rows;
    for (const StructureInfo& info : structureTable) {
        const study::Ventricle& ventricle = measures.of(info.structure);
        const auto edv = present(onlyEs ? 0 : ventricle.edvMl);
        const auto esv = present(onlyEs ? ventricle.edvMl : ventricle.esvMl);
        const auto add = [&](const char* key, const char* title, std::optional<double> value) {
            rows.push_back({info.key, key, concat(info.name, ' ', title), value});
        };
        add("edv_ml", "EDV (ml)", edv);
        add("esv_ml", "ESV (ml)", esv);
        add("sv_ml", "SV (ml)", edv && esv ? ventricle.svMl : std::nullopt);
        add("ef_percent", "EF (%)", edv && esv ? ventricle.efPercent : std::nullopt);
        if (info.structure == Structure::Lv) {
            add("mass_g", "mass (g)", present(onlyEs ? 0 : measures.massG));
        }
    }
    return rows;
}

/// There are no rows unless a side has long-axis views.
void addLongAxisChanges(const std::array<work::Figures, 2>& figures, Comparison& comparison) {
    if (!figures[0].longAxis && !figures[1].longAxis) return;
    for (const longaxis::FigureInfo& info : longaxis::figureTable) {
        const auto valueOf = [&](const work::Figures& side) {
            return side.longAxis ? (*side.longAxis.*info.figure).value : std::nullopt;
        };
        comparison.changes.push_back({"long_axis", info.key,
                                      concat(info.name, " (", info.unit, ")"), valueOf(figures[0]),
                                      valueOf(figures[1])});
    }
    const auto endsAtValve = [](const work::Figures& side) {
        return side.longAxis && side.longAxis->uncutCause.empty();
    };
    if (endsAtValve(figures[0]) == endsAtValve(figures[1])) return;
    comparison.warnings.push_back(concat("only in ", endsAtValve(figures[0]) ? 'A' : 'B',
                                         " does the LV end at the tracked mitral plane"));
}

}  // namespace

Comparison comparePair(const Pair& pair, int threads) {
    Comparison comparison;
    std::vector<std::string>& warnings = comparison.warnings;
    const std::array both{measure(pair[0], threads), measure(pair[1], threads)};
    const std::array measures{both[0].measures, both[1].measures};
    for (int side = 0; side < 2; ++side) {
        const work::Figures& figures = both[side];
        comparison.sides[side] = {measuredLabels(pair[side], figures.measures),
                                  figures.measures.edPhase, figures.measures.esPhase,
                                  figures.unusable.empty()};
        const char name = side == 0 ? 'A' : 'B';
        for (const std::string& cause : figures.unusable) {
            warnings.push_back(concat(name, " is not usable: ", cause));
        }
        for (const std::string& warning : pair[side].warnings) {
            warnings.push_back(concat(name, ": ", warning));
        }
    }
    if (measures[0].papillary != measures[1].papillary) {
        warnings.emplace_back("A and B count the papillary muscles differently");
    }
    const std::string& idOfA = pair[0].stack->subject.patientId;
    const std::string& idOfB = pair[1].stack->subject.patientId;
    if (!idOfA.empty() && !idOfB.empty() && idOfA != idOfB) {
        warnings.emplace_back("A and B have different patient IDs");
    }

    const bool sameImages = pair[0].stack == pair[1].stack;
    const auto figuresOf = [&](int side) {
        const study::Measures& own = measures[side];
        const bool onlyEs = sameImages && holdsOnlyEs(own, measures[1 - side]);
        if (sameImages && !onlyEs && own.edPhase == own.esPhase && own.lv.edvMl > 0 &&
            own.edPhase != measures[1 - side].edPhase) {
            warnings.push_back(concat(side == 0 ? 'A' : 'B',
                                      " labels only one phase, which is taken for its ED, though "
                                      "the other side has ED in another phase"));
        }
        return figuresOfSide(own, onlyEs);
    };
    comparison.changes = figuresOf(0);
    const std::vector<Change> ofB = figuresOf(1);
    for (std::size_t i = 0; i < ofB.size(); ++i) comparison.changes[i].b = ofB[i].a;
    addLongAxisChanges(both, comparison);
    if (!sameImages) return comparison;
    for (const Label label : {LvCavity, LvMyocardium, RvCavity}) {
        comparison.agreements.push_back(agreementOf(comparison.sides[0].labels,
                                                    comparison.sides[1].labels, label,
                                                    pair[0].stack->geometry.spacing, threads));
    }
    return comparison;
}

}  // namespace myofield::compare
