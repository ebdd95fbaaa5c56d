#pragma once

#include <vector>

#include "core/base/volume.hpp"
#include "core/methods/network/cpu/workers.hpp"
#include "core/methods/network/pixel.hpp"

namespace myofield::network::cpu {

/// A layer as a matrix product.
struct Layer {
    Product product;
    std::vector<float> biases;
};

/// For convolve().
Layer winogradLayer(const Convolution& convolution);
/// For the other layers. A row holds the channels of each tap in turn.
Layer directLayer(const Convolution& convolution);

/// A 3 x 3 convolution, and ReLU.
void convolve(Workers& workers, const Layer& layer, FrameRange frames, const Features& in,
              const Features& out);
/// The same, at every second pixel of `in`.
void convolveStrided(Workers& workers, const Layer& layer, FrameRange frames, const Features& in,
                     const Features& out);
/// Adds a 1 x 1 convolution over each frame and its neighbours in a stack of `slices`, and ReLU.
void mixSlices(Workers& workers, const Layer& layer, FrameRange frames, int slices,
               const Features& in, const Features& out);
/// Adds a 1 x 1 convolution of each coarse pixel to the four pixels of `skip` that it covers.
void addUpsampled(Workers& workers, const Layer& layer, FrameRange frames, const Features& coarse,
                  const Features& skip);

/// The first and last layers, which have too few inputs or outputs for a matrix product.
class OuterLayers {
public:
    OuterLayers(const Convolution& first, const Convolution& head);

    void readImages(int threads, FrameRange frames, const Volume<float>& images,
                    const Features& out) const;
    void classify(int threads, FrameRange frames, const Features& in, Volume<Shares>& shares) const;

private:
    std::vector<float> firstWeights_;  ///< [tap, output]
    std::vector<float> firstBiases_;
    Convolution head_;
};

}  // namespace myofield::network::cpu
