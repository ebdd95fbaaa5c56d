#include "core/formats/csv/csv.hpp"

#include <array>

#include "core/base/contours.hpp"
#include "core/base/outlines.hpp"
#include "core/base/text.hpp"

namespace myofield::io {
namespace {

/// Looks at the cell's start, and after whatever else a spreadsheet may take for a separator: one
/// that expects semicolons splits a line of ours there, quotes or not.
std::string withoutFormulas(const std::string& cell) {
    if (const auto number = parseNumber(cell); number && std::isfinite(*number)) return cell;
    constexpr std::array<std::string_view, 8> signs{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    std::string safe;
    for (std::string_view rest = cell; !rest.empty();) {
        const std::string_view part =
            rest.substr(0, std::min(rest.find_first_of(";\t\r\n"), rest.size()) + 1);
        const std::string_view start =
            part.substr(std::min(part.find_first_not_of(" \""), part.size()));
        if (std::any_of(signs.begin(), signs.end(),
                        [&](auto sign) { return start.starts_with(sign); })) {
            safe += '\'';
        }
        safe += part;
        rest.remove_prefix(part.size());
    }
    return safe;
}

std::string csvCell(const std::string& text) {
    std::string cell = withoutFormulas(text);
    if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

/// Adds the outlines of the labels from `lowest` to `highest`.
void addStructure(const std::string& name, const LabelVolume& labels, int lowest, int highest,
                  std::vector<FrameContours>& frames) {
    Mask mask(labels.columns(), labels.rows());
    for (int phase = 0; phase < labels.phases(); ++phase) {
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const MaskView frame = labels.frame(slice, phase);
            std::transform(frame.begin(), frame.end(), mask.begin(),
                           [&](int label) { return label >= lowest && label <= highest; });
            std::vector<Contour> contours = smoothOutlines(mask);
            if (!contours.empty()) frames.push_back({name, slice, phase, std::move(contours)});
        }
    }
}

}  // namespace

std::string csvLine(const std::vector<std::string>& cells) {
    std::string line;
    for (const std::string& cell : cells) {
        if (&cell != cells.data()) line += ',';
        line += csvCell(cell);
    }
    return line + "\r\n";
}

std::vector<FrameContours> heartContours(const LabelVolume& labels) {
    std::vector<FrameContours> frames;
    addStructure("lv_endocardium", labels, LvCavity, LvCavity, frames);
    addStructure("lv_epicardium", labels, LvMyocardium, LvCavity, frames);
    addStructure("rv_endocardium", labels, RvCavity, RvCavity, frames);
    return frames;
}

std::vector<FrameContours> maskContours(const LabelVolume& mask) {
    std::vector<FrameContours> frames;
    addStructure("mask", mask, 1, UINT8_MAX, frames);
    return frames;
}

std::string contoursCsv(std::span<const FrameContours> frames, const Geometry& geometry) {
    std::string text = csvLine({"structure", "phase", "slice", "contour", "hole", "x_px", "y_px",
                                "left_mm", "posterior_mm", "superior_mm"});
    for (const FrameContours& frame : frames) {
        for (std::size_t i = 0; i < frame.contours.size(); ++i) {
            const Contour& contour = frame.contours[i];
            const std::string start =
                concat(csvCell(frame.structure), ",", frame.phase, ",", frame.slice, ",", i,
                       signedArea(contour) < 0 ? ",1" : ",0");
            for (const ImagePoint& point : contour) {
                const PatientPoint at = geometry.toPatient(point, frame.slice);
                text += start;
                for (const double value : {point.x, point.y, at.x, at.y, at.z}) {
                    text += concat(",", fixed(value, 3));
                }
                text += "\r\n";
            }
        }
    }
    return text;
}

}  // namespace myofield::io
