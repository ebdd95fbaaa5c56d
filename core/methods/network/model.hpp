#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/methods/network/weights.hpp"

// Reading or choosing a model starts neither OpenMP nor CUDA, so a process may fork afterwards.
namespace myofield {
class Backend;
}

namespace myofield::network {

class Predictor;

/// A trained U-Net. Several threads may use it at once.
class Model {
public:
    using Metadata = std::map<std::string, std::string>;

    /// Throws an Error unless `metadata` has a name and a plausible spacing_mm.
    Model(Weights weights, Metadata metadata, std::string digest);

    const std::string& name() const { return metadata_.at("name"); }
    /// Empty for a model whose maker stated none.
    const std::string& licence() const { return metadata_.at("licence"); }
    /// The size of the pixels that it was trained on, and expects.
    double spacingMm() const { return spacingMm_; }
    /// All that the file says about itself, made fit to print.
    const Metadata& metadata() const { return metadata_; }
    /// Eight hexadecimal digits that tell model files apart: the CRC-32 of the whole file.
    const std::string& digest() const { return digest_; }
    const Weights& weights() const { return weights_; }

    /// The weights as `backend` wants them. They are prepared on the first call, and kept.
    const Predictor& predictor(const Backend& backend) const;

private:
    Weights weights_;
    Metadata metadata_;
    std::string digest_;
    double spacingMm_ = 0;
    mutable std::mutex mutex_;
    mutable std::map<std::string, std::shared_ptr<const Predictor>> predictors_;
};

/// Reads a safetensors file. Throws an Error that names the file and what is wrong with it.
std::shared_ptr<const Model> readModel(const std::filesystem::path& path);

/// The model that a user chose. "none" gives null. "auto" gives the model that comes with Myofield,
/// which is read once, or null in a build without one. Anything else is a path.
std::shared_ptr<const Model> chooseModel(const std::string& choice);

}  // namespace myofield::network
