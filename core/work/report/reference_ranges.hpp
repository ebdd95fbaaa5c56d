#pragma once

#include <optional>
#include <string>

#include "core/work/work.hpp"

// What healthy adults measure, from Kawel-Boehm et al., J Cardiovasc Magn Reson 2025;27:101853.
namespace myofield::report {

/// As the reader set them, or else as the images give them.
struct Patient {
    std::string sex;                 ///< "F", "M" or "O"; empty if unknown
    std::optional<double> ageYears;  ///< whole years, or tenths below two
};

Patient patientOf(const work::Work& work);
/// "female", "male" or "other"; empty if unknown.
std::string sexName(const std::string& sex);

enum class Quantity { Edv, Esv, Sv, Ef, Output, Mass };

/// A figure of one ventricle, and the range that it is set against.
struct RangedFigure {
    std::optional<double> value;
    double low = 0;
    double high = 0;
    int decimals = 0;  ///< of the published limits

    /// Negative below the range, positive above it, and otherwise 0. The value is rounded as the
    /// limits are, so that a printed figure never contradicts its mark.
    int side() const;
    /// As in "51–77".
    std::string rangeText() const;
};

/// Absent if no published range fits this patient, convention and figure.
std::optional<RangedFigure> rangedFigure(const study::Measures& measures, const Patient& patient,
                                         Structure structure, Quantity quantity, bool indexed);

/// Where this patient's ranges come from, or why there are none.
std::string rangesNote(const study::Measures& measures, const Patient& patient);

/// The `reference_ranges` of report.json; null if there are none.
Json rangesJson(const study::Measures& measures, const Patient& patient);

}  // namespace myofield::report
