#pragma once

#include <future>

#include "core/base/volume.hpp"
#include "core/compute/backend.hpp"
#include "core/compute/run_control.hpp"
#include "core/methods/network/model.hpp"
#include "core/methods/network/pixel.hpp"
#include "core/methods/network/views.hpp"

namespace myofield::network {

/// The probability of each label at every pixel, or an empty volume if the run was cancelled.
///
/// The images are normalised, at the model's spacing, and their sides are multiples of
/// `sideMultiple`. Each phase is a stack by itself: its result depends neither on the other phases
/// nor on the count of threads. Several threads may call this at once.
Volume<Shares> predict(const Model& model, const Volume<float>& images, const Backend& backend,
                       RunControl& control);

/// The same in two halves: a GPU works between this call and get(), which leaves the host free.
/// The model, the images and `control` must outlive the future.
/// The result is the mean over the views.
std::future<Volume<Shares>> beginPrediction(const Model& model, const Volume<float>& images,
                                            const Backend& backend, RunControl& control,
                                            Views views = {});

}  // namespace myofield::network
