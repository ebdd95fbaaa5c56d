#include "ui/window/panels/bars.hpp"

#include <QProgressBar>
#include <QSlider>

#include "ui/model/workspace.hpp"
#include "ui/widgets/keys.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

QToolButton* keyedButton(const QString& name, const QString& iconName, const QString& key,
                         const std::function<void()>& action) {
    QToolButton* made = iconButton(name, iconName, action);
    made->setToolTip(key.isEmpty() ? name : QString("%1 (%2)").arg(name, key));
    addKey(made, key, action);
    return made;
}

QToolButton* toolButton(Session& session, Tool* tool) {
    const Tool::Info info = tool != nullptr ? tool->info() : Tool::Info{"Pan", "pan", "H"};
    QToolButton* made = keyedButton(info.name, info.icon, info.shortcut,
                                    [&session, tool] { session.setTool(tool); });
    made->setStatusTip(info.hint);
    made->setCheckable(true);
    const auto refresh = [&session, made, tool] { made->setChecked(session.tool() == tool); };
    QObject::connect(&session, &Session::toolChanged, made, refresh);
    refresh();
    return made;
}

QSlider* addSlider(QBoxLayout& layout, const QString& name, std::function<void(int)> moved) {
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setObjectName(name);
    slider->setAccessibleName(name);
    slider->setFocusPolicy(Qt::NoFocus);
    slider->setPageStep(1);
    QObject::connect(slider, &QSlider::valueChanged, slider, std::move(moved));
    layout.addWidget(plainLabel(name, "muted"));
    layout.addWidget(slider, 1);
    return slider;
}

void showOnSlider(QSlider* slider, int value, int count) {
    const QSignalBlocker quiet(slider);
    slider->setRange(0, count - 1);
    slider->setValue(value);
    slider->setEnabled(count > 1);
}

QWidget* brushSize(Session& session) {
    ViewState& view = session.view;
    auto* box = new QWidget;
    QHBoxLayout* layout = row(box, 8);
    // The slider counts the diameter in millimetres.
    QSlider* slider =
        addSlider(*layout, "Brush", [&view](int mm) { view.setBrushRadiusMm(mm / 2.0); });
    QLabel* size = plainLabel({}, "muted");
    size->setFixedWidth(42);
    layout->addWidget(size);
    addKey(box, Qt::Key_BracketLeft,
           [&view] { view.setBrushRadiusMm(view.brushRadiusMm() - 0.5); });
    addKey(box, Qt::Key_BracketRight,
           [&view] { view.setBrushRadiusMm(view.brushRadiusMm() + 0.5); });
    const auto refresh = [=, &session] {
        const int mm = qRound(2 * session.view.brushRadiusMm());
        showOnSlider(slider, mm, 41);
        size->setText(QString("%1 mm").arg(mm));
        box->setVisible(session.tool() != nullptr && session.tool()->info().usesBrush);
    };
    QObject::connect(&session, &Session::toolChanged, box, refresh);
    QObject::connect(&view, &ViewState::displayChanged, box, refresh);
    return box;
}

}  // namespace

QWidget* makeToolStrip(Session& session) {
    auto* strip = new QWidget;
    QVBoxLayout* layout = column(strip, 3);
    layout->setContentsMargins(5, 8, 5, 8);
    QVBoxLayout* tools = column(nullptr, 3);
    layout->addLayout(tools);
    layout->addWidget(toolButton(session, nullptr));
    layout->addStretch();
    QObject::connect(&session, &Session::workspaceChanged, strip, [&session, tools] {
        while (const std::unique_ptr<QLayoutItem> item{tools->takeAt(0)}) {
            item->widget()->hide();
            item->widget()->deleteLater();
        }
        for (const auto& tool : session.workspace()->tools()) {
            QToolButton* added = toolButton(session, tool.get());
            tools->addWidget(added);
            added->show();
        }
    });

    ViewState& view = session.view;
    QToolButton* overlays = keyedButton("Show overlays", "eye", "O",
                                        [&view] { view.setOverlaysShown(!view.overlaysShown()); });
    overlays->setCheckable(true);
    QObject::connect(&view, &ViewState::displayChanged, overlays,
                     [&view, overlays] { overlays->setChecked(view.overlaysShown()); });
    layout->addWidget(overlays);
    layout->addWidget(keyedButton("Reset the view", "fit", "F", [&view] { view.resetDisplay(); }));
    return strip;
}

QWidget* makeCineBar(Session& session) {
    ViewState& view = session.view;
    auto* bar = new QFrame;
    bar->setProperty("role", "foot");
    QHBoxLayout* layout = row(bar, 8);
    layout->setContentsMargins(6, 3, 12, 3);
    QToolButton* play = keyedButton("Play the cine", "play", "Space",
                                    [&view] { view.setPlaying(!view.playing()); });
    layout->addWidget(play);
    QSlider* phase =
        addSlider(*layout, "Phase", [&view](int to) { view.showFrame(view.slice(), to); });
    layout->addSpacing(8);
    QSlider* slice =
        addSlider(*layout, "Slice", [&view](int to) { view.showFrame(to, view.phase()); });
    layout->addWidget(brushSize(session), 1);

    const auto stepKey = [&](Qt::Key key, int slices, int phases) {
        addKey(bar, key, [=, &view] {
            if (phases != 0) view.setPlaying(false);
            view.showFrame(view.slice() + slices, view.phase() + phases);
        });
    };
    stepKey(Qt::Key_Left, 0, -1);
    stepKey(Qt::Key_Right, 0, 1);
    stepKey(Qt::Key_PageUp, -1, 0);
    stepKey(Qt::Key_PageDown, 1, 0);

    QObject::connect(&view, &ViewState::frameChanged, bar, [=, &session] {
        const Extent extent = session.document.stack()->pixels.extent();
        showOnSlider(phase, session.view.phase(), extent.phases);
        showOnSlider(slice, session.view.slice(), extent.slices);
        play->setEnabled(extent.phases > 1);
    });
    QObject::connect(&view, &ViewState::playingChanged, bar,
                     [&view, play] { play->setIcon(icon(view.playing() ? "pause" : "play")); });
    return bar;
}

QWidget* makeProgress(JobRunner& runner, bool cancellable) {
    auto* box = new QWidget;
    QLabel* title = plainLabel({});
    auto* bar = new QProgressBar;
    bar->setTextVisible(false);
    bar->setFixedWidth(140);
    QHBoxLayout* layout = row(box, 8);
    layout->addWidget(title);
    layout->addWidget(bar);
    if (cancellable) {
        QToolButton* stop = iconButton("Stop", "close", [&runner] { runner.cancel(); });
        stop->setIconSize({12, 12});
        layout->addWidget(stop);
    }
    box->hide();
    QObject::connect(&runner, &JobRunner::stateChanged, box, [=, &runner] {
        box->setVisible(runner.busy());
        title->setText(runner.paused() ? "Paused" : runner.title());
        bar->setRange(0, runner.progress() < 0 && !runner.paused() ? 0 : 100);
        bar->setValue(qRound(100 * std::max(runner.progress(), 0.0)));
    });
    return box;
}

}  // namespace myofield::ui
