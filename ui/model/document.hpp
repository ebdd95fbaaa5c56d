#pragma once

#include <QObject>

#include <memory>

#include "core/base/parameters.hpp"
#include "core/base/stack.hpp"
#include "core/methods/segment/marks.hpp"

class QUndoStack;

namespace myofield::ui {

struct Reading;
struct Sheet;

enum class Layer {
    Mask,    ///< one object, 0 and 1
    Labels,  ///< the whole heart, as Label values
};

/// The open study and the work done on it. Each stack has its own work and undo history, and
/// everything below speaks of the current stack. The work changes through an Edit.
class Document : public QObject {
    Q_OBJECT

public:
    Document();
    ~Document() override;

    void open(Study study, const QString& input);
    void showStack(int index);

    bool isOpen() const { return current_ != nullptr; }
    const Study& study() const { return study_; }
    const QString& input() const { return input_; }
    int stackIndex() const { return stackIndex_; }
    /// Null until a study is open. All that follows needs an open study, but for the parameters.
    std::shared_ptr<const Stack> stack() const;

    /// What solvers read: the stack itself, unless a corrected copy of it stands in.
    std::shared_ptr<const Stack> solverStack() const;
    /// `note` says on the image what was done, as in "shading corrected". Null restores the stack.
    void substituteSolverStack(std::shared_ptr<const Stack> corrected, const QString& note);
    const QString& solverNote() const;

    const std::vector<Mark>& marks() const;
    /// [x, y, slice, phase]; empty until something is written to it.
    const LabelVolume& volume(Layer layer) const;
    /// [x, y, slice] of that phase; empty if nothing is set in it.
    LabelVolume phaseOf(Layer layer, int phase) const;
    const Reading& reading() const;
    /// The reader's choice, else the phase of the largest LV, else 0.
    int edPhase() const;

    /// The values kept under `key`, over `defaults`. They are saved in the project.
    ParameterSet parameters(const std::string& key, ParameterSet defaults) const;
    void setParameters(const std::string& key, const ParameterSet& values);
    const Json& allParameters() const { return parameters_; }
    void restoreParameters(Json all);

    QUndoStack& undoStack();
    Sheet& sheet(int index);

Q_SIGNALS:
    /// Another study or stack is current: drop whatever was computed from the last one.
    void stackChanged();
    void studyChanged();
    void solverStackChanged();
    /// The marks, a layer or the reading changed, by an edit, an undo or a redo.
    void edited();
    /// The frame that an undo or a redo has changed, when it was only one.
    void revisited(int slice, int phase);
    void parametersRestored();

private:
    Study study_;
    QString input_;
    std::vector<std::unique_ptr<Sheet>> sheets_;
    Sheet* current_ = nullptr;
    int stackIndex_ = 0;
    Json parameters_ = Json::object();
};

}  // namespace myofield::ui
