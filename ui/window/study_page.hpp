#pragma once

#include <QBoxLayout>
#include <QStackedWidget>

#include "ui/model/session.hpp"

class QScrollArea;

namespace myofield::ui {

/// The window's body while a study is open: stacks, tools, image and the workspace's panel.
class StudyPage : public QWidget {
public:
    explicit StudyPage(Session& session);

    /// What the middle of the window shows: the canvas, or the workspace's own view.
    QWidget* picture() const { return central_->currentWidget(); }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showWorkspace();

    Session& session_;
    QWidget* canvas_;
    QScrollArea* side_;
    QStackedWidget* central_ = new QStackedWidget;
    QStackedWidget* companion_ = new QStackedWidget;
    QVBoxLayout* panel_;
};

}  // namespace myofield::ui
