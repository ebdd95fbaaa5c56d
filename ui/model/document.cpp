#include "ui/model/document.hpp"

#include <QUndoStack>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"

namespace myofield::ui {

/// What the window alone keeps of a stack.
struct Document::StackState {
    // An undo stack signals while it is being destroyed.
    ~StackState() { history.blockSignals(true); }

    std::shared_ptr<const Stack> solverStack;
    QString solverNote;
    QUndoStack history;  ///< clean while the work is as it was saved
};

Document::Document() = default;
Document::~Document() = default;

void Document::open(Study study, const QString& input, work::Exam exam) {
    if (exam.stacks.empty()) attachImages(exam, study, input.toStdString());
    const Json inherited = isOpen() ? work().parameters : Json::object();
    if (isOpen()) Q_EMIT leavingStack(true);
    states_.clear();
    study_ = std::move(study);
    input_ = input;
    exam_ = std::move(exam);
    projectPath.clear();
    unsaved_ = false;
    for (std::size_t i = 0; i < study_.stacks.size(); ++i) {
        connect(&states_.emplace_back(std::make_unique<StackState>())->history,
                &QUndoStack::indexChanged, this, [this] {
                    ++revision_;
                    Q_EMIT edited();
                });
    }
    enterStack(0, inherited);
    Q_EMIT studyChanged();
}

void Document::showStack(int index) {
    Q_EMIT leavingStack(false);
    enterStack(index, work().parameters);
}

void Document::enterStack(int index, const Json& inherited) {
    if (work::Work& entered = exam_.stacks.at(index); !holdsAnything(entered)) {
        entered.model = defaultModel;
        entered.parameters = inherited;
        entered.parameters.erase("manifest");  // a cohort's cells for one study, and no method's
    }
    stackIndex_ = index;
    Q_EMIT stackChanged();
    Q_EMIT parametersRestored();
}

std::shared_ptr<const Stack> Document::stack() const {
    return isOpen() ? work().stack : nullptr;
}

std::shared_ptr<const Stack> Document::solverStack() const {
    const auto& corrected = states_[stackIndex_]->solverStack;
    return corrected ? corrected : stack();
}

work::Work Document::workForSolvers() const {
    work::Work copy = work();
    copy.stack = solverStack();
    return copy;
}

void Document::substituteSolverStack(std::shared_ptr<const Stack> corrected, const QString& note) {
    if (corrected && corrected->pixels.extent() != stack()->pixels.extent()) {
        fail("the corrected images do not have the size of the stack");
    }
    states_[stackIndex_]->solverNote = corrected ? note : QString();
    states_[stackIndex_]->solverStack = std::move(corrected);
    Q_EMIT solverStackChanged();
}

const QString& Document::solverNote() const {
    return states_[stackIndex_]->solverNote;
}

const LabelVolume& Document::volume(Layer layer) const {
    return layer == Layer::Mask ? work().mask : work().labels;
}

LabelVolume Document::phaseOf(Layer layer, int phase) const {
    if (volume(layer).empty()) return {};
    LabelVolume one = volume(layer).copyOfPhase(phase);
    return countInside(one) == 0 ? LabelVolume() : std::move(one);
}

int Document::edPhase() const {
    return work().labels.empty() ? work().settings.edPhase.value_or(0)
                                 : measure(work()).measures.edPhase;
}

ParameterSet Document::parameters(const std::string& key, ParameterSet defaults) const {
    return work().parametersOf(key, std::move(defaults));
}

void Document::setParameters(const std::string& key, const ParameterSet& values) {
    Json& kept = exam_.stacks[stackIndex_].parameters[key];
    if (std::exchange(kept, values.toJson()) == values.toJson()) return;
    // These change a labelled stack's figures, so they are worth saving.
    if (key != "motion" || work().labels.empty()) return;
    markUnsaved();
    ++readingRevision_;
    Q_EMIT edited();
}

QUndoStack& Document::undoStack() {
    return states_[stackIndex_]->history;
}

bool Document::modified() const {
    return unsaved_ || std::ranges::any_of(
                           states_, [](const auto& state) { return !state->history.isClean(); });
}

void Document::markUnsaved() {
    unsaved_ = true;
    ++revision_;
}

void Document::markSaved(long revision) {
    unsaved_ = revision != revision_;
    for (const auto& state : states_) state->history.setClean();
    Q_EMIT saved();
}

}  // namespace myofield::ui
