#include "ui/widgets/theme.hpp"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace myofield::ui {
namespace {

QByteArray resource(const QString& path) {
    QFile file(":/" + path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// Draws the vectors at whatever size the screen needs.
class TintedIcon : public QIconEngine {
public:
    TintedIcon(QByteArray svg, const QColor& colour) : svg_(std::move(svg)), colour_(colour) {}

    QIconEngine* clone() const override { return new TintedIcon(svg_, colour_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
               QIcon::State state) override {
        QColor colour = state == QIcon::On && colour_ == colours::text ? colours::accent : colour_;
        if (mode == QIcon::Disabled) colour = colours::line.lighter(170);
        QSvgRenderer(QByteArray(svg_).replace("currentColor", colour.name().toLatin1()))
            .render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        const int side = std::min(size.width(), size.height());
        QPixmap picture(side, side);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    QByteArray svg_;
    QColor colour_;
};

QPalette darkPalette() {
    QPalette palette(colours::raised, colours::panel);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colours::text);
        palette.setColor(QPalette::Disabled, role, colours::line.lighter(190));
    }
    palette.setColor(QPalette::Base, colours::backdrop.lighter(170));
    palette.setColor(QPalette::AlternateBase, colours::panel);
    palette.setColor(QPalette::PlaceholderText, colours::muted);
    palette.setColor(QPalette::Highlight, colours::accent.darker(170));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, colours::accent);
    return palette;
}

}  // namespace

void applyTheme() {
    QApplication::setStyle("Fusion");
    QApplication::setPalette(darkPalette());
    QFont font = QApplication::font();
    font.setFamilies(QStringList{"Inter"} + font.families());
    font.setPixelSize(12);
    QApplication::setFont(font);
    QApplication::setWindowIcon(icon("myofield"));

    QString sheet = resource("dark.qss");
    const std::pair<const char*, QColor> named[] = {
        {"@backdrop", colours::backdrop}, {"@panel", colours::panel},
        {"@raised", colours::raised},     {"@line", colours::line},
        {"@text", colours::text},         {"@muted", colours::muted},
        {"@accent", colours::accent},     {"@warning", colours::warning}};
    for (const auto& [name, colour] : named) sheet.replace(name, colour.name());
    qApp->setStyleSheet(sheet);
}

QIcon icon(const QString& name, const QColor& colour) {
    const QByteArray svg = resource("icons/" + name + ".svg");
    return svg.isEmpty() ? QIcon() : QIcon(new TintedIcon(svg, colour));
}

}  // namespace myofield::ui
