#pragma once

#include <QObject>
#include <QTimer>

#include "ui/model/document.hpp"
#include "ui/model/pictures.hpp"

namespace myofield::ui {

/// What the reader is looking at. Each stack is shown again as it was left.
class ViewState : public QObject {
    Q_OBJECT

public:
    explicit ViewState(const Document& document);

    int slice() const { return slice_; }
    int phase() const { return phase_; }
    /// Slices stop at the ends, and phases go round.
    void showFrame(int slice, int phase);

    DisplayWindow window() const { return window_; }
    void setWindow(DisplayWindow window);
    /// 1 fits the whole image.
    double zoom() const { return zoom_; }
    ImagePoint centre() const { return centre_; }
    void lookAt(ImagePoint centre, double zoom);
    /// Fits the image, with the automatic window.
    void resetDisplay();

    /// A display aid that the canvas paints in place of the stack's pixels, through the same
    /// window; `note` says so on the image. Null restores the stack, as does a change of stack.
    void substitutePicture(std::shared_ptr<const Volume<float>> pixels, const QString& note);
    ImageView<const float> picture() const;
    const QString& pictureNote() const { return pictureNote_; }

    bool overlaysShown() const { return overlaysShown_; }
    void setOverlaysShown(bool shown);
    double brushRadiusMm() const { return brushRadiusMm_; }
    void setBrushRadiusMm(double radius);

    /// The frame, the window and the zoom.
    Json toJson() const;
    /// What is not of that form changes nothing.
    void restore(const Json& kept);

    bool playing() const { return cine_.isActive(); }
    void setPlaying(bool playing);

Q_SIGNALS:
    void frameChanged();
    /// The window, zoom, centre, overlays or brush changed.
    void displayChanged();
    void playingChanged();

private:
    const Document& document_;
    int slice_ = 0;
    int phase_ = 0;
    DisplayWindow window_;
    double zoom_ = 1;
    ImagePoint centre_;
    std::shared_ptr<const Volume<float>> substitute_;
    QString pictureNote_;
    bool overlaysShown_ = true;
    double brushRadiusMm_ = 3;
    QTimer cine_;
    std::map<int, Json> left_;  ///< by stack
};

}  // namespace myofield::ui
