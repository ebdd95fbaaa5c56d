#include "ui/workspaces/reading/contact_sheet.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "core/base/text.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

using analysis::FrameIndex;

constexpr QPoint sheetOrigin(22, 16);
constexpr int largestPitch = 160;
constexpr int readablePitch = 56;
constexpr int pairGap = 8;  ///< between one pair of ED and ES rows and the next

/// Sampled straight at the cell's size: hundreds of them are redrawn while results stream in.
QImage miniature(ImageView<const float> image, MaskView labels, Region region, DisplayWindow window,
                 int side) {
    const auto place = [side](int i, int first, int count) {
        return static_cast<float>(first - 0.5 + (i + 0.5) * count / side);
    };
    Image<float> small(side, side);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            small(x, y) = sampleLinear(image, place(x, region.x, region.columns),
                                       place(y, region.y, region.rows));
        }
    }
    QImage picture = greyPicture(small, window);
    std::array<QRgb, labelTable.size() + 1> tints{};
    for (const LabelInfo& info : labelTable) tints.at(info.label) = labelColour(info.label).rgb();
    for (int y = 0; labels.data != nullptr && y < side; ++y) {
        auto* line = reinterpret_cast<QRgb*>(picture.scanLine(y));
        for (int x = 0; x < side; ++x) {
            const std::uint8_t label = labels.clamped(qRound(place(x, region.x, region.columns)),
                                                      qRound(place(y, region.y, region.rows)));
            if (label == Background || label >= tints.size()) continue;
            const auto mix = [&](int (*channel)(QRgb)) {
                return (3 * channel(line[x]) + 2 * channel(tints[label])) / 5;
            };
            line[x] = qRgb(mix(qRed), mix(qGreen), mix(qBlue));
        }
    }
    return picture;
}

std::size_t hashOfRows(MaskView labels, Region region) {
    if (labels.data == nullptr) return 0;
    const std::uint8_t* first = &labels.clamped(0, region.y - 1);
    return qHashBits(first, &labels.clamped(labels.columns, region.y + region.rows) - first + 1);
}

void paintCorner(QPainter& painter, const QRectF& cell, const QColor& colour) {
    if (cell.isNull()) return;
    const double size = std::clamp(cell.width() / 2.6, 4.0, 14.0);
    painter.setPen(QPen(colour, 1));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(cell.adjusted(0.5, 0.5, -0.5, -0.5));
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    const QPointF corner = cell.topRight();
    painter.drawPolygon(QPolygonF({corner, corner - QPointF(size, 0), corner + QPointF(0, size)}));
}

}  // namespace

ContactSheet::ContactSheet(ReadingModel& model) : model_(model) {
    setObjectName("Contact sheet");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMinimumSize(120, 120);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    ViewState& view = model.session.view;
    connect(&model, &ReadingModel::changed, this, &ContactSheet::redraw);
    connect(&model.session.document, &Document::stackChanged, this,
            [this] { miniatures_.clear(); });
    connect(&view, &ViewState::frameChanged, this, &ContactSheet::followFrame);
    connect(&view, &ViewState::displayChanged, this, [this, &view] {
        if (std::exchange(window_, view.window()) != view.window()) redraw();
    });
}

void ContactSheet::showAllPhases(bool all) {
    allPhases_ = all;
    redraw();
    followFrame();
}

void ContactSheet::redraw() {
    const Grid layout = grid();
    const int room = viewport()->height() - sheetOrigin.y();
    verticalScrollBar()->setRange(0, std::max(0, layout.rows * layout.pitch - room));
    verticalScrollBar()->setPageStep(room);
    verticalScrollBar()->setSingleStep(layout.pitch / 2);
    cells_ = {};
    viewport()->update();
}

void ContactSheet::followFrame() {
    viewport()->update();
    if (model_.session.view.playing()) return;
    const QRect cell = cellOf(model_.frameOnShow());
    if (cell.isNull()) return;
    const int below = std::max(0, cell.bottom() + 2 - viewport()->height());
    const int above = std::max(0, sheetOrigin.y() - cell.top());
    verticalScrollBar()->setValue(verticalScrollBar()->value() + below - above);
}

