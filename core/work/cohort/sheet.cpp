#include "core/work/cohort/sheet.hpp"

#include <cmath>

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/compute/parallel.hpp"
#include "core/work/cohort/caption.hpp"

namespace myofield::cohort {
namespace {

// In pixels.
constexpr int tileSide = 232;
constexpr int tileGap = 6;  // holds the frame of a flagged tile
constexpr int sheetMargin = 16;
constexpr int titleHeight = 32;
constexpr int lineHeight = 21;
constexpr int narrowestSheet = 1300;
constexpr int mostWarnings = 8;

constexpr io::Rgb backdrop{24, 26, 30};
constexpr io::Rgb brightInk{236, 239, 244};
constexpr io::Rgb dimInk{150, 158, 170};
constexpr io::Rgb cautionInk{255, 166, 41};

/// A square about the heart. It has room to show a cavity that the labels have missed.
Region heartRegion(const report::Report& report, const std::vector<int>& phases) {
    const LabelVolume& labels = report.labels;
    Mask anywhere(labels.columns(), labels.rows());
    for (const int phase : phases) {
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const MaskView frame = labels.frame(slice, phase);
            for (std::size_t i = 0; i < anywhere.size(); ++i) anywhere[i] |= frame.data[i];
        }
    }
    if (countInside(anywhere) == 0) return {0, 0, labels.columns(), labels.rows()};
    const Region tight = boundingRegion(anywhere);
    const Spacing spacing = report.stack->geometry.spacing;
    const double sideMm = std::max({tight.columns * spacing.x, tight.rows * spacing.y, 100.0}) + 30;
    const auto widen = [&](int start, int length, double step, int limit) {
        const int wide = static_cast<int>(std::clamp<double>(sideMm / step, length, limit));
        return std::pair(std::clamp(start - (wide - length) / 2, 0, limit - wide), wide);
    };
    const auto [x, columns] = widen(tight.x, tight.columns, spacing.x, labels.columns());
    const auto [y, rows] = widen(tight.y, tight.rows, spacing.y, labels.rows());
    return {x, y, columns, rows};
}

std::string figuresCaption(const report::Report& report) {
    if (!report.unusable.empty()) return report::unusableText(report);
    std::string text = concat(report::ventricleText(report, Structure::Lv), "     ",
                              report::ventricleText(report, Structure::Rv));
    if (!report.strain) return text;
    return concat(text, "     GCS ", fixed(report.strain->circumferential.peak, 1), "%, GRS ",
                  fixed(report.strain->radial.peak, 1), "%");
}

/// The lines below the tiles, the last of which is no warning.
std::vector<std::string> footnotes(const report::Report& report) {
    std::vector<std::string> lines = report.warnings;
    if (lines.size() > mostWarnings) {
        lines.resize(mostWarnings);
        lines.back() = "... and more warnings, which are in the table";
    }
    lines.push_back(concat("Contours: ", report.madeBy, ". Flags over the cycle: ",
                           report.review.flags.size(), ". ", report::researchNotice));
    return lines;
}

/// Draws the frame below a line for its caption, whose top left is `corner`.
void drawTile(const report::Report& report, analysis::FrameIndex frame, const Image<io::Rgb>& tile,
              PixelIndex corner, Image<io::Rgb>& sheet) {
    const bool flagged = std::ranges::count(report.review.flags, frame, &analysis::Flag::frame) > 0;
    const int top = corner.y + lineHeight;
    if (flagged) {
        paste(Image<io::Rgb>(tile.columns() + 4, tile.rows() + 4, cautionInk), corner.x - 2,
              top - 2, sheet.view());
    }
    paste(tile, corner.x, top, sheet.view());

    const study::Measures& measures = report.measures;
    const auto [first, last] = std::minmax(measures.baseSlice, measures.apexSlice);
    const bool counted = (frame.slice >= first && frame.slice <= last) ||
                         countInside(report.labels.frame(frame.slice, frame.phase).values()) > 0;
    drawCaption(sheet, {corner.x, corner.y + 1, tileSide, lineHeight - 3},
                concat(frame.phase == measures.edPhase ? "ED" : "ES", "  slice ", frame.slice + 1,
                       ", phase ", frame.phase + 1,
                       flagged   ? "  check"
                       : counted ? ""
                                 : "  outside"),
                flagged   ? cautionInk
                : counted ? brightInk
                          : dimInk);
}

}  // namespace

Image<io::Rgb> renderSheet(const std::string& id, const report::Report& report, int threads) {
    const study::Measures& measures = report.measures;
    std::vector<int> phases{measures.edPhase};
    if (measures.esPhase != measures.edPhase) phases.push_back(measures.esPhase);
    const int slices = report.labels.slices();
    const auto perSlice = static_cast<int>(phases.size());
    const auto frameAt = [&](int tile) {
        const int place = tile / perSlice;
        return analysis::FrameIndex{measures.segments.baseFirst ? place : slices - 1 - place,
                                    phases[tile % perSlice]};
    };

    const Region region = heartRegion(report, phases);
    std::vector<Image<io::Rgb>> tiles(phases.size() * slices);
    parallelFor(slices * perSlice, threads, [&](int tile) {
        const analysis::FrameIndex frame = frameAt(tile);
        io::Overlay overlay = io::Overlay::of(*report.stack, frame.slice, frame.phase);
        overlay.region = region;
        overlay.range = io::automaticRange(
            crop(report.stack->pixels.frame(frame.slice, measures.edPhase), region));
        overlay.labels = report.labels.frame(frame.slice, frame.phase);
        overlay.opacity = 0.08;  // the border under an outline has to show
        tiles[tile] = io::renderOverlay(overlay, tileSide);
    });

    const int widest = std::max(7, static_cast<int>(std::sqrt(3.0 * slices)));
    const int bands = (slices + widest - 1) / widest;
    const int columns = (slices + bands - 1) / bands;
    const int rowHeight = lineHeight + tiles[0].rows() + tileGap;
    const int bandHeight = perSlice * rowHeight + sheetMargin;
    const int tilesTop = 2 * sheetMargin + titleHeight + lineHeight;
    const int notesTop = tilesTop + bands * bandHeight;
    const std::vector<std::string> notes = footnotes(report);
    const int width = std::max(narrowestSheet, columns * (tileSide + tileGap) - tileGap);
    Image<io::Rgb> sheet(width + 2 * sheetMargin,
                         notesTop + static_cast<int>(notes.size()) * lineHeight + sheetMargin,
                         backdrop);

    drawCaption(sheet, {sheetMargin, sheetMargin, width, titleHeight}, id, brightInk);
    drawCaption(sheet, {sheetMargin, sheetMargin + titleHeight, width, lineHeight},
                figuresCaption(report), brightInk);
    for (int tile = 0; tile < std::ssize(tiles); ++tile) {
        const int place = tile / perSlice;
        drawTile(report, frameAt(tile), tiles[tile],
                 {sheetMargin + place % columns * (tileSide + tileGap),
                  tilesTop + place / columns * bandHeight + tile % perSlice * rowHeight},
                 sheet);
    }
    for (int line = 0; line < std::ssize(notes); ++line) {
        drawCaption(sheet, {sheetMargin, notesTop + line * lineHeight, width, lineHeight - 2},
                    notes[line], line + 1 < std::ssize(notes) ? cautionInk : dimInk);
    }
    return sheet;
}

}  // namespace myofield::cohort
