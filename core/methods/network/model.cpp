#include "core/methods/network/model.hpp"

#include "core/base/error.hpp"
#include "core/compute/backend.hpp"
#include "core/methods/network/kernels.hpp"

namespace myofield::network {

Model::Model(Weights weights, Metadata metadata, std::string digest)
    : weights_(std::move(weights)), metadata_(std::move(metadata)), digest_(std::move(digest)) {
    metadata_.try_emplace("licence");
    for (const char* key : {"name", "spacing_mm"}) {
        if (metadata_[key].empty()) fail("the model's metadata has no '", key, "'");
    }
    // Wide enough for a mouse's heart, and narrow enough to catch metres or micrometres.
    constexpr double finestMm = 0.02;
    constexpr double coarsestMm = 10;
    const std::string& spacing = metadata_["spacing_mm"];
    spacingMm_ = parseNumber(spacing).value_or(0);
    if (!(spacingMm_ >= finestMm && spacingMm_ <= coarsestMm)) {
        fail("the model's spacing_mm must be a number from ", finestMm, " to ", coarsestMm,
             ", not '", spacing, "'");
    }
}

const Predictor& Model::predictor(const Backend& backend) const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const Predictor>& kept = predictors_[backend.name()];
    if (!kept) kept = backend.kernels<Kernels>()->prepare(weights_);
    return *kept;
}

}  // namespace myofield::network
