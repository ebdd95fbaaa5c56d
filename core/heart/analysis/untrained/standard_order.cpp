// The wall searches start in one phase and walk outwards, so their result depends on where they
// start. They are therefore given every stack in an order that its images alone decide.

#include <algorithm>

#include "core/heart/analysis/key_phases.hpp"
#include "core/heart/analysis/untrained/locate.hpp"
#include "core/heart/analysis/untrained/untrained.hpp"

namespace myofield::analysis {
namespace {

constexpr double usualLvRadiusMm = 36;
/// If the LV turns out this much fuller in another phase, the searches start again from there.
constexpr double muchFuller = 1.15;

/// Another order of a stack's frames.
struct Order {
    Extent extent;
    bool reversed = false;
    int firstPhase = 0;

    bool changesNothing() const { return !reversed && firstPhase == 0; }
    int slice(int from) const { return reversed ? extent.slices - 1 - from : from; }
    FrameIndex operator()(FrameIndex from) const {
        return {slice(from.slice), (from.phase - firstPhase + extent.phases) % extent.phases};
    }
    Order inverse() const {
        return {extent, reversed, (extent.phases - firstPhase) % extent.phases};
    }
};

template <class T>
Volume<T> inOrder(const Volume<T>& volume, const Order& order) {
    if (volume.extent() != order.extent) return {};
    Volume<T> other(volume.extent());
    for (int phase = 0; phase < volume.phases(); ++phase) {
        for (int slice = 0; slice < volume.slices(); ++slice) {
            const FrameIndex to = order({slice, phase});
            other.setFrame(to.slice, to.phase, volume.frame(slice, phase));
        }
    }
    return other;
}

Request inOrder(const Request& given, const Order& order) {
    Request request = given;
    if (order.changesNothing()) return request;
    auto stack =
        std::make_shared<Stack>(Stack{inOrder(given.stack->pixels, order), given.stack->geometry});
    stack->inverted = given.stack->inverted;
    if (order.reversed) std::ranges::reverse(stack->geometry.origins);
    request.stack = std::move(stack);
    request.labels = inOrder(given.labels, order);
    for (std::optional<Click>* click : {&request.lv, &request.rv}) {
        if (*click) (*click)->slice = order.slice((*click)->slice);
    }
    for (Stroke& stroke : request.strokes) {
        const FrameIndex to = order({stroke.mark.slice, stroke.mark.phase});
        stroke.mark.slice = to.slice;
        stroke.mark.phase = to.phase;
    }
    for (StructureFrame& at : request.corrected) at.frame = order(at.frame);
    return request;
}

Result inOrder(Result result, const Order& order) {
    if (order.changesNothing() || result.labels.empty()) return result;
    result.labels = inOrder(result.labels, order);
    for (Doubt& doubt : result.doubts) doubt.frame = order(doubt.frame);
    std::ranges::stable_sort(result.doubts, {}, &Doubt::frame);
    for (int* slice : {&result.baseSlice, &result.apexSlice, &result.lv.slice})
        *slice = order.slice(*slice);
    if (result.rv) result.rv->slice = order.slice(result.rv->slice);
    result.baseFirst = result.baseFirst != order.reversed;
    return result;
}

/// The blood of the atria and the great vessels usually makes the basal end the brighter one.
bool brighterEndIsLast(const Volume<float>& pixels, int phase) {
    double lean = 0;
    for (int slice = 0; slice < pixels.slices() / 2; ++slice) {
        const ImageView<const float> near = pixels.frame(slice, phase);
        const ImageView<const float> far = pixels.frame(pixels.slices() - 1 - slice, phase);
        for (int y = near.rows / 4; y < near.rows - near.rows / 4; ++y) {
            for (int x = near.columns / 4; x < near.columns - near.columns / 4; ++x)
                lean += far(x, y) - near(x, y);
        }
    }
    return lean > 0;
}

Order standardOrder(const Request& request, const Backend& backend) {
    const Stack& stack = *request.stack;
    const int typical = typicalPhase(stack, backend.threads());
    Order order{stack.pixels.extent(), brighterEndIsLast(stack.pixels, typical)};
    if (stack.pixels.phases() == 1) return order;
    Click middle = request.lv.value_or(Click());
    if (!request.lv) {
        wall::Searcher searcher(backend);
        middle = findLeft(stack, {typical, order.reversed}, searcher);
    }
    order.firstPhase = guessExtremes(stack, middle, usualLvRadiusMm, backend.threads()).fullest;
    return order;
}

}  // namespace

Result analyzeUntrained(const Request& request, const Run& run) {
    const Stopwatch ordering;
    Order order = standardOrder(request, run.backend);
    run.times.push_back({"order", ordering.seconds()});

    double shown = -1;
    const Preview restored = [&](Progress progress) {
        if (progress.share <= shown) return;
        shown = progress.share;
        progress.labels = inOrder(progress.labels, order.inverse());
        run.preview(std::move(progress));
    };
    const auto search = [&] {
        const Run own{run.options, run.backend, run.control, run.preview ? restored : run.preview,
                      run.times};
        return inOrder(searchWalls(inOrder(request, order), own), order.inverse());
    };
    Result result = search();
    if (result.labels.empty()) return result;

    std::vector<double> curve(order.extent.phases);
    for (int phase = 0; phase < order.extent.phases; ++phase) {
        const std::span labels(result.labels.frame(0, phase).data, order.extent.onePhase().size());
        curve[phase] = static_cast<double>(std::ranges::count(labels, LvCavity));
    }
    const int fullest = extremesOf(curve).fullest;
    if (curve[fullest] <= muchFuller * curve[order.firstPhase]) return result;
    order.firstPhase = fullest;
    return search();
}

}  // namespace myofield::analysis
