#include "tests/ui/layout_faults.hpp"

#include <QAbstractButton>
#include <QAbstractSpinBox>
#include <QComboBox>
#include <QGraphicsTextItem>
#include <QGraphicsView>
#include <QLabel>
#include <QLayout>
#include <QLineEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QStyleOptionComboBox>

namespace myofield::test {
namespace {

QString nameOf(const QWidget& widget) {
    return QString("%1 '%2'").arg(
        widget.metaObject()->className(),
        widget.objectName().isEmpty() ? widget.property("text").toString() : widget.objectName());
}

bool labelFits(const QLabel& label) {
    if (!label.wordWrap()) return label.sizeHint().boundedTo(label.size()) == label.sizeHint();
    if (label.textFormat() != Qt::PlainText)
        return label.heightForWidth(label.width()) <= label.height();
    const QRect room = label.contentsRect();
    const QRect needed = label.fontMetrics().boundingRect(room, Qt::TextWordWrap, label.text());
    return label.text().isEmpty() ||
           (needed.width() <= room.width() && needed.height() <= room.height());
}

bool choiceFits(const QComboBox& box) {
    QStyleOptionComboBox option;
    option.initFrom(&box);
    const QRect room = box.style()->subControlRect(QStyle::CC_ComboBox, &option,
                                                   QStyle::SC_ComboBoxEditField, &box);
    return box.fontMetrics().horizontalAdvance(box.currentText()) <= room.width();
}

/// Qt Charts puts three dots in a label that has no room.
bool chartFits(const QGraphicsView& chart) {
    return std::ranges::none_of(chart.items(), [](QGraphicsItem* item) {
        const auto* text = qgraphicsitem_cast<QGraphicsTextItem*>(item);
        return text != nullptr && text->isVisible() && text->toPlainText().endsWith("...");
    });
}

bool contentFits(const QWidget& widget) {
    if (const auto* label = qobject_cast<const QLabel*>(&widget)) return labelFits(*label);
    if (const auto* box = qobject_cast<const QComboBox*>(&widget)) return choiceFits(*box);
    if (const auto* chart = qobject_cast<const QGraphicsView*>(&widget)) return chartFits(*chart);
    if (qobject_cast<const QAbstractButton*>(&widget) != nullptr) {
        return widget.sizeHint().boundedTo(widget.size()) == widget.sizeHint();
    }
    if (const auto* number = qobject_cast<const QAbstractSpinBox*>(&widget)) {
        return widget.fontMetrics().horizontalAdvance(number->text()) <=
               widget.findChild<QLineEdit*>()->width();
    }
    if (const auto* area = qobject_cast<const QAbstractScrollArea*>(&widget)) {
        return area->horizontalScrollBar()->maximum() == 0;
    }
    return true;
}

void inspect(const QWidget& parent, QStringList& faults) {
    if (!contentFits(parent)) faults << nameOf(parent) + " is too small for what it shows";
    const bool scrolls = qobject_cast<QScrollArea*>(parent.parentWidget()) != nullptr;
    QWidgetList placed;
    for (QWidget* child : parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (!child->isVisible() || child->isWindow() || child->size().isEmpty()) continue;
        const QRect place = child->geometry();
        if (scrolls ? place.width() > parent.width() : !parent.rect().contains(place)) {
            faults << nameOf(*child) + " sticks out of " + nameOf(parent);
        }
        inspect(*child, faults);
        // Messages float above the picture on purpose.
        if (parent.layout() == nullptr || child->property("role") == "banner") continue;
        for (const QWidget* other : placed) {
            if (other->geometry().intersects(place)) {
                faults << nameOf(*child) + " overlaps " + nameOf(*other);
            }
        }
        placed << child;
    }
}

}  // namespace

QStringList layoutFaults(const QWidget& window) {
    QStringList faults;
    inspect(window, faults);
    return faults;
}

}  // namespace myofield::test
