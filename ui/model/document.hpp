#pragma once

#include <QObject>

#include <memory>

#include "core/work/work.hpp"

class QUndoStack;

namespace myofield::ui {

enum class Layer {
    Mask,    ///< one object, 0 and 1
    Labels,  ///< the whole heart, as Label values
};

/// The open study and the work done on it. Each stack has its own undo history, and work()
/// and what follows it speak of the current stack. The work changes through an Edit.
class Document : public QObject {
    Q_OBJECT

public:
    Document();
    ~Document() override;

    /// `exam` is attached to the study, or empty for new work.
    void open(Study study, const QString& input, work::Exam exam = {});
    void showStack(int index);

    bool isOpen() const { return !states_.empty(); }
    const Study& study() const { return study_; }
    const QString& input() const { return input_; }
    int stackIndex() const { return stackIndex_; }
    const work::Exam& exam() const { return exam_; }

    std::string defaultModel = "auto";  ///< for the stacks that have no work yet
    QString projectPath;                ///< empty until the work is saved
    /// Whether the work on any stack differs from what was saved.
    bool modified() const;
    /// Grows with each change.
    long revision() const { return revision_; }
    /// Grows with each change of more than the Segment tab's marks and mask.
    long readingRevision() const { return readingRevision_; }
    void markSaved(long revision);
    void markUnsaved();

    /// Null until a study is open. All that follows needs an open study.
    std::shared_ptr<const Stack> stack() const;
    const work::Work& work() const { return exam_.stacks[stackIndex_]; }

    /// What solvers read: the stack itself, unless a corrected copy of it stands in.
    std::shared_ptr<const Stack> solverStack() const;
    /// A copy of the work, on those images.
    work::Work workForSolvers() const;
    /// `note` says on the image what was done, as in "shading corrected". Null restores the stack.
    void substituteSolverStack(std::shared_ptr<const Stack> corrected, const QString& note);
    const QString& solverNote() const;

    const std::vector<Mark>& marks() const { return work().marks; }
    /// [x, y, slice, phase]; empty until something is written to it.
    const LabelVolume& volume(Layer layer) const;
    /// [x, y, slice] of that phase; empty if nothing is set in it.
    LabelVolume phaseOf(Layer layer, int phase) const;
    /// The reader's choice, else the phase of the largest LV, else 0.
    int edPhase() const;

    /// The values kept under `key`, over `defaults`. A stack that has no work yet takes over those
    /// of the stack shown before it.
    ParameterSet parameters(const std::string& key, ParameterSet defaults) const;
    void setParameters(const std::string& key, const ParameterSet& values);

    QUndoStack& undoStack();

Q_SIGNALS:
    void leavingStack(bool closingStudy);
    /// Another study or stack is current: drop whatever was computed from the last one.
    void stackChanged();
    void studyChanged();
    void solverStackChanged();
    /// The work changed, by an edit, an undo or a redo.
    void edited();
    /// The frame that an undo or a redo has changed, when it was only one.
    void revisited(int slice, int phase);
    void parametersRestored();
    /// The project at projectPath has been written.
    void saved();

private:
    friend class Edit;
    struct StackState;

    void enterStack(int index, const Json& inherited);

    Study study_;
    QString input_;
    work::Exam exam_;
    std::vector<std::unique_ptr<StackState>> states_;
    int stackIndex_ = 0;
    long revision_ = 0;
    long readingRevision_ = 0;
    bool unsaved_ = false;  ///< in a way that no undo history knows of
};

}  // namespace myofield::ui
