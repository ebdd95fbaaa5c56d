#include "core/formats/dicom/takes.hpp"

#include <unordered_set>

#include "core/formats/dicom/scans.hpp"
#include "core/formats/dicom/stack_builder.hpp"
#include "core/formats/heartbeats.hpp"
#include "core/formats/usability.hpp"

namespace myofield::dicom {
namespace {

/// Each copy of a whole stack costs its memory again. Older takes are shown on their own.
constexpr std::size_t mostWholeAlternatives = 3;

bool acquiredLater(const Cycle* a, const Cycle* b) {
    return a->first().acquisitionOrder() > b->first().acquisitionOrder();
}

/// The takes that run through the heartbeat, the last one first. There is at least one.
std::vector<const Cycle*> wholeTakes(const std::vector<Cycle>& takes) {
    const Cycle& longest = *std::ranges::max_element(takes, {}, &Cycle::size);
    const double latestStart = longest.marks.front() + 1.5 * longest.usualStep();
    std::vector<const Cycle*> whole;
    for (const Cycle& take : takes) {
        const int declared = take.first().declaredPhases;
        const bool starts = take.kind != longest.kind || take.marks.front() <= latestStart;
        if ((declared > 1 && take.size() >= declared) ||
            (starts && take.size() >= 0.8 * longest.size())) {
            whole.push_back(&take);
        }
    }
    std::ranges::stable_sort(whole, acquiredLater);
    return whole;
}

class GroupStacks {
public:
    GroupStacks(const Group& group, Allowance& allowance, int threads)
        : group_(group), allowance_(allowance), threads_(threads) {}

    std::vector<Candidate> build() {
        std::vector<std::vector<const Cycle*>> whole;
        std::size_t levels = 0;
        for (const auto& [depth, takes] : group_.slices) {
            whole.push_back(wholeTakes(takes));
            levels = std::max(levels, whole.back().size());
        }
        for (std::size_t level = 0; level < std::min(levels, mostWholeAlternatives + 1); ++level) {
            if (level > 0 && allowance_.beyond(4)) break;
            std::vector<ChosenTake> chosen;
            for (const auto& [depth, takes] : group_.slices) {
                const std::vector<const Cycle*>& choices = whole[chosen.size()];
                chosen.push_back({depth, choices[level < choices.size() ? level : 0]});
            }
            add(chosen, level == 0   ? ""
                        : level == 1 ? " (earlier take)"
                                     : concat(" (earlier take ", level, ")"));
        }
        while (addPassedOver()) checkStackCount(stacks_.size());
        return std::move(stacks_);
    }

private:
    /// Adds the first take of each slice that has a frame which no stack shows yet. Takes of one
    /// length go together, so that none loses a frame again.
    bool addPassedOver() {
        std::map<int, std::vector<ChosenTake>> byLength;
        for (const auto& [depth, takes] : group_.slices) {
            const auto take = std::ranges::find_if(takes, [&](const Cycle& cycle) {
                return std::ranges::any_of(
                    cycle.frames, [&](const Frame* frame) { return !shown_.contains(frame); });
            });
            if (take != takes.end()) byLength[take->size()].push_back({depth, &*take});
        }
        for (const auto& [length, chosen] : byLength) add(chosen, " (further images)");
        return !byLength.empty();
    }

    void add(const std::vector<ChosenTake>& chosen, const std::string& suffix) {
        BuiltStack built = buildStack(chosen, *group_.lead, allowance_, threads_);
        shown_.insert(built.shown.begin(), built.shown.end());
        if (suffix.empty()) warnOfRepeats(built);
        Candidate found{.lead = group_.lead, .spare = group_.replanned || !suffix.empty()};
        const std::string content = contentOf(built);
        found.cine = content.empty() && built.stack.pixels.phases() > 1;
        found.stack = std::move(built.stack);
        Stack& stack = found.stack;
        stack.description += suffix;
        if (!content.empty()) {
            stack.unusable.push_back(concat("This is not a cine: its headers say ", content, "."));
            stacks_.push_back(std::move(found));
            return;
        }
        const std::vector<std::string> inherited = stack.unusable;
        judgeUsability(stack, group_.lead->declaredPhases);
        if (suffix.empty() && !stack.unusable.empty()) addFirstBeat(found, inherited);
        stacks_.push_back(std::move(found));
    }

    /// Offers one beat of a real-time cine in place of the whole, if the slices keep in step.
    void addFirstBeat(Candidate& whole, const std::vector<std::string>& otherCauses) {
        const std::optional<int> frames = framesPerBeat(whole.stack.pixels);
        if (!frames || !slicesInStep(whole.stack.pixels, *frames)) return;
        Candidate beat{firstBeat(whole.stack, *frames), whole.lead, true, whole.spare, true};
        allowance_.add(beat.stack.pixels.extent());
        allowance_.check();
        beat.stack.unusable = otherCauses;
        judgeUsability(beat.stack);
        stacks_.push_back(std::move(beat));
        whole.spare = true;
        whole.stack.description += " (all beats)";
    }

    std::string contentOf(const BuiltStack& built) const {
        const Frame& lead = *group_.lead;
        if (!lead.file->protocol.content.empty()) return lead.file->protocol.content;
        if (!lead.component.empty()) return concat(lead.component, " images");
        return built.takes.front()->dynamic ? "one image a heartbeat, as in perfusion" : "";
    }

    void warnOfRepeats(BuiltStack& built) const {
        std::vector<std::string> warnings;
        const bool reversed =
            std::ranges::none_of(group_.slices.begin()->second,
                                 [&](const Cycle& take) { return &take == built.takes.front(); });
        const int count = static_cast<int>(built.takes.size());
        for (int place = 0; const auto& [depth, takes] : group_.slices) {
            const int slice = reversed ? count - 1 - place : place;
            ++place;
            if (takes.size() == 1) continue;
            const bool latest = std::ranges::none_of(
                takes, [&](const Cycle& take) { return acquiredLater(&take, built.takes[slice]); });
            warnings.push_back(
                concat("Slice ", slice + 1, " was acquired twice or more; ",
                       latest ? "the later acquisition is used."
                              : "the later acquisition is incomplete, so an earlier one is used.",
                       " The other take is a stack of its own."));
        }
        if (warnings.empty()) return;
        if (!group_.lead->located && count == 1 && group_.phases > 1) {
            built.stack.unusable.emplace_back(
                "The images carry no positions, so their slices cannot be told apart.");
        }
        if (count > 1 && std::ssize(warnings) == count) {
            warnings = {
                "Every slice was acquired twice or more, or through several heartbeats; the "
                "last whole take is used. The others are stacks of their own."};
        }
        built.stack.warnings.insert(built.stack.warnings.begin(), warnings.begin(), warnings.end());
    }

    const Group& group_;
    Allowance& allowance_;
    int threads_;
    std::unordered_set<const Frame*> shown_;
    std::vector<Candidate> stacks_;
};

}  // namespace

std::vector<Candidate> stacksOf(const Group& group, Allowance& allowance, int threads) {
    return GroupStacks(group, allowance, threads).build();
}

}  // namespace myofield::dicom
