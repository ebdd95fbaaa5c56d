#include <QMenu>
#include <QStyle>

#include <set>

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "ui/widgets/keys.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/workspaces/reading/contact_sheet.hpp"
#include "ui/workspaces/reading/label_edits.hpp"
#include "ui/workspaces/reading/panels.hpp"

namespace myofield::ui {
namespace {

std::set<int> flaggedSlices(const ReadingModel& model) {
    std::set<int> slices;
    for (const analysis::Doubt& doubt : model.reading().doubts) {
        if (model.counts(doubt.frame.slice)) slices.insert(doubt.frame.slice);
    }
    return slices;
}

/// To the next flagged slice, at ED or ES if one of those is flagged: they make the measures.
void showNextFlag(ReadingModel& model) {
    const std::set<int> slices = flaggedSlices(model);
    if (slices.empty()) return;
    const auto later = slices.upper_bound(model.frameOnShow().slice);
    const int slice = later == slices.end() ? *slices.begin() : *later;
    const std::optional<study::Measures>& measures = model.measures();
    std::optional<int> phase;
    for (const analysis::Doubt& doubt : model.reading().doubts) {
        const int at = doubt.frame.phase;
        const bool measured = measures && (at == measures->edPhase || at == measures->esPhase);
        if (doubt.frame.slice == slice && (!phase || measured)) phase = at;
    }
    model.session.view.setPlaying(false);
    model.session.view.showFrame(slice, phase.value_or(0));
}

void acceptSlice(ReadingModel& model) {
    model.change("accepting", [slice = model.frameOnShow().slice](Reading& after) {
        std::erase_if(after.doubts,
                      [slice](const auto& doubt) { return doubt.frame.slice == slice; });
    });
}

void removeTarget(ReadingModel& model) {
    Mask labels = model.copyOfLabels(model.frameOnShow());
    for (std::uint8_t& value : labels) {
        if ((value == RvCavity) == (model.target() == RvCavity)) value = Background;
    }
    model.correct("removal", model.frameOnShow(), labels);
}

QString frameRemark(const ReadingModel& model) {
    const analysis::FrameIndex frame = model.frameOnShow();
    if (!model.counts(frame.slice)) return "Beyond the base or apex: this slice does not count.";
    if (const auto* doubt = model.reading().doubtAbout(frame))
        return "Check: " + qt(join(doubt->reasons, "; "));
    if (model.reading().isCarried(frame)) return "Carried from a correction. Later runs keep it.";
    if (model.reading().isCorrected(frame)) return "Corrected. Later runs keep it.";
    return model.measures() ? "Amber frames are flagged, blue ones corrected."
                            : "Click a frame to show it.";
}

void whenReviewChanges(ReadingModel& model, QWidget* owner, const std::function<void()>& refresh) {
    QObject::connect(&model, &ReadingModel::changed, owner, refresh);
    QObject::connect(&model.session.view, &ViewState::frameChanged, owner, refresh);
    refresh();
}

QLayout* flagBar(ReadingModel& model) {
    QLabel* count = plainLabel({});
    count->setObjectName("Flag count");
    count->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QPushButton* next = button("Next flag", {}, [&model] { showNextFlag(model); });
    next->setIcon(icon("flag", colours::warning));
    addKey(next, Qt::Key_N);
    next->setToolTip("Show the next flagged slice (N)");
    QPushButton* accept = button("Accept", "check", [&model] { acceptSlice(model); });
    addKey(accept, Qt::Key_A);
    accept->setToolTip("This slice is right: clear its flags (A)");
    whenReviewChanges(model, count, [=, &model] {
        const std::set<int> slices = flaggedSlices(model);
        const QString flags = slices.empty() ? "No flags"
                                             : QString("%1 slice%2 to check")
                                                   .arg(slices.size())
                                                   .arg(slices.size() == 1 ? "" : "s");
        count->setText(model.measures() ? flags : "Slices and phases");
        next->setEnabled(!slices.empty());
        accept->setEnabled(slices.contains(model.frameOnShow().slice));
    });
    QHBoxLayout* bar = row();
    bar->addWidget(count, 1);
    bar->addWidget(next);
    bar->addWidget(accept);
    return bar;
}

QToolButton* carryButton(ReadingModel& model) {
    QToolButton* carry = iconButton("Carry", "carry", {});
    carry->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    carry->setToolTip("Fit this frame's contours to its neighbours");
    carry->setPopupMode(QToolButton::InstantPopup);
    carry->setMenu(new QMenu(carry));
    const auto add = [&](const char* text, const char* key, ReadingModel::Reach reach) {
        carry->addAction(carry->menu()->addAction(text, QKeySequence(key), carry, [&model, reach] {
            model.session.attempt([&] { model.carry(reach); });
        }));
    };
    add("To the phases on each side", "T", ReadingModel::Reach::NextPhases);
    add("Through the whole cycle", "Shift+T", ReadingModel::Reach::WholeCycle);
    add("To the slices on each side", "Ctrl+T", ReadingModel::Reach::NextSlices);
    return carry;
}

QLayout* correctionBar(ReadingModel& model) {
    QHBoxLayout* bar = row(nullptr, 2);
    int key = 0;
    for (const auto& [name, label] :
         {std::pair{"LV", LvCavity}, {"Wall", LvMyocardium}, {"RV", RvCavity}}) {
        QToolButton* choice =
            iconButton(name, {}, [&model, label = label] { model.setTarget(label); });
        choice->setIcon(icon("dot", labelColour(label)));
        choice->setIconSize({12, 12});
        choice->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        choice->setCheckable(true);
        addKey(choice, QString::number(++key));
        choice->setToolTip(QString("What the brushes and the outline work on (%1)").arg(key));
        whenReviewChanges(model, choice, [&model, choice, label = label] {
            choice->setChecked(model.target() == label);
        });
        bar->addWidget(choice);
    }
    QToolButton* release =
        iconButton("Release", "unlock", [&model] { model.release(model.frameOnShow()); });
    release->setToolTip("Let the next run solve this frame afresh");
    QToolButton* remove = iconButton("Remove", "trash", [&model] { removeTarget(model); });
    addKey(remove, Qt::Key_Delete);
    QToolButton* carry = carryButton(model);
    whenReviewChanges(model, release, [=, &model] {
        const analysis::FrameIndex frame = model.frameOnShow();
        const MaskView labels = model.labels(frame);
        const bool labelled = labels.data != nullptr && countInside(labels.values()) > 0;
        remove->setEnabled(labelled);
        carry->setEnabled(labels.data != nullptr);
        release->setEnabled(model.reading().isCorrected(frame) ||
                            std::ranges::count(model.reading().strokes, frame, frameOf) > 0);
        remove->setToolTip(QString("Remove the %1 from this frame (Delete)")
                               .arg(model.target() == RvCavity ? "RV" : "LV and its wall"));
    });
    bar->addStretch();
    bar->addWidget(carry);
    bar->addWidget(release);
    bar->addWidget(remove);
    return bar;
}

}  // namespace

QWidget* makeReviewPane(ReadingModel& model) {
    auto* pane = new QWidget;
    QLabel* remark = note();
    remark->setObjectName("Frame remark");
    remark->setMinimumHeight(2 * remark->fontMetrics().lineSpacing());
    remark->setAlignment(Qt::AlignBottom);
    whenReviewChanges(model, remark, [&model, remark] {
        const analysis::FrameIndex frame = model.frameOnShow();
        const bool flagged = model.counts(frame.slice) && model.reading().doubtAbout(frame);
        remark->setText(frameRemark(model));
        remark->setProperty("role", flagged ? "warning" : "muted");
        remark->style()->polish(remark);
    });
    QVBoxLayout* layout = column(pane, 4);
    layout->setContentsMargins(8, 10, 4, 4);
    layout->addLayout(flagBar(model));
    layout->addWidget(new ContactSheet(model), 1);
    layout->addWidget(remark);
    layout->addLayout(correctionBar(model));
    return pane;
}

}  // namespace myofield::ui
