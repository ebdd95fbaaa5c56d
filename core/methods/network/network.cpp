#include "core/methods/network/network.hpp"

#include "core/base/error.hpp"
#include "core/methods/network/kernels.hpp"

namespace myofield::network {

Volume<Shares> predict(const Model& model, const Volume<float>& images, const Backend& backend,
                       RunControl& control) {
    return beginPrediction(model, images, backend, control).get();
}

std::future<Volume<Shares>> beginPrediction(const Model& model, const Volume<float>& images,
                                            const Backend& backend, RunControl& control,
                                            Views views) {
    if (images.empty() || images.columns() % sideMultiple != 0 ||
        images.rows() % sideMultiple != 0) {
        fail("the network needs images whose sides are multiples of ", sideMultiple, ", not ",
             toText(images.extent()));
    }
    return model.predictor(backend).begin(images, views, backend.threads(), control);
}

}  // namespace myofield::network
