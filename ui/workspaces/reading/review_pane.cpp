#include <QMenu>
#include <QStyle>

#include <set>

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "ui/widgets/keys.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/workspaces/reading/contact_sheet.hpp"
#include "ui/workspaces/reading/panels.hpp"

namespace myofield::ui {
namespace {

std::set<int> flaggedSlices(const ReadingModel& model) {
    std::set<int> slices;
    for (const analysis::Flag& flag : model.figures().review.flags) slices.insert(flag.frame.slice);
    return slices;
}

/// The flag that Accept clears: in the frame on show before the rest of its slice, and the chosen
/// structure's before the other's. Null if it would clear none, as one at ED while ES is on show.
const analysis::Flag* flagOnShow(const ReadingModel& model) {
    const work::StructureFrame at = model.chosen();
    const analysis::Flag* best = nullptr;
    int bestScore = -1;
    for (const analysis::Flag& flag : model.figures().review.flags) {
        const int score = 2 * (flag.frame == at.frame) + (flag.structure == at.structure);
        const bool needsOwnLook = flag.frame.phase == model.measures().edPhase ||
                                  flag.frame.phase == model.measures().esPhase;
        const bool cleared =
            needsOwnLook ? flag.frame == at.frame : flag.frame.slice == at.frame.slice;
        if (!cleared || score <= bestScore) continue;
        best = &flag;
        bestScore = score;
    }
    return best;
}

bool frameIsFlagged(const ReadingModel& model) {
    const analysis::Flag* flag = flagOnShow(model);
    return flag != nullptr && flag->frame == model.frameOnShow();
}

/// To the flag that matters most, or from a flagged frame to the next in that order.
void showNextFlag(ReadingModel& model) {
    const std::vector<analysis::Flag>& flags = model.figures().review.flags;
    if (flags.empty()) return;
    const std::size_t next = frameIsFlagged(model) ? flagOnShow(model) - flags.data() + 1 : 0;
    const analysis::Flag flag = flags[next % flags.size()];
    model.session.view.setPlaying(false);
    model.session.view.showFrame(flag.frame.slice, flag.frame.phase);
    if (flag.structure != model.chosen().structure) model.setTarget(infoOf(flag.structure).cavity);
}

void acceptFlag(ReadingModel& model) {
    const work::StructureFrame at{flagOnShow(model)->structure, model.frameOnShow()};
    model.change("accepting", [at](work::Work& after) { accept(after, at); });
}

QString frameRemark(const ReadingModel& model) {
    const work::StructureFrame at = model.chosen();
    const QString name = infoOf(at.structure).name;
    if (frameIsFlagged(model)) {
        const analysis::Flag& flag = *flagOnShow(model);
        return qt(
            concat("Check the ", infoOf(flag.structure).name, ": ", join(flag.reasons, "; ")));
    }
    if (!model.measured()) return "Click a frame to show it.";
    if (!model.measures().of(at.structure).counts(at.frame.slice))
        return "Beyond the base or apex: the " + name + " does not count here.";
    if (!model.work().keeps(at)) return "Amber frames are flagged, blue ones corrected.";
    // In the order of work::Maker.
    constexpr std::array how{"accepted", "carried from a neighbour", "imported", "corrected"};
    return QString("The %1 is %2. Later runs keep it.")
        .arg(name, how.at(static_cast<int>(model.work().makerOf(at))));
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
    next->setToolTip("Show the flag that matters most, then the next (N)");
    QPushButton* accept = button("Accept", "check", [&model] { acceptFlag(model); });
    addKey(accept, Qt::Key_A);
    accept->setToolTip(
        "It is right: clear this flag, and those between ED and ES in its slice (A)");
    whenReviewChanges(model, count, [=, &model] {
        const std::set<int> slices = flaggedSlices(model);
        const QString flags = slices.empty() ? "No flags"
                                             : QString("%1 slice%2 to check")
                                                   .arg(slices.size())
                                                   .arg(slices.size() == 1 ? "" : "s");
        count->setText(model.measured() ? flags : "Slices and phases");
        next->setEnabled(!slices.empty());
        accept->setEnabled(flagOnShow(model) != nullptr);
    });
    QHBoxLayout* bar = row();
    bar->addWidget(count, 1);
    bar->addWidget(next);
    bar->addWidget(accept);
    return bar;
}

QLayout* phaseBar(ReadingModel& model, ContactSheet* sheet) {
    QHBoxLayout* bar = row(nullptr, 2);
    const auto addJump = [&](const char* name, const char* key, int study::Measures::*phase) {
        QToolButton* jump = iconButton(QString("Go to ") + name, {}, [&model, phase] {
            model.session.view.setPlaying(false);
            model.session.view.showFrame(model.frameOnShow().slice, model.measures().*phase);
        });
        addKey(jump, QKeySequence(key));
        jump->setToolTip(QString("Show this slice at %1 (%2)").arg(name, key));
        bar->addWidget(jump);
    };
    addJump("ED", "Home", &study::Measures::edPhase);
    addJump("ES", "End", &study::Measures::esPhase);
    bar->addStretch();
    QToolButton* all = iconButton("All phases", {}, {});
    all->setCheckable(true);
    all->setToolTip("Show every phase in the sheet, rather than ED and ES (W)");
    addKey(all, Qt::Key_W);
    QObject::connect(all, &QToolButton::toggled, sheet, &ContactSheet::showAllPhases);
    bar->addWidget(all);
    whenReviewChanges(model, all, [&model, bar] {
        for (int i = 0; i < bar->count(); ++i) {
            if (QWidget* control = bar->itemAt(i)->widget())
                control->setEnabled(model.measures().lv.esvMl.has_value());
        }
    });
    return bar;
}

QToolButton* carryButton(ReadingModel& model) {
    QToolButton* carry = iconButton("Carry", "carry", {});
    carry->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    carry->setToolTip("Fit the chosen ventricle of this frame to its neighbours");
    carry->setPopupMode(QToolButton::InstantPopup);
    carry->setMenu(new QMenu(carry));
    const auto add = [&](const char* text, const char* key, work::Reach reach) {
        carry->addAction(carry->menu()->addAction(text, QKeySequence(key), carry, [&model, reach] {
            model.session.attempt([&] { model.carry(reach); });
        }));
    };
    add("To the phases on each side", "T", work::Reach::NextPhases);
    add("Through the whole cycle", "Shift+T", work::Reach::WholeCycle);
    add("To the slices on each side", "Ctrl+T", work::Reach::NextSlices);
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
        choice->setToolTip(QString("What the tools work on (%1)").arg(key));
        whenReviewChanges(model, choice, [&model, choice, label = label] {
            choice->setChecked(model.target() == label);
        });
        bar->addWidget(choice);
    }
    QToolButton* release = iconButton("Release", "unlock", [&model] {
        model.change("releasing", [&](work::Work& after) { work::release(after, model.chosen()); });
    });
    release->setToolTip("Let the next run solve the chosen ventricle in this frame afresh");
    QToolButton* remove = iconButton("Remove", "trash", [&model] {
        model.changeFrame("removal", model.frameOnShow(),
                          [&](work::Work& after) { work::remove(after, model.chosen()); });
    });
    addKey(remove, Qt::Key_Delete);
    QToolButton* carry = carryButton(model);
    whenReviewChanges(model, release, [=, &model] {
        const analysis::FrameIndex frame = model.frameOnShow();
        const MaskView labels = model.labels(frame);
        const bool labelled = labels.data != nullptr && countInside(labels.values()) > 0;
        remove->setEnabled(labelled);
        carry->setEnabled(labels.data != nullptr);
        release->setEnabled(
            model.work().keeps(model.chosen()) ||
            std::ranges::any_of(model.work().strokes, [&](const analysis::Stroke& stroke) {
                return work::isOn(stroke, model.chosen());
            }));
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
        remark->setText(frameRemark(model));
        remark->setProperty("role", frameIsFlagged(model) ? "warning" : "muted");
        remark->style()->polish(remark);
    });
    QVBoxLayout* layout = column(pane, 4);
    layout->setContentsMargins(8, 10, 4, 4);
    layout->addLayout(flagBar(model));
    auto* sheet = new ContactSheet(model);
    layout->addWidget(sheet, 1);
    layout->addLayout(phaseBar(model, sheet));
    layout->addWidget(remark);
    layout->addLayout(correctionBar(model));
    return pane;
}

}  // namespace myofield::ui
