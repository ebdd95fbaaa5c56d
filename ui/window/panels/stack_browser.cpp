#include "ui/window/panels/stack_browser.hpp"

#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>

#include "core/base/text.hpp"
#include "core/heart/longaxis/tracks.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

constexpr QSize thumbnailSize(116, 88);
enum StackRole { Thumbnail = Qt::UserRole, SizeText, DateText, HasWarnings };

/// The middle of the middle slice, at twice the size for dense screens.
QImage thumbnailOf(const Stack& stack) {
    const auto frame = stack.pixels.frame(stack.pixels.slices() / 2);
    const Spacing spacing = stack.geometry.spacing;
    const double mmPerUnit = 0.8 * std::min(frame.columns * spacing.x / thumbnailSize.width(),
                                            frame.rows * spacing.y / thumbnailSize.height());
    const int columns = qCeil(thumbnailSize.width() * mmPerUnit / spacing.x);
    const int rows = qCeil(thumbnailSize.height() * mmPerUnit / spacing.y);
    const Image<float> middle =
        crop(frame, {(frame.columns - columns) / 2, (frame.rows - rows) / 2, columns, rows});
    return greyPicture(middle, automaticWindow(middle, stack.inverted))
        .scaled(2 * thumbnailSize, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

QString counted(std::ptrdiff_t count, const char* noun) {
    return QString("%1 %2%3").arg(count).arg(noun, count == 1 ? "" : "s");
}

class StackDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
        return thumbnailSize + QSize(12, index.data(DateText).toString().isEmpty() ? 46 : 60);
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        painter->save();
        painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
        const QRect picture(
            {option.rect.center().x() - thumbnailSize.width() / 2 + 1, option.rect.top() + 6},
            thumbnailSize);
        painter->drawImage(picture, index.data(Thumbnail).value<QImage>());
        const bool chosen = option.state.testFlag(QStyle::State_Selected);
        painter->setPen(QPen(chosen ? colours::accent : colours::line, 2));
        painter->drawRoundedRect(picture, 3, 3);
        if (index.data(HasWarnings).toBool()) {
            icon("warning", colours::warning)
                .paint(painter, picture.right() - 20, picture.top() + 3, 18, 18);
        }
        QFont font = option.font;
        font.setPixelSize(11);
        painter->setFont(font);
        const auto line = [&](int role, int offset, const QColor& colour) {
            painter->setPen(colour);
            painter->drawText(picture.bottomLeft() + QPoint(0, offset),
                              painter->fontMetrics().elidedText(index.data(role).toString(),
                                                                Qt::ElideRight, picture.width()));
        };
        line(Qt::DisplayRole, 17, colours::text);
        line(SizeText, 31, colours::muted);
        line(DateText, 45, colours::muted);
        painter->restore();
    }
};

/// Why the stack cannot be measured, and then its warnings.
std::vector<std::string> stackNotices(const Stack& stack) {
    std::vector<std::string> notices = stack.unusable;
    notices.insert(notices.end(), stack.warnings.begin(), stack.warnings.end());
    return notices;
}

/// A long-axis view is called by what its plane shows, once that is known.
QString stackTitle(const Stack& stack, const work::Exam& exam) {
    for (const work::Work& work : exam.stacks) {
        if (!work.longAxis) continue;
        for (const longaxis::View& view : work.longAxis->views) {
            if (view.stack.get() == &stack) return nameOf(view.chambers);
        }
    }
    return stack.description.empty() ? "Untitled" : qt(stack.description);
}

QListWidgetItem* itemOf(const Stack& stack) {
    const QString title = stackTitle(stack, {});
    auto* item = new QListWidgetItem(title.simplified());
    item->setData(Thumbnail, thumbnailOf(stack));
    QString size = counted(stack.pixels.slices(), "slice");
    if (stack.pixels.phases() > 1) size += ", " + counted(stack.pixels.phases(), "phase");
    item->setData(SizeText, size);
    item->setData(DateText, qt(stack.date));
    const std::vector<std::string> notices = stackNotices(stack);
    item->setData(HasWarnings, !notices.empty());
    item->setToolTip(
        plainTip(QString("%1\n%2\n%3")
                     .arg(title, qt(toText(stack.pixels.extent())), qt(join(notices, "\n")))
                     .trimmed()));
    return item;
}

/// The first few, so that the message fits the screen.
QString shortList(QStringList lines) {
    constexpr int most = 8;
    if (const auto rest = lines.size() - most; rest > 0) {
        lines.resize(most);
        lines << QString("and %1 more").arg(rest);
    }
    return lines.join('\n');
}

}  // namespace

QWidget* makeStackBrowser(Session& session) {
    Document& document = session.document;
    auto* browser = new QWidget;
    browser->setFixedWidth(thumbnailSize.width() + 22);
    auto* list = new QListWidget;
    list->setObjectName("Stacks");
    list->setItemDelegate(new StackDelegate(list));
    list->setFocusPolicy(Qt::TabFocus);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);

    const auto notices = [&document] {
        QStringList lines;
        for (const std::string& warning : stackNotices(*document.stack())) lines << qt(warning);
        for (const SkippedFile& skipped : document.study().skipped) {
            lines << qt(concat("Skipped ", skipped.file, ": ", skipped.reason));
        }
        return lines;
    };
    QPushButton* warnings = button("Warnings", {}, [&session, notices] {
        session.say(shortList(notices()), Session::Tone::Warning);
    });

    warnings->setProperty("role", "link");
    QVBoxLayout* layout = column(browser, 0);
    layout->setContentsMargins(0, 4, 0, 4);
    layout->addWidget(list);
    layout->addWidget(warnings);

    QObject::connect(&document, &Document::studyChanged, list, [&document, list] {
        const QSignalBlocker quiet(list);
        list->clear();
        for (const auto& stack : document.study().stacks) list->addItem(itemOf(*stack));
        list->setCurrentRow(document.stackIndex());
    });
    for (const auto signal : {&Document::studyChanged, &Document::edited}) {
        QObject::connect(&document, signal, list, [&document, list] {
            const auto& stacks = document.study().stacks;
            for (int i = 0; i < std::min<int>(list->count(), std::ssize(stacks)); ++i)
                list->item(i)->setText(stackTitle(*stacks[i], document.exam()).simplified());
        });
    }
    QObject::connect(&document, &Document::stackChanged, list, [=, &document] {
        const QSignalBlocker quiet(list);
        list->setCurrentRow(document.stackIndex());
        const QStringList lines = notices();
        warnings->setVisible(!lines.isEmpty());
        const auto doubts = std::ssize(stackNotices(*document.stack()));
        warnings->setText(doubts > 0 ? counted(doubts, "warning")
                                     : counted(lines.size(), "file") + " skipped");
        warnings->setIcon(doubts > 0 ? icon("warning", colours::warning) : QIcon());
        warnings->setToolTip(plainTip(shortList(lines)));
    });
    QObject::connect(list, &QListWidget::currentRowChanged, list, [&document](int index) {
        if (index >= 0 && index != document.stackIndex()) document.showStack(index);
    });
    return browser;
}

}  // namespace myofield::ui
