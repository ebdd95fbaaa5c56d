#pragma once

#include "ui/model/project/worklist.hpp"

namespace myofield::ui {

class Autosave;

/// Brings studies and projects into the session, off the GUI thread. A failed load leaves the open
/// study alone, and unsaved work is dropped only on the user's word.
class Opener : public QObject {
public:
    Opener(Session& session, QString stateFolder);
    ~Opener() override;

    /// Images, a project, or a batch's results or table, which become the worklist.
    void open(const QString& input);
    void openSample();
    void chooseFolder();
    void chooseFile();
    /// Asks about the work of any window that was killed. True if some is being recovered.
    bool offerRecovery();
    /// Makes a loaded study the document, in the workspace that suits it. False if the user keeps
    /// the open one instead.
    bool show(Study study, const QString& input);
    /// Whether the open study may go, after asking about unsaved work.
    bool letGo();

    /// The latest first.
    QStringList recent() const;

    JobRunner& loader() { return loader_; }
    Worklist& worklist() { return worklist_; }

private:
    struct Projects;

    void loadWorklist(const std::string& results);
    void loadProjects(const Projects& projects);
    void askForImages(Projects projects);
    void showProjects(const Projects& projects, Study study, work::Exam exam);
    void adopt(Study study, const QString& input, work::Exam exam = {});
    void remember(const QString& input);

    Session& session_;
    QString stateFolder_;
    std::unique_ptr<Autosave> autosave_;
    Worklist worklist_{session_};
    JobRunner loader_;
};

}  // namespace myofield::ui
