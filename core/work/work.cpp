#include "core/work/work.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/work/long_axis.hpp"

namespace myofield::work {

Maker Work::makerOf(StructureFrame at) const {
    const auto found = makers.find(at);
    return found == makers.end() ? Maker::Analysis : found->second;
}

int Work::framesMadeBy(Maker maker) const {
    std::set<FrameIndex> frames;
    for (const auto& [at, own] : makers) {
        if (own == maker) frames.insert(at.frame);
    }
    return static_cast<int>(frames.size());
}

ParameterSet Work::parametersOf(const std::string& method, ParameterSet defaults) const {
    const Json* kept = memberOf(parameters, method);
    if (kept == nullptr || !kept->is_object()) return defaults;
    for (const auto& [name, value] : kept->items()) {
        try {
            defaults.setFromJson(Json::object({{name, value}}));
        } catch (const Error&) {
            continue;
        }
    }
    return defaults;
}

analysis::Options Work::analysisOptions() const {
    const auto& table = analysis::parameters();
    return table.toOptions(parametersOf("analysis", table.defaults()));
}

motion::Options Work::motionOptions() const {
    const auto& table = motion::parameters();
    return table.toOptions(parametersOf("motion", table.defaults()));
}

bool attachImages(Exam& exam, const Study& study, const std::string& input) {
    std::vector<Work> stored = std::exchange(exam.stacks, {});
    const std::size_t before = stored.size();
    for (const auto& stack : study.stacks) {
        const auto own = std::ranges::find_if(
            stored, [&](const Work& work) { return project::sameImages(work.images, *stack); });
        exam.stacks.push_back(own == stored.end() ? Work() : std::move(*own));
        exam.stacks.back().stack = stack;
        attachCrossingCines(exam.stacks.back(), study);
        if (own != stored.end()) stored.erase(own);
    }
    const bool found = stored.size() < before;
    for (Work& work : stored) exam.stacks.emplace_back(std::move(work)).stack = nullptr;
    exam.input = input;
    return found;
}

Work& chosenStack(Exam& exam, std::optional<int> index) {
    const auto present =
        std::ranges::count_if(exam.stacks, [](const Work& work) { return work.stack != nullptr; });
    if (index && (*index < 0 || *index >= present)) {
        fail("there is no stack ", *index, "; they run from 0 to ", present - 1);
    }
    if (index) return exam.stacks[*index];
    for (const auto layer : {&Work::labels, &Work::mask}) {
        std::vector<Work*> filled;
        for (Work& work : std::span(exam.stacks).first(present)) {
            if (countInside(work.*layer) > 0) filled.push_back(&work);
        }
        if (filled.empty()) continue;
        for (const Work* other : filled) {
            if (other->stack->exam == filled[0]->stack->exam) continue;
            fail("the project holds work on several visits or patients: choose stack ",
                 filled[0] - exam.stacks.data(), " or ", other - exam.stacks.data());
        }
        const auto measurable = std::ranges::find_if(
            filled, [](const Work* work) { return work->stack->view != CardiacView::LongAxis; });
        return measurable == filled.end() ? *filled[0] : **measurable;
    }
    return exam.stacks.at(0);
}

void validatePatient(const Work& work) {
    constexpr double oldestYears = 125;
    if (!work.sex.empty() && work.sex != "F" && work.sex != "M" && work.sex != "O")
        throw UsageError(concat("the sex must be female, male or other, not '", work.sex, "'"));
    if (work.ageYears && !(*work.ageYears >= 0 && *work.ageYears <= oldestYears)) {
        throw UsageError(
            concat("the age must be from 0 to ", oldestYears, " years, not ", *work.ageYears));
    }
}

bool holdsAnything(const Work& work) {
    return work !=
           Work{.stack = work.stack, .images = work.images, .crossingCines = work.crossingCines};
}

bool holdsPersonsWork(const Work& work) {
    return work.savedByPerson || !work.makers.empty() || !work.accepted.empty() ||
           !work.strokes.empty() || !work.marks.empty() || !work.mask.empty() ||
           (work.longAxis && work.longAxis->touchedByPerson()) ||
           work.parameters.contains("motion");  // which only the window sets
}

bool holdsPersonsWork(const Exam& exam) {
    return std::ranges::any_of(exam.stacks,
                               [](const Work& work) { return holdsPersonsWork(work); });
}

analysis::Request requestOf(const Work& work, bool withLabels) {
    analysis::Request request{.stack = work.stack,
                              .lv = work.lv,
                              .rv = work.rv,
                              .strokes = work.strokes,
                              .corrected = {work.accepted.begin(), work.accepted.end()}};
    for (const auto& [at, maker] : work.makers) {
        if (!work.accepted.contains(at)) request.corrected.push_back(at);
    }
    if (withLabels || !request.corrected.empty()) {
        request.labels =
            work.labels.empty() ? LabelVolume(work.stack->pixels.extent()) : work.labels;
    }
    return request;
}

analysis::Result analyse(const Work& work, const Backend& backend, RunControl& control,
                         const analysis::Preview& preview) {
    validate(work.settings, work.stack->pixels.extent());
    analysis::Request request = requestOf(work, false);
    request.model = project::revealedPath(work.model);
    if (request.model.empty()) fail("the project's model file is no longer there: choose a model");
    return analysis::analyze(request, work.analysisOptions(), backend, control, preview);
}

Figures measure(const Work& work, int threads) {
    Figures figures = measureWithLongAxis(work, threads);
    std::set<StructureFrame> reviewed = work.accepted;
    for (const auto& [at, maker] : work.makers) {
        if (maker != Maker::Import) reviewed.insert(at);
    }
    figures.review = analysis::review(work.doubts, figures.measures, reviewed);
    // A fault in the file comes first, since it is what makes the labels look wrong too.
    figures.unusable = work.stack->unusable;
    if (!work.labels.empty()) {
        std::ranges::move(
            analysis::whyUnusable(*work.stack, work.labels, figures.measures, threads),
            std::back_inserter(figures.unusable));
    }
    return figures;
}

LabelVolume countedLabels(const Work& work, const study::Measures& measures, int threads) {
    if (work.labels.empty()) return {};
    const LabelVolume cut = work.longAxis ? labelsToMitralPlane(work) : LabelVolume();
    const LabelVolume& all = cut.empty() ? work.labels : cut;
    auto labels = LabelVolume::unset(all.extent());
    forEachFrame(all.slices(), all.phases(), threads, [&](int slice, int phase) {
        labels.setFrame(slice, phase, all.frame(slice, phase));
        for (const StructureInfo& info : structureTable) {
            if (measures.of(info.structure).counts(slice)) continue;
            if (countInside(labels.frame(slice, phase).values()) == 0) return;
            for (std::uint8_t& value : labels.frame(slice, phase)) {
                if (belongsTo(value, info.structure)) value = Background;
            }
        }
    });
    return labels;
}

LabelVolume measuredLabels(const Work& work, const study::Measures& measures, int threads) {
    LabelVolume labels = countedLabels(work, measures, threads);
    if (work.settings.papillary == study::Papillary::Cavity) return labels;
    return study::withPapillaryMuscles(*work.stack, std::move(labels));
}

std::string describeMakers(const Work& work) {
    const bool imported = work.framesMadeBy(Maker::Import) > 0;
    if (work.madeBy.empty()) return imported ? "imported" : "drawn by the reader";
    return imported ? work.madeBy + " and imported" : work.madeBy;
}

}  // namespace myofield::work
