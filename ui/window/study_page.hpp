#pragma once

#include <QBoxLayout>

#include <QStackedWidget>

#include "ui/session/session.hpp"

namespace myofield::ui {

/// The window's body while a study is open: stacks, tools, image and the workspace's panel.
class StudyPage : public QWidget {
public:
    explicit StudyPage(Session& session);

    void showTimings(bool shown);
    /// What the middle of the window shows: the canvas, or the workspace's own view.
    QWidget* picture() const { return central_->currentWidget(); }

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void showWorkspace();

    Session& session_;
    QWidget* canvas_;
    QStackedWidget* central_ = new QStackedWidget;
    QStackedWidget* companion_ = new QStackedWidget;
    QVBoxLayout* middle_;
    QVBoxLayout* panel_;
    QWidget* timings_ = nullptr;
};

}  // namespace myofield::ui
