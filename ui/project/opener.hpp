#pragma once

#include "ui/session/session.hpp"

namespace myofield::ui {

/// Brings studies into the session, off the GUI thread. A failed load leaves the open one alone.
class Opener : public QObject {
public:
    Opener(Session& session, QString stateFolder);

    void open(const QString& input);
    void openSample();
    void chooseFolder();
    void chooseFile();
    /// Makes a loaded study the document, in the workspace that suits it.
    void show(Study study, const QString& input);

    /// The latest first.
    QStringList recent() const;
    JobRunner& loader() { return loader_; }

private:
    void remember(const QString& input);

    Session& session_;
    QString stateFolder_;
    JobRunner loader_;
};

}  // namespace myofield::ui
