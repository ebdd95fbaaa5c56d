#include "ui/model/project/layer_exports.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"

namespace myofield::ui {
namespace {

using exports::Format;

/// Nothing for every phase.
std::optional<int> segPhase(const Session& session, const work::Work& work) {
    const study::Measures measures = measure(work).measures;
    if (measures.edPhase == measures.esPhase) return std::nullopt;
    const int answer =
        session.prompts.choose("3D Slicer and OHIF can show only a SEG of one phase. Which phases?",
                               {"End-diastole", "End-systole", "Every phase"});
    if (answer == 2) return std::nullopt;
    return answer == 0 ? measures.edPhase : measures.esPhase;
}

Export::Writer formatWriter(const Session& session, Layer layer, const Format& format) {
    exports::Request request = exportRequest(session, layer);
    // Pictures show what is on the screen.
    if ((format.choices & Format::Slice) != 0) {
        const DisplayWindow window = session.view.window();
        request.slice = session.view.slice();
        request.phase = session.view.phase();
        request.range = {window.level - window.width / 2, window.level + window.width / 2};
    } else if (format.name == std::string_view("seg") && layer == Layer::Labels) {
        request.phase = segPhase(session, request.work);
    } else if ((format.choices & Format::OnePhase) != 0 &&
               request.work.stack->pixels.phases() > 1) {
        const int shown = session.view.phase();
        const int usual = exports::chosenPhase(request);
        if (shown != usual) {
            const int answer =
                session.prompts.choose(QString("%1 holds one phase. Which?").arg(format.type),
                                       {QString("The phase on show"),
                                        layer == Layer::Mask ? "The largest" : "End-diastole"});
            if (answer == 0) request.phase = shown;
        }
    }
    return [&format, request = std::move(request),
            choice = session.jobs.backendChoice()](const std::string& path) mutable {
        if ((format.choices & Format::Strain) != 0) request.backend = Backend::select(choice);
        return exports::write(format, request, path);
    };
}

}  // namespace

exports::Request exportRequest(const Session& session, Layer layer) {
    const Document& document = session.document;
    const bool mask = layer == Layer::Mask;
    if (countInside(document.volume(layer)) == 0) {
        fail("there is nothing to export yet: press ", mask ? "Segment" : "Analyse", " first");
    }
    return {document.work(), mask ? exports::Content::Mask : exports::Content::Heart};
}

std::vector<Export> layerExports(Session& session, Layer layer) {
    std::vector<Export> entries;
    entries.reserve(exports::formats().size());
    for (const Format& format : exports::formats()) {
        if (layer == Layer::Mask && (format.choices & Format::HeartOnly) != 0) continue;
        QString title = QString("%1 (%2)").arg(format.holds, format.type);
        if (layer == Layer::Mask) title.replace("Labels", "Mask");
        entries.push_back({title, format.suffix, [&session, layer, &format] {
                               return formatWriter(session, layer, format);
                           }});
    }
    return entries;
}

}  // namespace myofield::ui
