#pragma once

#include "core/methods/phasefield/evolution.hpp"
#include "gpu/linear/joined.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"

namespace myofield::gpu {

/// The start of problems that bring none.
struct StartFromForcing {
    float* field;
    const float* forcing;

    __device__ void operator()(std::size_t i) const { field[i] = forcing[i] > 0 ? 1 : 0; }
};

/// The images of a batch of problems, copied to the device in one go.
class ResidentProblems {
public:
    struct Images {
        ImageView<float> field;  ///< the start, until a solver overwrites it
        const float* forcing;
        const float* edges;  ///< null if g is 1 throughout
    };

    ResidentProblems(const std::vector<phasefield::Problem>& problems, int threads)
        : images_(problems.size()), threads_(threads) {
        using phasefield::Problem;
        // Missing starts take the room of their forcings, and are made on the device.
        const bool given = !problems.front().start.empty();
        const auto starts = given ? &Problem::start : &Problem::forcing;
        std::size_t pixels = 0;
        std::size_t made = 0;
        sources_.reserve(3 * problems.size());
        for (const auto part : {starts, &Problem::forcing, &Problem::edges}) {
            for (const Problem& problem : problems) {
                pixels += sources_.emplace_back((problem.*part).view()).size();
            }
            if (!given && made == 0) made = pixels;
        }
        values_ = DeviceBuffer<float>(pixels);
        uploadJoined(values_.data() + made,
                     std::span(sources_).subspan(given ? 0 : problems.size()), threads);
        forEach(made, "starting the phase field",
                StartFromForcing{values_.data(), values_.data() + made});

        float* next = values_.data();
        const auto place = [&](const Image<float>& image) {
            return image.empty() ? nullptr : std::exchange(next, next + image.size());
        };
        for (std::size_t i = 0; i < problems.size(); ++i) {
            images_[i].field = {place(problems[i].*starts), sources_[i].columns, sources_[i].rows};
        }
        for (std::size_t i = 0; i < problems.size(); ++i) {
            images_[i].forcing = place(problems[i].forcing);
        }
        for (std::size_t i = 0; i < problems.size(); ++i) {
            images_[i].edges = place(problems[i].edges);
        }
    }

    const Images& operator[](std::size_t problem) const { return images_[problem]; }

    std::vector<Image<float>> fields() const {
        return downloadJoined(values_.data(), std::span(sources_).first(images_.size()), threads_);
    }

private:
    std::vector<ImageView<const float>> sources_;
    std::vector<Images> images_;
    DeviceBuffer<float> values_;
    int threads_;
};

}  // namespace myofield::gpu
