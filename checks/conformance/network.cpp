#include <future>
#include <limits>

#include "checks/conformance/conformance.hpp"
#include "checks/conformance/network_fixtures.hpp"
#include "core/methods/network/kernels.hpp"

namespace myofield::conformance {
namespace {

using network::Shares;

constexpr network::Widths shippedWidths{16, 48, 96, 160, 224};
constexpr network::Widths narrowWidths{16, 16, 32, 16, 32};

Volume<Shares> predicted(const network::Model& model, const Volume<float>& images,
                         const Backend& backend) {
    RunControl control;
    return network::predict(model, images, backend, control);
}

void expectNaiveShares(const network::Widths& widths, Extent extent, const Backend& backend) {
    const auto model = randomModel(widths, 1);
    const Volume<float> images = randomStacks(extent, 2);
    const auto expected = naiveShares(model->weights(), images);
    const Volume<Shares> shares = predicted(*model, images, backend);
    expect(shares.extent() == extent, "the shares have the wrong size");
    // Rounding a share costs half a step. Half precision, with 11 bits, may cost one more.
    const double tolerance = backend.gpu() != nullptr ? 1.5 : 0.52;
    std::size_t soft = 0;
    for (std::size_t i = 0; i < shares.size(); ++i) {
        expectAllNear(shares[i], expected[i], tolerance, "a share of " + toText(extent));
        soft += std::ranges::max(shares[i]) < 230 ? 1 : 0;
    }
    expect(soft > shares.size() / 2, "the shares are too sure to show an error");
}

const Add naive({"network/matches-naive-loops", [](const Backend& backend) {
                     expectNaiveShares(shippedWidths, {48, 32, 3, 1}, backend);
                     expectNaiveShares({32, 16, 64, 80, 16}, {16, 48, 2, 2}, backend);
                     expectNaiveShares({48, 32, 16, 16, 16}, {16, 16, 1, 1}, backend);
                     expectNaiveShares(narrowWidths, {80, 112, 1, 1}, backend);
                 }});

// Wider than a GPU's tile of positions, so that the rows of its taps no longer overlap.
const Add wide({"network/spans-a-wide-frame", [](const Backend& backend) {
                    expectNaiveShares({32, 16, 16, 16, 16}, {528, 16, 1, 1}, backend);
                }});

const Add tall({"network/mixes-a-tall-stack", [](const Backend& backend) {
                    // Stacks that end with a whole batch, and within one.
                    for (const int slices : {24, 41})
                        expectNaiveShares(narrowWidths, {16, 16, slices, 1}, backend);
                }});

const Add alone({"network/a-phase-stands-alone", [](const Backend& backend) {
                     const auto model = randomModel(narrowWidths, 3);
                     const Volume<float> images = randomStacks({48, 16, 5, 7}, 4);
                     const Volume<Shares> together = predicted(*model, images, backend);
                     for (const int phase : {0, 2, 6}) {
                         expect(predicted(*model, images.copyOfPhase(phase), backend) ==
                                    together.copyOfPhase(phase),
                                "phase ", phase, " depends on its place in the batch");
                     }
                 }});

const Add overlapping({"network/predictions-may-overlap", [](const Backend& backend) {
                           const auto model = randomModel(narrowWidths, 3);
                           const Volume<float> first = randomStacks({64, 48, 9, 12}, 4);
                           const Volume<float> second = randomStacks({32, 48, 5, 2}, 5);
                           RunControl control;
                           auto earlier = network::beginPrediction(*model, first, backend, control);
                           network::beginPrediction(*model, first, backend,
                                                    control);  // and abandoned
                           auto later = network::beginPrediction(*model, second, backend, control);
                           const std::array results{later.get(), earlier.get()};
                           expect(results[0] == predicted(*model, second, backend) &&
                                      results[1] == predicted(*model, first, backend),
                                  "one prediction disturbs another");
                       }});

const Add views(
    {"network/takes-the-mean-of-views", [](const Backend& backend) {
         const auto model = randomModel(narrowWidths, 3);
         const Volume<float> images = randomStacks({32, 48, 5, 3}, 4);
         const Extent extent = images.extent();
         const auto turned = [&]<class T>(const Volume<T>& volume, network::View view) {
             Volume<T> result(extent);
             for (std::size_t row = 0; row < extent.size() / extent.columns; ++row) {
                 const auto [frame, y] = std::div(static_cast<int>(row), extent.rows);
                 const auto [phase, slice] = std::div(frame, extent.slices);
                 std::copy_n(&volume(0, y, slice, phase), extent.columns,
                             &result(0, view.mirrored ? extent.rows - 1 - y : y,
                                     view.reversed ? extent.slices - 1 - slice : slice, phase));
             }
             return result;
         };
         RunControl control;
         std::vector<int> sums(extent.size() * network::classes);
         for (const network::View view :
              {network::View{false, false}, {true, false}, {false, true}, {true, true}}) {
             const Volume<Shares> own =
                 turned(predicted(*model, turned(images, view), backend), view);
             expect(network::beginPrediction(*model, images, backend, control, network::Views(view))
                            .get() == own,
                    "one view differs from the turned images");
             for (std::size_t i = 0; i < sums.size(); ++i)
                 sums[i] += own[i / network::classes][i % network::classes];
         }
         const auto mean =
             network::beginPrediction(*model, images, backend, control, network::Views::all())
                 .get();
         for (std::size_t i = 0; i < sums.size(); ++i) {
             const int wanted = sums[i] / 4;
             expect(mean[i / network::classes][i % network::classes] == wanted,
                    "the mean of four views is wrong");
         }
     }});

const Add threads({"network/threads-change-nothing", [](const Backend& backend) {
                       const auto model = randomModel(narrowWidths, 5);
                       const Volume<float> images = randomStacks({32, 32, 5, 3}, 6);
                       const auto on = [&](int count) {
                           const auto choice =
                               backend.gpu() != nullptr ? BackendChoice::Gpu : BackendChoice::Cpu;
                           return predicted(*model, images, Backend::select(choice, count));
                       };
                       auto meanwhile = std::async(std::launch::async, on, 7);
                       const Volume<Shares> shares = on(1);
                       expect(meanwhile.get() == shares, "the shares depend on the threads");
                   }});

const Add wild({"network/bounds-wild-pixels", [](const Backend& backend) {
                    const auto model = randomModel(narrowWidths, 7);
                    Volume<float> images = randomStacks({32, 16, 2, 1}, 8);
                    Volume<float> bounded = images;
                    images[70] = std::numeric_limits<float>::quiet_NaN();
                    bounded[70] = 0;
                    images[200] = 1e30F;
                    bounded[200] = network::brightestInput;
                    images[700] = -std::numeric_limits<float>::infinity();
                    bounded[700] = -network::brightestInput;
                    expect(
                        predicted(*model, images, backend) == predicted(*model, bounded, backend),
                        "a wild pixel spoils the shares");
                }});

const Add cancelling({"network/stops-when-cancelled", [](const Backend& backend) {
                          const auto model = randomModel(narrowWidths, 9);
                          RunControl control;
                          control.cancel();
                          expect(model->predictor(backend)
                                     .begin(randomStacks({16, 16, 2, 2}, 10), {}, 1, control)
                                     .get()
                                     .empty(),
                                 "a cancelled run gave shares");
                      }});

}  // namespace
}  // namespace myofield::conformance
