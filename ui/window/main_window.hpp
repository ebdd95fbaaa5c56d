#pragma once

#include <QWidget>

#include "ui/model/project/opener.hpp"

class QLabel;
class QStackedWidget;

namespace myofield::ui {

class StudyPage;
class TimingsPanel;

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
    /// Adds its page, and returns its bar.
    QWidget* addWorklist(QStackedWidget& pages, TimingsPanel& timings);
    QWidget* makeFoot();
    void showHint(const QString& tip = {});
    void showTitle();

    Session session_;
    Opener opener_;
    StudyPage* study_ = nullptr;
    QLabel* hint_ = nullptr;
};

}  // namespace myofield::ui
