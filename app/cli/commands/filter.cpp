#include "app/cli/input.hpp"
#include "core/base/error.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/pictures/picture.hpp"
#include "core/methods/filters/dct_file.hpp"
#include "core/work/raster_files.hpp"

namespace myofield::cli {
namespace {

const filters::Filter& filterNamed(const std::string& name) {
    for (const filters::Filter& filter : filters::catalogue()) {
        if (filter.name == name) return filter;
    }
    throw UsageError(
        concat("the filter must be equalize, homomorphic, edges, dct-encode or dct-decode, not '",
               name, "'"));
}

std::string filterOutput(const Arguments& arguments) {
    std::string output = arguments.required("output");
    io::checkWritable(output);
    return output;
}

/// `format` is that of the result, unless it is a coded file.
filters::Source readFilterSource(const Arguments& arguments, const filters::Filter& filter,
                                 std::optional<rasterio::Format> format,
                                 std::vector<std::string>& warnings) {
    const std::string& input = arguments.operands()[1];
    const bool picture = io::isPicture(input);
    const bool storesFloats =
        format == rasterio::Format::Nifti || (format == rasterio::Format::Tiff && !picture);
    const bool floats = arguments.has("float") || (filter.prefersFloats && storesFloats);
    if (picture && stackIndex(arguments) == 0) {
        filters::Source source{io::readPicture(input)};
        if (floats) source.image = source.image.converted(SampleType::Float32);
        return source;
    }
    const std::shared_ptr<const Stack> stack = loadStack(arguments, 1);
    warnings = stack->warnings;
    return rasterio::sourceOf(*stack, floats ? SampleType::Float32 : narrowestType(stack->pixels));
}

Reply filterReply(const std::string& output, const filters::Filtered& result,
                  const std::vector<std::string>& warnings) {
    Summary summary = result.summary;
    summary.warnings.insert(summary.warnings.end(), warnings.begin(), warnings.end());
    const Extent& extent = result.image.extent();
    Reply reply{summary.toJson(),
                concat("Wrote ", output, ": ", toText(extent), " in ",
                       fixed(1000 * summary.seconds, 1), " ms on ", summary.device)};
    reply.fields["output"] = output;
    reply.fields["shape"] =
        Json::array({extent.columns, extent.rows, extent.slices, extent.phases});
    reply.fields["channels"] = result.image.channels();
    return reply;
}

Reply runDctDecode(const Arguments& arguments) {
    arguments.parameters({});
    if (arguments.has("float") || arguments.has("stack")) {
        throw UsageError("--float and --stack do not apply to dct-decode");
    }
    const std::string& input = arguments.operands()[1];
    const std::string output = filterOutput(arguments);
    rasterio::checkOutput(output);
    const Backend backend = arguments.backend();
    const std::string bytes = io::readFile(input);
    RunControl control;
    const RunTimer timer(backend, control);
    const filters::DctFile file =
        withContext(input, [&] { return filters::parseDctFile(bytes, backend.threads()); });
    filters::Filtered decoded = filters::decodeDct(file.image, backend, control);
    timer.stamp(decoded.summary);
    return filterReply(output, decoded,
                       rasterio::writeRaster(output, {decoded.image, file.placement}));
}

void addCodingFigures(const filters::Product& product, Reply& reply) {
    const std::size_t rawBytes = product.image.planes().bytes();
    reply.fields["bytes"] = product.codedFile.size();
    reply.fields["raw_bytes"] = rawBytes;
    reply.fields["psnr_db"] = product.psnr;
    reply.fields["lossless"] = std::isinf(product.psnr);
    reply.text += concat(
        "\n", product.codedFile.size(), " bytes in place of ", rawBytes, ", ",
        std::isinf(product.psnr) ? "without loss" : "PSNR " + fixed(product.psnr, 1) + " dB");
}

Reply runFilter(const Arguments& arguments) {
    if (arguments.operands()[0] == "dct-decode") return runDctDecode(arguments);
    const filters::Filter& filter = filterNamed(arguments.operands()[0]);
    const ParameterSet values = arguments.parameters(filter.defaults);
    const std::string output = filterOutput(arguments);
    std::optional<rasterio::Format> format;
    if (filter.name != "dct-encode") format = rasterio::checkOutput(output);
    const Backend backend = arguments.backend();

    std::vector<std::string> warnings;
    const filters::Source source = readFilterSource(arguments, filter, format, warnings);
    RunControl control;
    const filters::Product product = withContext(
        arguments.operands()[1], [&] { return filter.run(source, values, backend, control); });
    if (format) {
        const auto lost = rasterio::writeRaster(output, {product.image, source.placement});
        warnings.insert(warnings.end(), lost.begin(), lost.end());
    } else {
        io::writeFile(output, product.codedFile);
    }

    Reply reply = filterReply(output, product, warnings);
    reply.fields["parameters"] = values.toJson();
    if (filter.name == "edges") reply.fields["scale"] = product.scale;
    if (!format) addCodingFigures(product, reply);
    return reply;
}

std::vector<ParameterGroup> filterParameters() {
    std::vector<ParameterGroup> groups;
    groups.reserve(filters::catalogue().size());
    for (const filters::Filter& filter : filters::catalogue())
        groups.push_back({filter.name, filter.defaults});
    return groups;
}

const Registry<Command>::Add filterCommand({
    .name = "filter",
    .summary = "Equalise an image, even out its shading, find its edges, or code it by DCT",
    .operands = {"equalize|homomorphic|edges|dct-encode|dct-decode", "INPUT"},
    .flags = {{"output", "OUT",
               "A .png, .tif, .nii or .nii.gz file; for dct-encode, the coded file"},
              {"float", "", "Compute and write floats, whatever the input holds"},
              stackFlag()},
    .parameters = filterParameters,
    .run = runFilter,
});

}  // namespace
}  // namespace myofield::cli
