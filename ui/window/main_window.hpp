#pragma once

#include <QWidget>

#include "ui/model/project/opener.hpp"

class QLabel;

namespace myofield::ui {

class StudyPage;

class MainWindow : public QWidget {
public:
    /// `stateFolder` holds the recent list, the sample and the autosaves.
    explicit MainWindow(const QString& stateFolder);
    ~MainWindow() override;

    Session& session() { return session_; }
    Opener& opener() { return opener_; }

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeFoot();
    void showHint(const QString& tip = {});
    void showTitle();

    Session session_;
    Opener opener_;
    StudyPage* study_ = nullptr;
    QLabel* hint_ = nullptr;
};

}  // namespace myofield::ui
