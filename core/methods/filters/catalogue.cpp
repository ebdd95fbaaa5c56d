#include "core/methods/filters/catalogue.hpp"

#include "core/methods/filters/dct_file.hpp"

namespace myofield::filters {
namespace {

std::optional<Spacing> spacingOf(const Source& source) {
    if (!source.placement) return std::nullopt;
    return source.placement->geometry.spacing;
}

Product runEqualise(const Source& source, const ParameterSet& values, const Backend& backend,
                    RunControl& /*control*/) {
    return {equalise(source.image, equaliseParameters().toOptions(values), backend)};
}

Product runHomomorphic(const Source& source, const ParameterSet& values, const Backend& backend,
                       RunControl& /*control*/) {
    return {flatten(source.image, spacingOf(source), homomorphicParameters().toOptions(values),
                    backend)};
}

Product runEdges(const Source& source, const ParameterSet& values, const Backend& backend,
                 RunControl& /*control*/) {
    return {findEdges(source.image, spacingOf(source).value_or(Spacing()),
                      edgeParameters().toOptions(values), backend)};
}

Product runDct(const Source& source, const ParameterSet& values, const Backend& backend,
               RunControl& control) {
    const RunTimer timer(backend, control);
    const DctEncoding encoding =
        encodeDct(source.image, dctParameters().toOptions(values), backend, control);
    Product product{{encoding.decoded, encoding.summary}, {}, encoding.psnr};
    if (encoding.summary.outcome != Outcome::Cancelled) {
        product.codedFile = packDctFile({encoding.coded, source.placement}, backend.threads());
    }
    timer.stamp(product.summary);
    return product;
}

}  // namespace

const std::vector<Filter>& catalogue() {
    static const std::vector<Filter> filters{
        {"equalize", "Equalise", "Spreads the grey values, so that faint borders show.",
         equaliseParameters().defaults(), false, runEqualise},
        {"homomorphic", "Flatten shading",
         "A homomorphic filter evens out the coil's shading, and keeps the contrast between "
         "tissues.",
         homomorphicParameters().defaults(), true, runHomomorphic},
        {"edges", "Edges", "Shows the borders that a front will stop at.",
         edgeParameters().defaults(), true, runEdges},
        {"dct-encode", "Compress (DCT)", "Codes 8 x 8 blocks into a compact file, with some loss.",
         dctParameters().defaults(), false, runDct}};
    return filters;
}

}  // namespace myofield::filters