ContactSheet::Grid ContactSheet::grid() const {
    const Extent extent = model_.session.document.stack()->pixels.extent();
    const int frames = extent.slices * extent.phases;
    const bool wrapped = extent.slices == 1 || extent.phases == 1;
    // Room is always left for the scroll bar, so that its coming changes nothing.
    const int across = width() - sheetOrigin.x() - verticalScrollBar()->sizeHint().width();
    if (!allPhases_ && !wrapped && model_.measured() && model_.measures().lv.esvMl) {
        Grid best{.wrapped = true, .paired = true};
        for (int columns = extent.slices; columns > 0; --columns) {
            const int rows = 2 * ((extent.slices + columns - 1) / columns);
            const int down = height() - sheetOrigin.y() - (rows / 2 - 1) * pairGap;
            const int pitch = std::min({across / columns, down / rows, largestPitch});
            if (pitch > best.pitch) best = {true, true, columns, rows, pitch, true};
        }
        return best;
    }
    const auto fitted = [&](bool slicesAcross, int columns) {
        const int rows = (frames + columns - 1) / columns;
        const int pitch = std::min(across / columns, (height() - sheetOrigin.y()) / rows);
        return Grid{slicesAcross, wrapped, columns, rows, std::clamp(pitch, 2, largestPitch)};
    };
    Grid best = std::ranges::max(fitted(false, extent.phases), fitted(true, extent.slices), {},
                                 &Grid::pitch);
    for (int columns = 2; wrapped && columns < frames; ++columns) {
        best = std::ranges::max(best, fitted(true, columns), {}, &Grid::pitch);
    }
    if (const int filling = std::min(across / best.columns, readablePitch);
        filling > best.pitch * 5 / 4)
        best.pitch = filling;
    return best;
}

QRect ContactSheet::cellOf(FrameIndex frame) const {
    return cellOf(frame, grid());
}

QRect ContactSheet::cellOf(FrameIndex frame, const Grid& layout) const {
    const Extent extent = model_.session.document.stack()->pixels.extent();
    int index = layout.slicesAcross ? frame.phase * extent.slices + frame.slice
                                    : frame.slice * extent.phases + frame.phase;
    int gaps = 0;
    if (layout.paired) {
        gaps = frame.slice / layout.columns * pairGap;
        const bool es = frame.phase == model_.measures().esPhase;
        if (!es && frame.phase != model_.measures().edPhase) return {};
        index = frame.slice + (frame.slice / layout.columns + es) * layout.columns;
    }
    return {sheetOrigin - QPoint(0, verticalScrollBar()->value() - gaps) +
                layout.pitch * QPoint(index % layout.columns, index / layout.columns),
            QSize(layout.pitch - 1, layout.pitch - 1)};
}

std::optional<FrameIndex> ContactSheet::frameAt(QPoint point) const {
    const Extent extent = model_.session.document.stack()->pixels.extent();
    const Grid layout = grid();
    for (int phase = 0; phase < extent.phases; ++phase) {
        for (int slice = 0; slice < extent.slices; ++slice) {
            const QRect cell = cellOf({slice, phase}, layout);
            if (!cell.isNull() && cell.adjusted(0, 0, 1, 1).contains(point))
                return FrameIndex{slice, phase};
        }
    }
    return std::nullopt;
}

const QImage& ContactSheet::miniatureOf(FrameIndex frame, int side) const {
    const Volume<float>& pixels = model_.session.document.stack()->pixels;
    miniatures_.resize(static_cast<std::size_t>(pixels.slices()) * pixels.phases());
    Miniature& kept = miniatures_[frame.phase * pixels.slices() + frame.slice];
    const MaskView labels = model_.labels(frame);
    const Region region = model_.heartRegion();
    const std::size_t hash = hashOfRows(labels, region);
    const DisplayWindow window = model_.session.view.window();
    if (kept.picture.width() != side || kept.labels != hash || kept.region != region ||
        kept.window != window) {
        kept = {miniature(pixels.frame(frame.slice, frame.phase), labels, region, window, side),
                hash, region, window};
    }
    return kept.picture;
}

