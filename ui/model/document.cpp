#include "ui/model/document.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "ui/model/sheet.hpp"

namespace myofield::ui {

Document::Document() = default;
Document::~Document() = default;

void Document::open(Study study, const QString& input) {
    study_ = std::move(study);
    input_ = input;
    sheets_.clear();
    for (const auto& stack : study_.stacks) {
        Sheet& added = *sheets_.emplace_back(std::make_unique<Sheet>());
        added.stack = stack;
        connect(&added.history, &QUndoStack::indexChanged, this, [this, &added] {
            ++added.revision;
            Q_EMIT edited();
        });
    }
    showStack(0);
    Q_EMIT studyChanged();
}

void Document::showStack(int index) {
    current_ = &sheet(index);
    stackIndex_ = index;
    Q_EMIT stackChanged();
}

Sheet& Document::sheet(int index) {
    return *sheets_.at(index);
}

std::shared_ptr<const Stack> Document::stack() const {
    return isOpen() ? current_->stack : nullptr;
}

std::shared_ptr<const Stack> Document::solverStack() const {
    return current_->solverStack ? current_->solverStack : current_->stack;
}

void Document::substituteSolverStack(std::shared_ptr<const Stack> corrected, const QString& note) {
    if (corrected && corrected->pixels.extent() != current_->stack->pixels.extent()) {
        fail("the corrected images do not have the size of the stack");
    }
    current_->solverNote = corrected ? note : QString();
    current_->solverStack = std::move(corrected);
    Q_EMIT solverStackChanged();
}

const QString& Document::solverNote() const {
    return current_->solverNote;
}

const std::vector<Mark>& Document::marks() const {
    return current_->marks;
}

const LabelVolume& Document::volume(Layer layer) const {
    return current_->volume(layer);
}

LabelVolume Document::phaseOf(Layer layer, int phase) const {
    if (volume(layer).empty()) return {};
    LabelVolume one = volume(layer).copyOfPhase(phase);
    return countInside(one) == 0 ? LabelVolume() : std::move(one);
}

const Reading& Document::reading() const {
    return current_->reading;
}

int Document::edPhase() const {
    const LabelVolume& labels = volume(Layer::Labels);
    if (reading().settings.edPhase || labels.empty()) return reading().settings.edPhase.value_or(0);
    return study::measure(*stack(), labels, reading().settings).edPhase;
}

ParameterSet Document::parameters(const std::string& key, ParameterSet defaults) const {
    const Json* kept = memberOf(parameters_, key);
    if (kept == nullptr || !kept->is_object()) return defaults;
    for (const auto& [name, value] : kept->items()) {
        try {
            defaults.setFromJson(Json::object({{name, value}}));
        } catch (const Error&) {
            continue;  // a stored value that is out of range leaves the default
        }
    }
    return defaults;
}

void Document::setParameters(const std::string& key, const ParameterSet& values) {
    parameters_[key] = values.toJson();
}

void Document::restoreParameters(Json all) {
    parameters_ = all.is_object() ? std::move(all) : Json::object();
    Q_EMIT parametersRestored();
}

QUndoStack& Document::undoStack() {
    return current_->history;
}

}  // namespace myofield::ui
