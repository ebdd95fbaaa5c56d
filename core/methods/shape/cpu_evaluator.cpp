#include "core/methods/shape/cpu_evaluator.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/vectorised.hpp"

namespace myofield::shape {

CpuEvaluator::CpuEvaluator(const Batch& batch, const Target& target)
    : samples_(batch.samples),
      target_(target),
      strategy_(batch.strategy),
      indices_(samples_.count) {
    for (auto* array :
         {&leaderBlend_.values, &blend_.values, &leaderSampled_, &sampled_, &across_, &down_}) {
        array->resize(samples_.count);
    }
    above_.resize(2 * sampled_.size());
    below_.resize(2 * sampled_.size());
}

void CpuEvaluator::evaluate(const float* population, int first, int end, int step,
                            float* energies) {
    leaderBlended_ = false;
    bool leaderPlaced = false;
    for (int candidate = first; candidate < end; ++candidate) {
        const float* genes = population + candidate * strategy_.genes;
        const Placement placement(target_, genes, strategy_.form);
        const bool moved = !std::equal(genes, genes + PoseGenes, population);
        float* sampled = (moved ? sampled_ : leaderSampled_).data();
        if (moved || !std::exchange(leaderPlaced, true)) sampleTarget(placement, sampled);
        const Blend& blend = blendOf(genes + PoseGenes, population + PoseGenes);
        energies[candidate] =
            strategy_.form == Form::Published
                ? compare(PublishedEnergy(target_, step), placement, blend, sampled)
                : compare(RobustEnergy(target_, step), placement, blend, sampled);
    }
}

const CpuEvaluator::Blend& CpuEvaluator::blendOf(const float* genes, const float* leader) {
    int changes = 0;
    int changed = 0;
    for (int model = 0; model < samples_.models; ++model) {
        if (genes[model] == leader[model]) continue;
        ++changes;
        changed = model;
    }
    const float added = shareOf(genes[changed]) - shareOf(leader[changed]);
    const bool near = changes == 0 || (changes == 1 && strategy_.form == Form::Default);
    if (near && !std::exchange(leaderBlended_, true)) blendAll(leader, leaderBlend_);
    if (changes == 0) return leaderBlend_;
    // An update rounds a little differently, which the published search would take for a gain. So
    // would any search, if the update cancelled most of the blend.
    if (!near || added < -0.9F * leaderBlend_.shares) {
        blendAll(genes, blend_);
        return blend_;
    }
    blend_.shares = leaderBlend_.shares + added;
    blend_.squares =
        leaderBlend_.squares + added * (shareOf(genes[changed]) + shareOf(leader[changed]));
    vectorised([added, count = samples_.count, from = leaderBlend_.values.data(),
                distances = samples_.distances(changed), to = blend_.values.data()] {
#pragma omp simd
        for (int i = 0; i < count; ++i) to[i] = from[i] + added * distances[i];
    });
    return blend_;
}

void CpuEvaluator::blendAll(const float* genes, Blend& blend) const {
    constexpr int together = 4;
    blend.shares = blend.squares = 0;
    std::fill(blend.values.begin(), blend.values.end(), 0.0F);
    for (int first = 0; first < samples_.models; first += together) {
        std::array<float, together> shares{};
        std::array<const float*, together> rows{};
        for (int k = 0; k < together; ++k) {
            if (first + k < samples_.models) shares[k] = shareOf(genes[first + k]);
            rows[k] = samples_.distances(std::min(first + k, samples_.models - 1));
            blend.shares += shares[k];
            blend.squares += shares[k] * shares[k];
        }
        vectorised([shares, rows, count = samples_.count, values = blend.values.data()] {
            const auto weights = shares;
#pragma omp simd
            for (int i = 0; i < count; ++i) {
                values[i] += weights[0] * rows[0][i] + weights[1] * rows[1][i] +
                             weights[2] * rows[2][i] + weights[3] * rows[3][i];
            }
        });
    }
}

/// Only the middle pass is not vectorised, and it fetches two pixels with each load.
void CpuEvaluator::sampleTarget(Placement placement, float* sampled) {
    vectorised([&] {
        const Placement own = placement;
        const Samples samples = samples_;
        const ImageView<const float> distance = target_.distance;
        int* indices = indices_.data();
        float* across = across_.data();
        float* down = down_.data();
        float* above = above_.data();
        float* below = below_.data();
#pragma omp simd
        for (int i = 0; i < samples.count; ++i) {
            const auto [index, x, y] = own.locate(distance, samples.x()[i], samples.y()[i]);
            indices[i] = index;
            across[i] = x;
            down[i] = y;
        }
#pragma GCC unroll 4
        for (std::ptrdiff_t i = 0; i < samples.count; ++i) {
            const float* pixel = distance.data + indices[i];
            std::memcpy(above + 2 * i, pixel, 2 * sizeof(float));
            std::memcpy(below + 2 * i, pixel + distance.columns, 2 * sizeof(float));
        }
#pragma omp simd
        for (std::ptrdiff_t i = 0; i < samples.count; ++i) {
            sampled[i] = interpolate(above[2 * i], above[2 * i + 1], below[2 * i], below[2 * i + 1],
                                     across[i], down[i]);
        }
    });
}

template <class Energy>
float CpuEvaluator::compare(Energy energy, const Placement& placement, const Blend& blend,
                            const float* sampled) const {
    const float perShare = 1 / blend.shares;
    Sums sums{};
    vectorised([&] {
        const Energy own = energy;
        const float weight = perShare;
        const float scale = placement.scale;
        const int count = samples_.count;
        const float* blended = blend.values.data();
        const float* target = sampled;
        float misfit = 0;
        float match = 0;
        float band = 0;
        float overlap = 0;
        float area = 0;
#pragma omp simd reduction(+ : misfit, match, band, overlap, area)
        for (int i = 0; i < count; ++i) {
            const auto [ownMisfit, ownMatch, ownBand, ownOverlap, ownArea] =
                own.at(weight * blended[i], target[i], scale);
            misfit += ownMisfit;
            match += ownMatch;
            band += ownBand;
            overlap += ownOverlap;
            area += ownArea;
        }
        sums = {misfit, match, band, overlap, area};
    });
    return energy.total(sums, placement, blend.squares * perShare * perShare);
}

}  // namespace myofield::shape
