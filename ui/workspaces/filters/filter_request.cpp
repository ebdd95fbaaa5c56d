#include "ui/workspaces/filters/filter_request.hpp"

#include <QLocale>

#include "core/base/text.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/raster_files.hpp"

namespace myofield::ui {
namespace {

filters::Source sourceFor(const FilterRequest& request) {
    return rasterio::sourceOf(*request.stack, request.filter->prefersFloats
                                                  ? SampleType::Float32
                                                  : narrowestType(request.stack->pixels));
}

filters::Product productOnCpu(const FilterRequest& request, const filters::Source& source) {
    RunControl control;
    return request.filter->run(source, request.values, Backend::cpu(), control);
}

/// So that the window which suits the original shows the whole of an equalised image.
void stretchOverWindow(Volume<float>& pixels, DisplayWindow window) {
    const auto [low, high] = std::ranges::minmax(pixels);
    if (low == high) return;
    const double gain = window.width / (high - low);
    for (float& value : pixels) {
        value = static_cast<float>(window.level - window.width / 2 + gain * (value - low));
    }
}

QString codingText(const filters::Product& product) {
    const auto coded = static_cast<qint64>(product.codedFile.size());
    const auto raw = static_cast<qint64>(product.image.planes().bytes());
    const auto size = [](qint64 bytes) {
        return QLocale::c().formattedDataSize(bytes, 1, QLocale::DataSizeSIFormat);
    };
    return QString("%1 in place of %2\n%3")
        .arg(size(coded), size(raw),
             std::isinf(product.psnr) ? QString("No loss")
                                      : QString("PSNR %1 dB").arg(product.psnr, 0, 'f', 1));
}

QString sampleAgreement(const std::any& first, const std::any& second) {
    const Volume<float> a = std::any_cast<const Raster&>(first).toVolume();
    const Volume<float> b = std::any_cast<const Raster&>(second).toVolume();
    if (a == b) return "Identical";
    double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double difference = a[i] - b[i];
        squares += difference * difference;
    }
    const auto [low, high] = std::ranges::minmax(a);
    return QString("RMS difference %1% of the range")
        .arg(100 * std::sqrt(squares / static_cast<double>(a.size())) / (high - low), 0, 'g', 2);
}

}  // namespace

FilterPreview FilterRequest::preview(const Backend& backend, RunControl& control) const {
    const filters::Product product = filter->run(sourceFor(*this), values, backend, control);
    if (control.cancelled()) return {};
    const auto filtered = std::make_shared<Stack>(*stack);
    filtered->pixels = product.image.toVolume();
    FilterPreview preview{.stack = filtered, .summary = product.summary};
    if (is("equalize")) stretchOverWindow(filtered->pixels, automaticWindow(stack->pixels));
    if (is("edges")) preview.window = automaticWindow(filtered->pixels);
    if (is("dct-encode")) preview.coding = codingText(product);
    return preview;
}

TimedJob FilterRequest::timedJob() const {
    return {QString::fromStdString(concat(filter->title, ", ", toText(stack->pixels.extent()))),
            [request = *this](const Backend& backend, RunControl& control) {
                const filters::Product product =
                    request.filter->run(sourceFor(request), request.values, backend, control);
                return Trial{product.summary, product.image};
            },
            sampleAgreement};
}

void FilterRequest::writeImage(const std::string& path) const {
    const filters::Source source = sourceFor(*this);
    rasterio::writeRaster(path, {productOnCpu(*this, source).image, source.placement});
}

void FilterRequest::writeCoded(const std::string& path) const {
    io::writeFile(path, productOnCpu(*this, sourceFor(*this)).codedFile);
}

}  // namespace myofield::ui
