#include "ui/widgets/parts.hpp"

#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

template <class Layout>
Layout* tight(QWidget* owner, int spacing) {
    auto* layout = new Layout(owner);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(spacing);
    return layout;
}

template <class Button>
Button* wired(const QString& text, const QIcon& picture, std::function<void()> clicked) {
    auto* made = new Button;
    made->setObjectName(text);
    made->setText(text);
    made->setIcon(picture);
    made->setFocusPolicy(Qt::TabFocus);  // a click leaves the keys with the image
    if (clicked) QObject::connect(made, &QAbstractButton::clicked, made, std::move(clicked));
    return made;
}

}  // namespace

QVBoxLayout* column(QWidget* owner, int spacing) {
    return tight<QVBoxLayout>(owner, spacing);
}

QHBoxLayout* row(QWidget* owner, int spacing) {
    return tight<QHBoxLayout>(owner, spacing);
}

QLabel* plainLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setIndent(0);
    label->setProperty("role", role);
    return label;
}

QLabel* heading(const QString& text) {
    return plainLabel(text.toUpper(), "heading");
}

QLabel* note(const QString& text) {
    QLabel* label = plainLabel(text, "muted");
    label->setWordWrap(true);
    label->setMinimumWidth(1);  // so that one long word cannot widen the panel
    return label;
}

QString plainTip(const QString& text) {
    return "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QPushButton* button(const QString& text, const QString& iconName, std::function<void()> clicked) {
    auto* made = wired<QPushButton>(text, icon(iconName), std::move(clicked));
    made->setAutoDefault(true);  // Enter presses it, since Space plays the cine
    return made;
}

QPushButton* primaryButton(const QString& text, const QString& iconName,
                           std::function<void()> clicked) {
    QPushButton* made = button(text, {}, std::move(clicked));
    made->setIcon(icon(iconName, colours::backdrop));
    made->setProperty("role", "primary");
    return made;
}

QToolButton* iconButton(const QString& text, const QString& iconName,
                        std::function<void()> clicked) {
    auto* made = wired<QToolButton>(text, icon(iconName), std::move(clicked));
    made->setIconSize({20, 20});
    made->setToolTip(text);
    return made;
}

QWidget* fold(const QString& title, QWidget* content, bool open) {
    auto* whole = new QWidget;
    auto* toggle = wired<QToolButton>(title.toUpper(), {}, {});
    toggle->setObjectName(title);
    toggle->setProperty("role", "fold");
    toggle->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toggle->setIconSize({12, 12});
    QVBoxLayout* layout = column(whole, 6);
    layout->addWidget(toggle);
    layout->addWidget(content);
    toggle->setCheckable(true);
    toggle->setChecked(open);
    const auto show = [toggle, content](bool shown) {
        toggle->setIcon(icon(shown ? "arrow-down" : "arrow-right", colours::muted));
        content->setVisible(shown);
    };
    QObject::connect(toggle, &QToolButton::toggled, content, show);
    show(open);
    return whole;
}

}  // namespace myofield::ui
