#include "ui/workspaces/motion/field_painting.hpp"

#include <QImage>
#include <QPainter>

#include "core/base/masks.hpp"
#include "core/methods/motion/maps.hpp"
#include "ui/model/pictures.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

constexpr double longestShownMm = 12;

/// Pixels between arrows or grid lines, so that they lie about that far apart on the screen.
int pixelsPer(double screenUnits, double unitsPerPixel) {
    return std::max(1, static_cast<int>(std::lround(screenUnits / unitsPerPixel)));
}

QPointF movedOnScreen(const Scene& scene, const motion::SliceField& shifts, int x, int y) {
    return scene.at(ImagePoint{x + static_cast<double>(shifts.x(x, y)),
                               y + static_cast<double>(shifts.y(x, y))});
}

/// Colours each pixel of the scene's phase by the value at the place that its tissue came from.
template <class Colour>
QImage movedPicture(const motion::SliceField& shifts, const Image<float>& values, Colour colour) {
    constexpr int inversionSteps = 4;
    QImage picture(values.columns(), values.rows(), QImage::Format_ARGB32);
    for (int y = 0; y < values.rows(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(picture.scanLine(y));
        for (int x = 0; x < values.columns(); ++x) {
            auto fromX = static_cast<float>(x);
            auto fromY = static_cast<float>(y);
            const bool still = shifts.x(x, y) == 0 && shifts.y(x, y) == 0;
            for (int step = 0; step < inversionSteps && !still; ++step) {
                const float shiftX = sampleLinear(shifts.x, fromX, fromY);
                fromY = static_cast<float>(y) - sampleLinear(shifts.y, fromX, fromY);
                fromX = static_cast<float>(x) - shiftX;
            }
            line[x] = colour(sampleLinear(values, fromX, fromY));
        }
    }
    return picture;
}

/// Clear at `neutral`, so that tissue which does nothing stays visible.
void paintMap(const Scene& scene, const motion::Field& field, const Image<float>& values,
              ColourMap map, double highest, double neutral, const QString& legend) {
    std::array<QRgb, 256> palette{};
    for (int i = 0; i < 256; ++i) {
        QColor colour = mapColour(map, i / 255.0);
        colour.setAlphaF(
            static_cast<float>(std::min(0.65, 6 * std::abs(i / 255.0 - neutral / highest))));
        palette[i] = colour.rgba();
    }
    scene.drawPicture(movedPicture(field.slice(scene.slice), values, [&](float value) {
        return palette[std::lround(std::clamp(value / highest, 0.0, 1.0) * 255)];
    }));

    const QRectF bar(scene.viewport.right() - 172, scene.viewport.bottom() - 58, 160, 8);
    QLinearGradient ramp(bar.topLeft(), bar.topRight());
    for (int stop = 0; stop <= 8; ++stop) ramp.setColorAt(stop / 8.0, mapColour(map, stop / 8.0));
    scene.painter.fillRect(bar, ramp);
    scene.drawText(bar.topLeft(), Qt::AlignLeft | Qt::AlignBottom, "0");
    scene.drawText(bar.topRight(), Qt::AlignRight | Qt::AlignBottom, legend);
}

std::vector<Contour> carriedOutlines(const motion::Field& field, MaskView mask, int slice) {
    std::vector<Contour> contours = fairOutlines(mask);
    for (Contour& contour : contours) {
        for (ImagePoint& point : contour) point = field.carry(point, slice);
    }
    return contours;
}

}  // namespace

void paintArrows(const Scene& scene, const motion::Field& field) {
    constexpr double shortestOnScreen = 2;
    const motion::SliceField shifts = field.slice(scene.slice);
    const double pitch = std::max(20.0, 4 * scene.unitsPerMm());  // or long arrows would merge
    const int stepX = pixelsPer(pitch, scene.toScreen.m11());
    const int stepY = pixelsPer(pitch, scene.toScreen.m22());
    for (int y = stepY / 2; y < shifts.x.rows(); y += stepY) {
        for (int x = stepX / 2; x < shifts.x.columns(); x += stepX) {
            const QLineF shaft(movedOnScreen(scene, shifts, x, y),
                               scene.at(ImagePoint{x * 1.0, y * 1.0}));
            if (shaft.length() < shortestOnScreen || !scene.viewport.contains(shaft.p1())) continue;
            const double share = shaft.length() / scene.unitsPerMm() / longestShownMm;
            scene.painter.setPen(QPen(mapColour(ColourMap::Sequential, 0.45 + 0.55 * share), 1.2));
            scene.painter.drawLine(shaft);
            for (const double turn : {-28.0, 28.0}) {
                const QLineF barb =
                    QLineF::fromPolar(std::min(5.0, shaft.length() / 2), shaft.angle() + turn);
                scene.painter.drawLine(barb.translated(shaft.p1()));
            }
        }
    }
}

void paintWarpedGrid(const Scene& scene, const motion::Field& field) {
    const motion::SliceField shifts = field.slice(scene.slice);
    const int columns = shifts.x.columns();
    const int rows = shifts.x.rows();
    const int stepX = std::max(2, pixelsPer(16, scene.toScreen.m11()));
    const int stepY = std::max(2, pixelsPer(16, scene.toScreen.m22()));
    QColor colour = colours::accent;
    colour.setAlpha(170);
    scene.painter.setPen(QPen(colour, 0));
    QPolygonF line;
    for (int y = 0; y < rows; y += stepY) {
        line.clear();
        for (int x = 0; x < columns; ++x) line << movedOnScreen(scene, shifts, x, y);
        scene.painter.drawPolyline(line);
    }
    for (int x = 0; x < columns; x += stepX) {
        line.clear();
        for (int y = 0; y < rows; ++y) line << movedOnScreen(scene, shifts, x, y);
        scene.painter.drawPolyline(line);
    }
}

void paintMagnitude(const Scene& scene, const motion::Field& field) {
    paintMap(scene, field, motion::magnitudeMap(field, scene.slice), ColourMap::Sequential,
             longestShownMm, 0, QString("%1 mm").arg(longestShownMm));
}

void paintJacobian(const Scene& scene, const motion::Field& field) {
    paintMap(scene, field, motion::jacobianMap(field, scene.slice), ColourMap::Diverging, 2, 1,
             "2 × area");
}

void paintDoubts(const Scene& scene, const motion::Field& field, const Mask& doubts) {
    const auto flag = [&](motion::Doubt doubt, const QColor& colour) {
        scene.drawContours(carriedOutlines(field, maskOfLabel(doubts, doubt), scene.slice), colour,
                           0.25, Qt::DashLine);
    };
    flag(motion::PoorlyMatched, colours::warning);
    flag(motion::Folded, Qt::magenta);
}

void paintCarriedLabels(const Scene& scene, const motion::Field& field, MaskView labels) {
    const auto outline = [&](Label label, const QColor& colour) {
        const Mask region = withHolesFilled(maskOfLabel(labels, label));
        scene.drawContours(carriedOutlines(field, region, scene.slice), colour);
    };
    outline(RvCavity, colours::rv);
    outline(LvMyocardium, colours::myocardium);
    outline(LvCavity, colours::lv);
}

void paintLeftOut(const Scene& scene, const motion::Field& field, MaskView wall) {
    if (countInside(wall) == 0) return;
    scene.drawContours(carriedOutlines(field, wall, scene.slice), Qt::lightGray, 0.55, Qt::DotLine);
    scene.drawText({scene.viewport.center().x(), scene.viewport.bottom() - 40},
                   Qt::AlignHCenter | Qt::AlignBottom, "The grey wall counts for no strain");
}

}  // namespace myofield::ui
