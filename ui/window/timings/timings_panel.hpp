#pragma once

#include <QFrame>

#include "ui/model/session.hpp"

class QToolButton;

namespace myofield::ui {

/// A strip under `body` that times the job in hand. For the benchmarks it takes the body's place.
class TimingsPanel : public QFrame {
    Q_OBJECT

public:
    TimingsPanel(Session& session, QWidget& body);

    void setOpen(bool open);
    /// Closes the panel if it hides the body.
    void uncover();

Q_SIGNALS:
    void closed();

private:
    void arrange();

    Session& session_;
    QWidget& body_;
    QToolButton* jobTab_;
    QToolButton* benchmarksTab_;
    QWidget* comparison_ = nullptr;
    QWidget* benchmarks_ = nullptr;
};

}  // namespace myofield::ui
