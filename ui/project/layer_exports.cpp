#include "ui/project/layer_exports.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/io/csv.hpp"
#include "core/io/nifti.hpp"
#include "core/io/output.hpp"
#include "core/io/overlay.hpp"
#include "ui/document/reading.hpp"

namespace myofield::ui {
namespace {

const LabelVolume& nonBlank(const Document& document, Layer layer) {
    if (countInside(document.volume(layer)) == 0) {
        fail("there is nothing to export yet: press ", layer == Layer::Mask ? "Segment" : "Analyse",
             " first");
    }
    return document.volume(layer);
}

/// On the grid of the whole stack, so that it overlays the images in other programs.
Export::Writer niftiWriter(const Document& document, Layer layer) {
    const bool asWall = layer == Layer::Labels &&
                        document.reading().settings.papillary == study::Papillary::Myocardium;
    return [asWall, stack = document.stack(),
            volume = nonBlank(document, layer)](const std::string& path) {
        io::checkNiftiOutput(path);
        io::writeNifti(path, asWall ? study::withPapillaryMuscles(*stack, volume) : volume,
                       stack->geometry, io::phaseStepMs(*stack));
    };
}

Export::Writer contourWriter(const Document& document, Layer layer) {
    return [stack = document.stack(), volume = nonBlank(document, layer),
            layer](const std::string& path) {
        const auto frames =
            layer == Layer::Mask ? io::maskContours(volume) : io::heartContours(volume);
        io::writeFile(path, io::contoursCsv(frames, stack->geometry));
    };
}

Export::Writer overlayWriter(const Session& session, Layer layer) {
    const int slice = session.view.slice();
    const int phase = session.view.phase();
    return [=, stack = session.document.stack(), window = session.view.window(),
            frame = Mask(nonBlank(session.document, layer).frame(slice, phase))](
               const std::string& path) {
        io::Overlay overlay = io::Overlay::of(*stack, slice, phase);
        overlay.range = {window.level - window.width / 2, window.level + window.width / 2};
        const Image<float> field = toField(frame);
        if (layer == Layer::Mask) {
            overlay.field = field;
        } else {
            overlay.labels = frame;
        }
        io::writeOverlay(path, io::renderOverlay(overlay));
    };
}

}  // namespace

std::vector<Export> layerExports(Session& session, Layer layer) {
    return {{layer == Layer::Mask ? "Mask (NIfTI)" : "Labels (NIfTI)", ".nii.gz",
             [&session, layer] { return niftiWriter(session.document, layer); }},
            {"Contours (CSV)", ".csv",
             [&session, layer] { return contourWriter(session.document, layer); }},
            {"Overlay (PNG)", ".png", [&session, layer] { return overlayWriter(session, layer); }}};
}

}  // namespace myofield::ui
