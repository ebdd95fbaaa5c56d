#pragma once

#include "core/heart/longaxis/tracks.hpp"

// The figures that follow from the outlines alone. A view with a doubt gives none.
namespace myofield::longaxis {

inline constexpr std::array<std::uint8_t, 3> atriumColour{200, 150, 255};

/// A value, or why there is none.
struct Figure {
    std::optional<double> value;
    std::string cause;
};

struct ViewFunction {
    Chambers chambers = Chambers::Four;
    std::string cause;  ///< why it gives no figures; empty if it does
    /// By the view's phases: the change in length of the middle of the wall, from end to end.
    std::vector<double> strainPercent;
    Figure peakStrain;
    /// How far each mitral hinge moves along the LV's axis. The 3-chamber view has only the second.
    std::array<Figure, 2> excursionMm;
};

struct Function {
    std::shared_ptr<const Tracks> tracks;  ///< what it is of
    std::vector<ViewFunction> views;
    std::vector<double> strainPercent;  ///< the mean of the views, by the short axis's phases
    Figure gls;                         ///< the peak of that, in percent; it needs two views
    Figure mapse;                       ///< in mm; the mean of the 2- and 4-chamber views' hinges
    Figure tapse;                       ///< in mm
    /// By the method of discs in the 2- and 4-chamber views, in ml and percent.
    Figure biplaneEdv;
    Figure biplaneEsv;
    Figure biplaneEf;
    Figure atrialVolume;  ///< the left atrium's largest, by the biplane area-length method, in ml

    /// Why the mitral plane does not limit the LV's volume; empty if it does.
    std::string uncutCause;
    /// At (slice, phase), if it does: the counted cavity over the labelled one. Where the plane
    /// adds to a slice without a label, it is over the cavity of the nearest slice that has one.
    Image<float> basalShares;
    std::vector<std::string> warnings;
};

struct FigureInfo {
    Figure Function::*figure;
    const char* key;   ///< in files
    const char* name;  ///< for people
    const char* unit;
    int decimals;
};

inline constexpr std::array figureTable{
    FigureInfo{&Function::gls, "gls_percent", "GLS", "%", 1},
    FigureInfo{&Function::mapse, "mapse_mm", "MAPSE", "mm", 1},
    FigureInfo{&Function::tapse, "tapse_mm", "TAPSE", "mm", 1},
    FigureInfo{&Function::atrialVolume, "la_volume_ml", "Left atrial volume", "ml", 0},
    FigureInfo{&Function::biplaneEdv, "biplane_edv_ml", "Biplane LV EDV", "ml", 0},
    FigureInfo{&Function::biplaneEsv, "biplane_esv_ml", "Biplane LV ESV", "ml", 0},
    FigureInfo{&Function::biplaneEf, "biplane_ef_percent", "Biplane LV EF", "%", 0}};

/// Why a view gives no figures, as in "there is no 2-chamber view"; empty if it does.
std::string whyUnusable(const Tracks& tracks, Chambers chambers);

/// Motion is measured from `edPhase`, of the short axis's `phases`. It leaves the members about the
/// mitral plane blank.
Function measure(std::shared_ptr<const Tracks> of, int edPhase, int phases);

/// The length of the cut that a line makes through a closed outline. The line holds the points
/// whose `heights` are `level`.
double chordMm(const Line& outline, const std::vector<double>& heights, double level,
               Spacing spacing);

}  // namespace myofield::longaxis
