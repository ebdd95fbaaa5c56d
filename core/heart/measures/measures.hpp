#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/stack.hpp"
#include "core/base/structures.hpp"
#include "core/heart/segments/segments.hpp"

namespace myofield::study {

inline constexpr double myocardiumGramsPerMl = 1.05;

/// What the papillary muscles and trabeculae within the LV cavity's outline count as.
enum class Papillary { Cavity, Myocardium };

/// The reader's choices. What is absent comes from the labels or from the images' headers.
struct Settings {
    std::optional<int> edPhase;
    std::optional<int> esPhase;
    std::optional<int> baseSlice;  ///< slices beyond these two count for neither ventricle
    std::optional<int> apexSlice;
    Papillary papillary = Papillary::Cavity;
    std::optional<double> heightCm;
    std::optional<double> weightKg;
    std::optional<double> heartRateBpm;
    std::optional<int> rvBaseSlice;  ///< for the RV, in place of `baseSlice`
    std::set<int> noStrainSlices;    ///< these count for everything but strain
    bool operator==(const Settings&) const = default;
};

/// Throws a UsageError that names a setting which does not fit the stack, or no human.
void validate(const Settings& settings, const Extent& extent);

/// What is not labelled has no size, rather than a size of 0.
inline std::optional<double> ifLabelled(double amount) {
    return amount > 0 ? std::optional(amount) : std::nullopt;
}

/// All but the EDV need a second labelled phase; the output needs a heart rate too.
struct Ventricle {
    std::vector<double> volumeMl;  ///< by phase
    double edvMl = 0;
    std::optional<double> esvMl;
    std::optional<double> svMl;
    std::optional<double> efPercent;
    std::optional<double> outputLPerMin;
    int firstSlice = 0;  ///< of those within the limits that the reader set
    int lastSlice = 0;

    bool counts(int slice) const { return slice >= firstSlice && slice <= lastSlice; }
};

struct Measures {
    int edPhase = 0;
    int esPhase = 0;
    int baseSlice = 0;  ///< as set, else the outermost slices that hold LV
    int apexSlice = 0;
    int rvBaseSlice = 0;  ///< as set, else the most basal slice that holds RV
    Papillary papillary = Papillary::Cavity;
    Ventricle lv;
    Ventricle rv;      ///< at the LV's ED and ES
    double massG = 0;  ///< of the LV, at ED
    std::optional<double> heightCm;
    std::optional<double> weightKg;
    std::optional<double> bsaM2;
    std::optional<double> heartRateBpm;
    SegmentLayout segments;  ///< at ED
    /// 16 means, for segments 1 to 16; NaN for one without a wall.
    std::vector<double> edThicknessMm;
    std::vector<double> esThicknessMm;
    std::vector<std::string> warnings;

    const Ventricle& of(Structure structure) const { return structure == Structure::Lv ? lv : rv; }
    /// Per square metre of body surface, if that is known.
    std::optional<double> indexed(std::optional<double> value) const;
};

/// `labels` lie on the stack's grid, or are empty, and count papillary muscles as cavity.
/// It takes milliseconds.
Measures measure(const Stack& stack, const LabelVolume& labels, const Settings& settings = {},
                 int threads = 1);

/// The contents of report.json. What cannot be known is null.
Json toJson(const Measures& measures);

/// Those labels with the dark tissue in the LV cavity relabelled as myocardium.
LabelVolume withPapillaryMuscles(const Stack& stack, LabelVolume labels);

}  // namespace myofield::study
