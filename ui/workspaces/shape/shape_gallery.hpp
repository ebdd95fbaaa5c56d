#pragma once

#include <QListWidget>

#include "core/methods/shape/library.hpp"

namespace myofield::ui {

/// A library's shapes as a grid of pictures, all at one scale.
class ShapeGallery : public QListWidget {
public:
    ShapeGallery();

    /// `weights` are those of a fit, or empty. A shape is filled more strongly the more it counts.
    void showShapes(const shape::Library& library, const std::vector<double>& weights);
    /// Ascending.
    std::vector<int> chosen() const;

private:
    shape::Library library_;
    std::vector<double> weights_;
};

}  // namespace myofield::ui
