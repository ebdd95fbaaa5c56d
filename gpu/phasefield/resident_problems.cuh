#pragma once

#include "core/methods/phasefield/evolution.hpp"
#include "gpu/linear/joined.hpp"
#include "gpu/runtime/memory.cuh"

namespace myofield::gpu {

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
        std::size_t pixels = 0;
        sources_.reserve(3 * problems.size());
        for (const auto part : {&Problem::start, &Problem::forcing, &Problem::edges}) {
            for (const Problem& problem : problems) {
                pixels += sources_.emplace_back((problem.*part).view()).size();
            }
        }
        values_ = DeviceBuffer<float>(pixels);
        uploadJoined(values_.data(), sources_, threads);

        float* next = values_.data();
        const auto place = [&](const Image<float>& image) {
            return image.empty() ? nullptr : std::exchange(next, next + image.size());
        };
        for (std::size_t i = 0; i < problems.size(); ++i) {
            images_[i].field = {place(problems[i].start), sources_[i].columns, sources_[i].rows};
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
