#include "app/cli/report_flags.hpp"

#include "app/cli/input.hpp"
#include "core/base/error.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"
#include "core/work/long_axis.hpp"
#include "core/work/pipeline.hpp"

namespace myofield::cli {

Flag papillaryFlag() {
    return {"papillary", "cavity|myocardium", "What papillary muscles count as; cavity by default"};
}

Flag noStrainFlag() {
    return {"no-strain", "", "Leave out motion tracking and strain"};
}

Flag noStrainSlicesFlag() {
    return {"no-strain-slices", "A,B,...|none", "Slices to leave out of strain alone"};
}

std::optional<std::set<int>> noStrainSlices(const Arguments& arguments) {
    const std::optional<std::string> list = arguments.text("no-strain-slices");
    if (!list) return std::nullopt;
    std::set<int> slices;
    if (list == "none") return slices;
    for (const std::string& word : split(*list, ',')) {
        const std::optional<double> slice = parseNumber(word);
        if (!slice || *slice != std::floor(*slice) || std::abs(*slice) > 1e6)
            throw UsageError(concat("--no-strain-slices needs slice numbers, not '", *list, "'"));
        slices.insert(static_cast<int>(*slice));
    }
    return slices;
}

Flag modelFlag() {
    return {"model", "auto|none|FILE",
            "What finds the heart; auto, the default, is the shipped model"};
}

std::optional<std::string> modelChoice(const Arguments& arguments) {
    std::optional<std::string> choice = arguments.text("model");
    if (choice && choice != "auto" && choice != "none") io::readableSize(*choice);
    return choice;
}

std::vector<ParameterGroup> analysisParameterGroups() {
    return {{"Analysis", analysis::parameters().defaults()}};
}

std::optional<study::Papillary> papillaryChoice(const Arguments& arguments) {
    const std::optional<std::string> choice = arguments.text("papillary");
    if (!choice) return std::nullopt;
    if (choice == "cavity") return study::Papillary::Cavity;
    if (choice == "myocardium") return study::Papillary::Myocardium;
    throw UsageError(concat("--papillary is cavity or myocardium, not '", *choice, "'"));
}

std::vector<Flag> withReportFlags(std::vector<Flag> flags) {
    flags.insert(
        flags.end(),
        {{"ed", "PHASE", "End-diastole; by default the phase of the largest LV"},
         {"es", "PHASE", "End-systole; by default the phase of the smallest LV"},
         {"base", "SLICE", "The most basal slice that counts"},
         {"rv-base", "SLICE", "The same for the RV, if it differs"},
         {"apex", "SLICE", "The most apical slice that counts"},
         papillaryFlag(),
         {"height", "CM", "For indexed values; by default from the DICOM header"},
         {"weight", "KG", "For indexed values; by default from the DICOM header"},
         {"heart-rate", "BPM", "For cardiac output; by default from the DICOM header"},
         {"sex", "female|male|other", "For reference ranges; by default from the DICOM header"},
         {"age", "YEARS", "Under 18 there are no reference ranges; by default from the header"},
         noStrainFlag(),
         noStrainSlicesFlag()});
    return flags;
}

void applySettingFlags(const Arguments& arguments, work::Work& work) {
    study::Settings& settings = work.settings;
    const auto takeIndex = [&](const char* flag, std::optional<int>& index) {
        if (arguments.has(flag)) index = arguments.integer(flag);
    };
    takeIndex("ed", settings.edPhase);
    takeIndex("es", settings.esPhase);
    takeIndex("base", settings.baseSlice);
    takeIndex("rv-base", settings.rvBaseSlice);
    takeIndex("apex", settings.apexSlice);
    const auto takeNumber = [&](const char* flag, std::optional<double>& number) {
        if (const auto text = arguments.text(flag); text && !(number = parseNumber(*text))) {
            throw UsageError(concat("--", flag, " needs a number, not '", *text, "'"));
        }
    };
    takeNumber("height", settings.heightCm);
    takeNumber("weight", settings.weightKg);
    takeNumber("heart-rate", settings.heartRateBpm);
    takeNumber("age", work.ageYears);
    if (const auto sex = arguments.text("sex")) {
        work.sex = *sex;
        for (const char* letter : {"F", "M", "O"}) {
            if (lowerCase(*sex) == report::sexName(letter) || lowerCase(*sex) == lowerCase(letter))
                work.sex = letter;
        }
    }
    validatePatient(work);
    settings.papillary = papillaryChoice(arguments).value_or(settings.papillary);
    settings.noStrainSlices = noStrainSlices(arguments).value_or(settings.noStrainSlices);
}

work::Exam loadExam(const Arguments& arguments, const std::string& folder) {
    const int index = stackIndex(arguments);
    const std::string& input = arguments.operands().at(0);
    const Study study = load::loadStudy(input, {}, arguments.threads());
    if (!arguments.has("stack")) load::requireOneExam(study, input);
    load::pickStack(study, index, input);
    return pipeline::startingExam(folder, study, input);
}

std::string analysisText(const report::Report& report, const std::string& folder) {
    std::string text = concat(report::ventricleText(report, Structure::Lv), '\n',
                              report::ventricleText(report, Structure::Rv), '\n');
    if (report.strain) {
        text += concat("Strain: circumferential ", fixed(report.strain->circumferential.peak, 1),
                       "%, radial ", fixed(report.strain->radial.peak, 1), "%\n");
    }
    if (report.longAxis) {
        const std::string figures = work::longAxisText(*report.longAxis);
        text +=
            concat("Long axis: ", figures.empty() ? report.longAxis->mapse.cause : figures, '\n');
    }
    if (!report.unusable.empty())
        text = concat("The figures are ", report::unusableText(report), '\n');
    return concat(text, "Contours: ", report.madeBy,
                  "\nFrames flagged: ", report.review.flags.size(),
                  "\nWrote the labels, report and project to ", folder);
}

}  // namespace myofield::cli
