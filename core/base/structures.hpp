#pragma once

#include <array>

#include "core/base/volume.hpp"

namespace myofield {

/// What is corrected, carried and flagged as one. The LV is its cavity together with its wall.
enum class Structure : std::uint8_t { Lv, Rv };

struct StructureInfo {
    Structure structure;
    const char* key;   ///< in files and flags
    const char* name;  ///< for people
    Label cavity;
};

inline constexpr std::array structureTable{StructureInfo{Structure::Lv, "lv", "LV", LvCavity},
                                           StructureInfo{Structure::Rv, "rv", "RV", RvCavity}};

struct LabelInfo {
    Label label;
    Structure structure;
    const char* key;                     ///< in files and flags
    const char* name;                    ///< for people
    std::array<std::uint8_t, 3> colour;  ///< red, green and blue
    const char* code;                    ///< in SNOMED CT, for DICOM
    const char* codeMeaning;
};

// clang-format off
/// By number. Where two labels claim a pixel, the higher one has it.
inline constexpr std::array labelTable{
    LabelInfo{RvCavity,     Structure::Rv, "rv",         "RV cavity",     {255, 216, 77}, "53085002", "Right ventricle"},
    LabelInfo{LvMyocardium, Structure::Lv, "myocardium", "LV myocardium", {74, 222, 143}, "49848007", "Left ventricle myocardium"},
    LabelInfo{LvCavity,     Structure::Lv, "lv",         "LV cavity",     {255, 93, 108}, "87878005", "Left ventricle"}};
// clang-format on

constexpr const StructureInfo& infoOf(Structure structure) {
    return structureTable.at(static_cast<std::size_t>(structure));
}

/// Of any label but the background.
constexpr const LabelInfo& infoOf(Label label) {
    return labelTable.at(label - 1);
}

constexpr bool belongsTo(std::uint8_t value, Structure structure) {
    return value != Background && value <= labelTable.size() &&
           labelTable[value - 1].structure == structure;
}

/// `labels`, with `structure` as it is in `from`. Where it would then overlap the other structure,
/// `prevailing` has the pixel. A wall that gives way goes on enclosing its cavity.
Mask withStructure(MaskView labels, Structure structure, MaskView from,
                   Structure prevailing = Structure::Lv);

}  // namespace myofield
