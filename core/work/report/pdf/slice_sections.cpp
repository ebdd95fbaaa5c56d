#include "core/work/report/pdf/slice_sections.hpp"

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/work/report/pdf/frame_figure.hpp"

namespace myofield::report {
namespace {

using study::Measures;

/// A square in millimetres round all that is labelled at ED and ES.
Region heartRegion(const Report& report) {
    const LabelVolume& labels = report.labels;
    Mask any(labels.columns(), labels.rows());
    for (const int phase : {report.measures.edPhase, report.measures.esPhase}) {
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const MaskView frame = labels.frame(slice, phase);
            std::transform(frame.begin(), frame.end(), any.begin(), any.begin(), std::bit_or());
        }
    }
    Region heart = boundingRegion(any);
    if (heart.empty()) heart = {0, 0, any.columns(), any.rows()};
    const Spacing spacing = report.stack->geometry.spacing;
    const double sideMm = 1.25 * std::max(heart.columns * spacing.x, heart.rows * spacing.y);
    const auto pixels = [&](double mm) {
        return static_cast<int>(std::min(std::ceil(sideMm / mm), 4096.0));
    };
    const int columns = pixels(spacing.x);
    const int rows = pixels(spacing.y);
    return {heart.x + (heart.columns - columns) / 2, heart.y + (heart.rows - rows) / 2, columns,
            rows};
}

/// Blood is light grey, on which outlines show; fat may be white.
io::GreyRange heartRange(const Report& report, Region region) {
    std::vector<float> around;
    std::vector<float> heart;
    for (int slice = 0; slice < report.labels.slices(); ++slice) {
        const int phase = report.measures.edPhase;
        const Image<float> pixels = crop(report.stack->pixels.frame(slice, phase), region);
        const Mask labels = crop(report.labels.frame(slice, phase), region);
        around.insert(around.end(), pixels.begin(), pixels.end());
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            if (labels[i] != Background) heart.push_back(pixels[i]);
        }
    }
    io::GreyRange range = io::automaticRange(around);
    const double blood = io::automaticRange(heart).white;
    if (!heart.empty() && blood > range.black) range.white = blood + 0.2 * (blood - range.black);
    return range;
}

/// From the base to the apex, with the slice beyond each, where a missed one would show.
std::vector<int> slicesToShow(const Report& report) {
    const Measures& measures = report.measures;
    const int rvBase = measures.rv.edvMl > 0 ? measures.rvBaseSlice : measures.baseSlice;
    const auto [low, high] = std::minmax({measures.baseSlice, measures.apexSlice, rvBase});
    std::vector<int> slices;
    for (int slice = std::max(low - 1, 0); slice <= std::min(high + 1, report.labels.slices() - 1);
         ++slice) {
        slices.push_back(slice);
    }
    if (!measures.segments.baseFirst) std::reverse(slices.begin(), slices.end());
    return slices;
}

/// The middle slice of each ring.
std::vector<int> keySlices(const Report& report) {
    std::vector<int> slices;
    for (int ring = 0; ring < 3; ++ring) {
        std::vector<int> within = slicesToShow(report);
        std::erase_if(
            within, [&](int slice) { return report.measures.segments.slices[slice].ring != ring; });
        if (!within.empty()) slices.push_back(within[within.size() / 2]);
    }
    return slices;
}

}  // namespace

SliceSections::SliceSections(const Report& report, Crew& crew)
    : report_(report),
      crew_(crew),
      region_(heartRegion(report)),
      range_(heartRange(report, region_)) {}

void SliceSections::addKeyImages(Pages& pages) const {
    add(pages, "Key images", keySlices(report_), 3);
}

void SliceSections::addEverySlice(Pages& pages) const {
    const std::vector<int> slices = slicesToShow(report_);
    add(pages, "Every slice", slices, slices.size() % 6 == 0 ? 6 : 5);
}

void SliceSections::add(Pages& pages, const std::string& title, const std::vector<int>& slices,
                        int columns) const {
    if (slices.empty()) return;
    constexpr double gap = 3;
    const Measures& measures = report_.measures;
    const int rows = measures.edPhase == measures.esPhase ? 1 : 2;
    const auto bands = (std::ssize(slices) + columns - 1) / columns;
    // Slightly smaller pictures are better than half an empty page.
    const double fullSide = Box{.width = Pages::width}.column(0, columns, gap).width;
    const double fittingSide =
        (pages.room() - Pages::headingHeight) / static_cast<double>(bands * rows) - 2 * gap - 1;
    const double side = fittingSide > 0.8 * fullSide ? std::min(fittingSide, fullSide) : fullSide;
    const double inset = columns * (fullSide - side) / 2;
    pages.heading(title, static_cast<double>(bands * rows) * (side + gap),
                  "Base to apex. Red: LV cavity. Green: myocardium. Yellow: RV.");
    std::vector<FrameFigure> figures(slices.size() * rows);
    crew_.forEach(static_cast<int>(figures.size()), [&](int i) {
        const int slice = slices[i / rows];
        const int phase = i % rows == 0 ? measures.edPhase : measures.esPhase;
        io::Overlay overlay = io::Overlay::of(*report_.stack, slice, phase);
        overlay.range = range_;
        overlay.region = region_;
        overlay.labels = report_.labels.frame(slice, phase);
        figures[i] = FrameFigure(pages, overlay, side);
    });
    Box band;
    for (int i = 0; i < std::ssize(slices); ++i) {
        if (i % columns == 0) band = pages.take(rows * (side + gap) + gap);
        for (int row = 0; row < rows; ++row) {
            figures[i * rows + row].draw(pages,
                                         {band.x + inset + i % columns * (side + gap),
                                          band.y + row * (side + gap), side, side},
                                         concat(row == 0 ? "ED" : "ES", ", slice ", slices[i] + 1));
        }
    }
}

}  // namespace myofield::report