void ContactSheet::paintCells(QPainter& painter, const Grid& layout) const {
    const Volume<float>& pixels = model_.session.document.stack()->pixels;
    const int side = qRound((layout.pitch - 1) * devicePixelRatioF());
    for (int slice = 0; slice < pixels.slices(); ++slice) {
        painter.setOpacity(model_.counts(slice) ? 1 : 0.3);
        for (int phase = 0; phase < pixels.phases(); ++phase) {
            const QRect cell = cellOf({slice, phase}, layout);
            if (!cell.intersects(viewport()->rect())) continue;
            painter.drawImage(cell, miniatureOf({slice, phase}, side));
            if (!layout.paired) continue;
            const char* name = phase == model_.measures().edPhase ? "ED" : "ES";
            const QString caption = QString("%1 %2").arg(name).arg(slice + 1);
            // Bright fat often lies in that corner.
            const QRect box(cell.topLeft(), painter.fontMetrics().size(0, caption) + QSize(6, 1));
            painter.fillRect(box, QColor(0, 0, 0, 170));
            painter.setPen(colours::text);
            painter.drawText(box, Qt::AlignCenter, caption);
        }
    }
    painter.setOpacity(1);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [at, maker] : model_.work().makers) {
        if (maker != work::Maker::Import)
            paintCorner(painter, cellOf(at.frame, layout), colours::accent);
    }
    for (const analysis::Flag& flag : model_.figures().review.flags) {
        paintCorner(painter, cellOf(flag.frame, layout), colours::warning);
    }
}

void ContactSheet::paintHeaders(QPainter& painter, const Grid& layout) const {
    const auto header = [&](FrameIndex frame, bool above, int number, const char* mark) {
        if (mark == nullptr && layout.pitch < 14 && number % 5 != 0) return;
        const QRect cell = cellOf(frame, layout);
        if (!above && cell.center().y() < sheetOrigin.y()) return;
        painter.setPen(mark != nullptr ? colours::accent : colours::muted);
        painter.drawText(above ? QRect(cell.x(), 0, cell.width(), sheetOrigin.y())
                               : QRect(0, cell.y(), sheetOrigin.x() - 2, cell.height()),
                         Qt::AlignCenter | Qt::TextDontClip,
                         mark != nullptr ? QString(mark) : QString::number(number));
    };
    const study::Measures* measures = model_.measured() ? &model_.measures() : nullptr;
    const Extent extent = model_.session.document.stack()->pixels.extent();
    for (int slice = 0; slice < extent.slices; ++slice) {
        const char* mark = nullptr;
        if (measures && slice == measures->apexSlice) mark = "apex";
        if (measures && slice == measures->baseSlice) mark = "base";
        header({slice, 0}, layout.slicesAcross, slice + 1, mark);
    }
    for (int phase = 0; phase < extent.phases; ++phase) {
        const char* mark = nullptr;
        if (measures && phase == measures->esPhase) mark = "ES";
        if (measures && phase == measures->edPhase) mark = "ED";
        header({0, phase}, !layout.slicesAcross, phase + 1, mark);
    }
}

void ContactSheet::paintEvent(QPaintEvent*) {
    const Grid layout = grid();
    const QRect belowHeader = viewport()->rect().adjusted(0, sheetOrigin.y() - 1, 0, 0);
    if (const QSize wanted = viewport()->size() * devicePixelRatioF(); cells_.size() != wanted) {
        cells_ = QPixmap(wanted);
        cells_.setDevicePixelRatio(devicePixelRatioF());
        cells_.fill(colours::panel);
        QPainter painter(&cells_);
        QFont small = font();
        small.setPixelSize(10);
        painter.setFont(small);
        if (!layout.wrapped) paintHeaders(painter, layout);
        painter.setClipRect(belowHeader);
        paintCells(painter, layout);
    }
    QPainter painter(viewport());
    painter.drawPixmap(0, 0, cells_);
    painter.setClipRect(belowHeader);
    painter.setPen(QPen(colours::text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    if (const QRect cell = cellOf(model_.frameOnShow(), layout); !cell.isNull())
        painter.drawRect(cell);
}

void ContactSheet::mousePressEvent(QMouseEvent* event) {
    if (const auto frame = frameAt(event->position().toPoint())) {
        model_.session.view.setPlaying(false);
        model_.session.view.showFrame(frame->slice, frame->phase);
    }
}

void ContactSheet::mouseMoveEvent(QMouseEvent* event) {
    mousePressEvent(event);
}

bool ContactSheet::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const auto frame = frameAt(help->pos())) {
        QString text = QString("Slice %1, phase %2").arg(frame->slice + 1).arg(frame->phase + 1);
        for (const analysis::Flag& flag : model_.figures().review.flags) {
            if (flag.frame != *frame) continue;
            text += qt(concat('\n', infoOf(flag.structure).name, ": ", join(flag.reasons, "; ")));
        }
        QToolTip::showText(help->globalPos(), plainTip(text), viewport(), cellOf(*frame));
    }
    return true;
}

}  // namespace myofield::ui
