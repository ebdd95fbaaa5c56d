#include "core/io/csv.hpp"

#include "core/base/contours.hpp"
#include "core/base/outlines.hpp"
#include "core/base/text.hpp"

namespace myofield::io {
namespace {

std::string csvCell(std::string cell) {
    const std::size_t first = cell.find_first_not_of(' ');
    const auto number = parseNumber(cell);
    if (first != std::string::npos && !(number && std::isfinite(*number)) &&
        std::string_view("=+-@\t\r\n").find(cell[first]) != std::string_view::npos) {
        cell.insert(cell.begin(), '\'');
    }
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
