#include "core/base/text.hpp"
#include "core/heart/measures/dynamics.hpp"
#include "core/work/report/pdf/figures.hpp"
#include "core/work/report/pdf/long_axis_section.hpp"
#include "core/work/report/pdf/notes.hpp"
#include "core/work/report/pdf/slice_sections.hpp"
#include "core/work/report/preview.hpp"

namespace myofield::report {
namespace {

using study::Measures;

constexpr const char* reportTitle = "Cardiac MR function report";
constexpr Rgb thicknessHue{0x0b, 0x6b, 0x58};
constexpr Rgb strainHue{0x16, 0x4f, 0x96};

void addTitle(Pages& pages, const Report& report) {
    const Box top = pages.take(34);
    pages.label({top.x, top.y + 10}, reportTitle, {19, ink::text, true});
    pages.label({top.right(), top.y + 5}, "Myofield " MYOFIELD_VERSION,
                {9, ink::accent, true, Align::Right});
    pages.label({top.right(), top.y + 16}, "Research use only",
                {7.5, ink::caution, false, Align::Right});
    pages.line({top.x, top.y + 27}, {top.right(), top.y + 27}, ink::accent, 1.2);
    const std::vector<Note> notes = subjectNotes(report);
    for (std::size_t first = 0; first < notes.size(); first += 4) {
        // A long name or ID gets more lines rather than being cut.
        const double width = top.column(0, 4, 8).width;
        double height = 0;
        for (int i = 0; i < 4; ++i)
            height = std::max(height, pages.heightOf(notes[first + i].text, width));
        height = std::min(height, 34.0);
        const Box row = pages.take(height + 15);
        for (int i = 0; i < 4; ++i) {
            const Box cell = row.column(i, 4, 8);
            pages.text(cell, notes[first + i].topic, {6.5, ink::muted});
            pages.text({cell.x, cell.y + 9, cell.width, height}, notes[first + i].text);
        }
    }
}

/// In place of every figure.
void addUnusable(Pages& pages, const Report& report) {
    constexpr TextStyle style{10, ink::caution};
    const std::string cause =
        concat("No figures are given, since they are ", unusableText(report), '.');
    const double height = pages.heightOf(cause, Pages::width - 18, style);
    const Box box = pages.take(height + 48);
    pages.panel({box.x, box.y + 4, box.width, box.height - 4}, ink::cautionTint);
    pages.label({box.x + 9, box.y + 21}, "Not usable", {18, ink::caution, true});
    pages.text({box.x + 9, box.y + 37, box.width - 18, height}, cause, style);
}

void addHeadlines(Pages& pages, const Report& report) {
    const Measures& measures = report.measures;
    const auto with = [](std::optional<double> value, const char* unit) {
        return numberLabel(value) + (value ? unit : "");
    };
    const auto efTitle = [&](Structure structure) {
        const auto& interval = report.review.efInterval(structure);
        const char* name = infoOf(structure).name;
        if (!interval) return concat(name, " ejection fraction");
        return concat(name, " EF (90%: ", numberLabel(interval->low), " to ",
                      numberLabel(interval->high), ")");
    };
    std::vector<Note> tiles{{efTitle(Structure::Lv), with(measures.lv.efPercent, "%")},
                            {"LV volume at ED", with(measures.lv.edvMl, " ml")},
                            {"LV mass", with(study::ifLabelled(measures.massG), " g")},
                            {efTitle(Structure::Rv), with(measures.rv.efPercent, "%")}};
    if (report.strain) {
        tiles.push_back({"Circumferential strain", with(report.strain->circumferential.peak, "%")});
    }
    const Box band = pages.take(52);
    const auto count = static_cast<int>(tiles.size());
    for (int i = 0; i < count; ++i) {
        const Box tile = Box{band.x, band.y + 4, band.width, 48}.column(i, count, 6);
        pages.panel(tile, i == 0 ? ink::accent : ink::tint);
        pages.label({tile.x + 9, tile.y + 13}, tiles[i].topic,
                    {7, i == 0 ? ink::paper : ink::muted});
        pages.label({tile.x + 9, tile.y + 31}, tiles[i].text,
                    {18, i == 0 ? ink::paper : ink::text, true});
    }
    if (const std::string caution = cautionSummary(report); !caution.empty()) {
        const Box box = pages.take(25);
        pages.panel({box.x, box.y + 6, box.width, 19}, ink::cautionTint);
        pages.label({box.x + 9, box.y + 15.5}, caution, {7.5, ink::caution});
    }
}

constexpr double measureRowHeight = 16;
/// What a row grows by when its figures have their reference ranges beneath them.
constexpr double rangeLineHeight = 5.5;

bool showsRanges(const Report& report) {
    return rangedFigure(report.measures, report.patient, Structure::Lv, Quantity::Ef, false)
        .has_value();
}

void drawMeasureTable(const Pages& pages, Box box, const Report& report) {
    const Measures& measures = report.measures;
    using Value = std::optional<double>;
    const auto cell = [&](int column, double y, const std::string& text, TextStyle style) {
        style.align = Align::Right;
        pages.label({box.right() - 36 * (3 - column), y}, text, style);
    };
    double y = box.y + 6;
    cell(0, y, "LV", {8, ink::lv, true});
    cell(2, y, "RV", {8, ink::rv, true});
    for (const int column : {1, 3}) cell(column, y, "per m²", {7, ink::muted});
    const auto figure = [&](int column, Value value, int decimals,
                            std::optional<Quantity> quantity) {
        const bool indexed = column % 2 == 1;
        TextStyle style{8.5, indexed ? ink::muted : ink::text, !indexed};
        std::string text = numberLabel(value, decimals);
        const Structure structure = column < 2 ? Structure::Lv : Structure::Rv;
        const auto ranged = quantity && value ? rangedFigure(measures, report.patient, structure,
                                                             *quantity, indexed)
                                              : std::nullopt;
        if (ranged) cell(column, y + 8, ranged->rangeText(), {5.5, ink::muted});
        if (ranged && ranged->side() != 0) {
            text.insert(0, ranged->side() < 0 ? "↓" : "↑");
            style = {8.5, ink::caution, true};
        }
        cell(column, y, text, style);
    };
    const auto row = [&](const char* name, Value lv, Value rv, int decimals,
                         std::optional<Quantity> quantity = std::nullopt) {
        pages.line({box.x, y + 8}, {box.right(), y + 8});
        y += measureRowHeight;
        pages.label({box.x, y}, name, {8});
        for (const int column : {0, 2}) {
            const Value value = column == 0 ? lv : rv;
            figure(column, value, decimals, quantity);
            if (quantity != Quantity::Ef)
                figure(column + 1, measures.indexed(value), decimals, quantity);
        }
        if (quantity && showsRanges(report)) y += rangeLineHeight;
    };
    row("End-diastolic volume (ml)", study::ifLabelled(measures.lv.edvMl),
        study::ifLabelled(measures.rv.edvMl), 0, Quantity::Edv);
    row("End-systolic volume (ml)", measures.lv.esvMl, measures.rv.esvMl, 0, Quantity::Esv);
    row("Stroke volume (ml)", measures.lv.svMl, measures.rv.svMl, 0, Quantity::Sv);
    row("Ejection fraction (%)", measures.lv.efPercent, measures.rv.efPercent, 0, Quantity::Ef);
    row("Cardiac output (l/min)", measures.lv.outputLPerMin, measures.rv.outputLPerMin, 1,
        Quantity::Output);
    row("Mass (g)", study::ifLabelled(measures.massG), std::nullopt, 0, Quantity::Mass);
    const study::PeakRates left = peakRates(*report.stack, measures, Structure::Lv);
    const study::PeakRates right = peakRates(*report.stack, measures, Structure::Rv);
    row("Peak ejection (ml/s)", left.ejection, right.ejection, 0);
    row("Peak filling (ml/s)", left.filling, right.filling, 0);
}

PhaseChart chartOf(const Report& report, std::string title, std::vector<ChartSeries> series) {
    return {std::move(title), std::move(series), report.stack->phaseTimesMs,
            report.measures.edPhase, report.measures.esPhase};
}

void addVolumes(Pages& pages, const Report& report) {
    const bool ranged = showsRanges(report);
    const double height = 140 + (ranged ? 6 * rangeLineHeight : 0);
    const auto labelled = [](std::vector<double> curve) {
        std::replace(curve.begin(), curve.end(), 0.0, double{NAN});
        return curve;
    };
    pages.heading(
        "Volumes and function", height,
        ranged ? "Reference ranges stand beneath the figures. An arrow marks a figure outside."
               : "");
    const Box band = pages.take(height);
    drawMeasureTable(pages, band.column(0, 2, 24), report);
    drawChart(pages, band.column(1, 2, 24),
              chartOf(report, "Volume (ml)",
                      {{"LV", labelled(report.measures.lv.volumeMl), ink::lv},
                       {"RV", labelled(report.measures.rv.volumeMl), ink::rv}}));
}

constexpr double bullseyeHeight = 162;

/// A row of them, each as wide as one of four.
void addBullseyes(Pages& pages, const std::vector<BullseyeFigure>& figures) {
    const Box band = pages.take(bullseyeHeight);
    const double width = band.column(0, 4, 10).width;
    for (int i = 0; i < std::ssize(figures); ++i) {
        const Box cell = band.column(i, 3, 10);
        drawBullseye(pages, {cell.x + (cell.width - width) / 2, cell.y, width, cell.height},
                     figures[i]);
    }
}

void addWall(Pages& pages, const Measures& measures) {
    std::vector<BullseyeFigure> figures{
        {"Thickness at ED (mm)", measures.edThicknessMm, 0, 20, thicknessHue, 1}};
    if (measures.edPhase != measures.esPhase) {
        figures.push_back({"Thickness at ES (mm)", measures.esThicknessMm, 0, 20, thicknessHue, 1});
        figures.push_back({"Thickening (%)", thickeningPercent(measures), 0, 100, thicknessHue});
    }
    pages.heading("Wall thickness", bullseyeHeight, "Anterior at the top, septum on the left");
    addBullseyes(pages, figures);
}

std::optional<double> peakOf(const strain::Curve& curve) {
    return curve.percent.empty() ? std::nullopt : std::optional(curve.peak);
}

void drawStrainTable(const Pages& pages, Box box, const strain::Strain& strain) {
    const std::array curves{&strain.circumferential, &strain.radial, &strain.rvFreeWall};
    const auto cell = [&](int column, double y, const std::string& text, TextStyle style) {
        style.align = Align::Right;
        pages.label({box.right() - 46 * (2 - column), y}, text, style);
    };
    double y = box.y + 6;
    cell(0, y, "LV circ.", {7.5, ink::lv, true});
    cell(1, y, "LV radial", {7.5, ink::lv, true});
    cell(2, y, "RV wall", {7.5, ink::rv, true});
    const auto startRow = [&](const char* name) {
        pages.line({box.x, y + 8}, {box.right(), y + 8});
        y += 16;
        pages.label({box.x, y}, name, {8});
    };
    constexpr TextStyle figure{8.5, ink::text, true};
    const auto row = [&](const char* name, auto valueOf, int decimals) {
        startRow(name);
        for (int column = 0; column < std::ssize(curves); ++column)
            cell(column, y, numberLabel(std::invoke(valueOf, *curves[column]), decimals), figure);
    };
    row("Peak strain (%)", peakOf, 1);
    row("Time to peak (ms)", &strain::Curve::timeToPeakMs, 0);
    row("Systolic rate (1/s)", &strain::Curve::systolicRatePerS, 2);
    row("Early diastolic rate (1/s)", &strain::Curve::diastolicRatePerS, 2);
    const std::optional<strain::Torsion>& torsion = strain.torsion;
    startRow("Twist (°)");
    cell(0, y, numberLabel(torsion ? torsion->peakDegrees : NAN, 1), figure);
    startRow("Torsion (°/cm)");
    cell(0, y, numberLabel(torsion ? torsion->degreesPerCm : NAN, 1), figure);
    startRow("Wall tracked (%)");
    cell(0, y, numberLabel(strain.trackedPercent), figure);
}

void addStrain(Pages& pages, const Report& report, const strain::Strain& strain) {
    constexpr double chartHeight = 140;
    std::vector<BullseyeFigure> figures{{"Circumferential strain (%)", {}, 0, -30, strainHue},
                                        {"Radial strain (%)", {}, 0, 60, strainHue},
                                        {"Time to circ. peak (ms)", {}, 200, 600, strainHue}};
    for (const strain::SegmentStrain& segment : strain.segments) {
        figures[0].values.push_back(peakOf(segment.circumferential).value_or(NAN));
        figures[1].values.push_back(peakOf(segment.radial).value_or(NAN));
        figures[2].values.push_back(segment.circumferential.timeToPeakMs.value_or(NAN));
    }
    if (!strain.circumferential.timeToPeakMs) figures.pop_back();
    pages.heading("Strain", bullseyeHeight, "A dash marks a segment that was not tracked");
    addBullseyes(pages, figures);

    const Box band = pages.take(chartHeight);
    drawStrainTable(pages, band.column(0, 2, 24), strain);
    std::vector<ChartSeries> series{{"Circ", strain.circumferential.percent, strainHue},
                                    {"Rad", strain.radial.percent, thicknessHue}};
    if (peakOf(strain.rvFreeWall)) series.push_back({"RV", strain.rvFreeWall.percent, ink::rv});
    drawChart(pages, band.column(1, 2, 24), chartOf(report, "Global strain (%)", series));
}

void addNotes(Pages& pages, const std::string& title, const std::vector<Note>& notes,
              Rgb topicColour) {
    constexpr double indent = 86;
    constexpr TextStyle body{8};
    pages.heading(title, 30);
    for (const Note& note : notes) {
        const Box row = pages.take(pages.heightOf(note.text, Pages::width - indent, body) + 3.5);
        pages.text({row.x, row.y, indent, 0}, note.topic, {8, topicColour, true});
        pages.text({row.x + indent, row.y, row.width - indent, row.height}, note.text, body);
    }
}

/// Every page carries the ID, in case they come apart.
std::string footerOf(const Report& report) {
    const std::string& id = report.stack->subject.patientId;
    return concat(researchNotice, id.empty() ? "" : "  ·  ID ", id);
}

void addSections(Pages& pages, const Report& report, Crew& crew) {
    const SliceSections slices(report, crew);
    addTitle(pages, report);
    if (report.unusable.empty()) {
        addHeadlines(pages, report);
        addVolumes(pages, report);
        slices.addKeyImages(pages);
        addWall(pages, report.measures);
        if (report.strain) addStrain(pages, report, *report.strain);
        if (const double height = longAxisHeight(report); height > 0) {
            pages.heading("Long-axis function", height,
                          "Violet: left atrium. Yellow: tricuspid hinges.");
            addLongAxis(pages, report);
        }
    } else {
        addUnusable(pages, report);
    }
    if (!report.reader.empty() || !report.comments.empty()) {
        std::vector<Note> notes;
        for (const std::string& line : split(report.comments, '\n')) {
            if (!line.empty()) notes.push_back({notes.empty() ? "Comments" : "", line});
        }
        if (!report.reader.empty()) notes.push_back({"Read by", report.reader});
        addNotes(pages, "The reader", notes, ink::muted);
    }
    std::vector<Note> cautions = cautionNotes(report);
    if (cautions.empty())
        cautions.push_back({"None", "No frame is flagged. Look over the contours all the same."});
    addNotes(pages, "Flags and warnings", cautions,
             cautionSummary(report).empty() ? ink::muted : ink::caution);
    addNotes(pages, "Conventions", conventionNotes(report), ink::muted);
    slices.addEverySlice(pages);
}

}  // namespace

std::string encodePdf(const Report& report, Crew& crew) {
    Pages pages(reportTitle, footerOf(report));
    addSections(pages, report, crew);
    return pages.finish();
}

std::string encodePdf(const Report& report) {
    Crew alone;
    return encodePdf(report, alone);
}

void loadFonts() {
    Pages pages(reportTitle, researchNotice);
    for (const bool bold : {false, true})
        pages.label({}, concat(researchNotice, " 0123456789 −%()"), {.bold = bold});
    pages.finish();
}

std::vector<Image<Rgb>> previewPages(const Report& report, int width) {
    Pages pages(reportTitle, footerOf(report), width);
    Crew alone;
    addSections(pages, report, alone);
    return pages.finishPictures();
}

}  // namespace myofield::report
