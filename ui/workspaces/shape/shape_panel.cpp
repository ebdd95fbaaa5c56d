#include <QFile>

#include "core/base/masks.hpp"
#include "core/formats/files/output.hpp"
#include "core/methods/shape/hand_over.hpp"
#include "core/methods/shape/method.hpp"
#include "ui/model/edit.hpp"
#include "ui/widgets/check_box.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/workspaces/segment/method_extension.hpp"
#include "ui/workspaces/shape/shape_gallery.hpp"

namespace myofield::ui {
namespace {

/// The gallery, the user's own library, and the hand-over to the phase field. The library is kept
/// in a file of its own, so it outlasts the study and the window.
class ShapePanel : public MethodExtension {
public:
    explicit ShapePanel(SegmentHost& host)
        : host_(host),
          session_(host.session()),
          keptPath_(session_.stateFolder + "/library" + qt(std::string(shape::libraryExtension))) {
        QVBoxLayout* layout = column(this);
        layout->addWidget(refine_);
        layout->addWidget(heading("Shapes"));
        layout->addWidget(gallery_);
        layout->addWidget(emptyNote_);
        QHBoxLayout* library = row();
        library->addWidget(useOwn_, 1);
        library->addWidget(remove_);
        library->addWidget(iconButton("Open a library", "open", guarded(&ShapePanel::open)));
        library->addWidget(
            iconButton("Save the library", "save", [this] { session_.save(exports().front()); }));
        layout->addLayout(library);
        QHBoxLayout* adding = row();
        adding->addWidget(button("Add contour", "add", guarded(&ShapePanel::addContours)));
        adding->addWidget(button("Add mask", "add", guarded(&ShapePanel::addMask)));
        layout->addLayout(adding);
        refine_->setToolTip(
            "Runs the phase field from the fitted shape, with that shape as its prior");

        const auto readKept = [this] { own_ = shape::readLibrary(keptPath_.toStdString()); };
        // A file from a later version must not be written over.
        if (QFile::exists(keptPath_) && !session_.attempt(readKept))
            QFile::rename(keptPath_, keptPath_ + ".unread");
        connect(useOwn_, &QCheckBox::toggled, this, &ShapePanel::refresh);
        connect(gallery_, &QListWidget::itemSelectionChanged, this, &ShapePanel::enableActions);
    }

    void prepare(SegmentationRequest& request) override {
        if (useOwn_->isChecked()) {
            if (own_.empty()) fail("your shape library is empty: add a contour or a mask to it");
            keep();  // another window may have written its own since
            request.shapeLibrary = keptPath_.toStdString();
        }
        fitted_ = shown();
    }

    void refresh() override {
        const shape::Library& library = shown();
        gallery_->showShapes(library, library == fitted_ ? weightsOnShow() : std::vector<double>());
        emptyNote_->setVisible(library.empty());
        enableActions();
    }

    std::vector<Export> exports() override {
        return {{"Shape library", qt(std::string(shape::libraryExtension)), [this] {
                     return [text = shape::encodeLibrary(shown())](const std::string& path) {
                         io::writeFile(path, text);
                     };
                 }}};
    }

private:
    std::function<void()> guarded(void (ShapePanel::*action)()) {
        return [this, action] { session_.attempt([&] { (this->*action)(); }); };
    }

    const shape::Library& shown() const {
        const auto structure = shape::methodParameters().toOptions(host_.parameters()).models;
        return useOwn_->isChecked() ? own_ : shape::generatedLibrary(structure);
    }

    /// Null unless the mask is still the result of this method.
    const Json* fits() const {
        return host_.frame() && !host_.running() ? memberOf(host_.details(), "fits") : nullptr;
    }

    std::vector<double> weightsOnShow() const {
        std::vector<double> weights;
        if (fits() == nullptr) return weights;
        for (const Json& fit : *fits()) {
            if (wholeNumber(fit.at("slice")) != session_.view.slice() || !weights.empty()) continue;
            for (const Json& weight : fit.at("weights")) weights.push_back(weight.get<double>());
        }
        return weights;
    }

    void enableActions() {
        refine_->setEnabled(fits() != nullptr);
        remove_->setEnabled(useOwn_->isChecked() && !gallery_->chosen().empty());
    }

    void keep() const {
        if (own_.empty()) {
            QFile::remove(keptPath_);
        } else {
            io::OutputSet output;
            output.addFolder(session_.stateFolder.toStdString());
            output.add(keptPath_.toStdString(), shape::encodeLibrary(own_));
            output.commit();
        }
    }

    /// One step of undo.
    void replaceOwn(shape::Library library, const QString& what) {
        Edit(session_.document, what)
            .addSwap([this, other = std::make_shared<shape::Library>(std::move(library))] {
                std::swap(own_, *other);
                session_.attempt([this] { keep(); });
                refresh();
            })
            .commit();
        useOwn_->setChecked(true);
        refresh();
    }

    std::string nameFor(const char* kind) const {
        return concat(kind, " of ", session_.suggestedName().toStdString(), ", slice ",
                      session_.view.slice() + 1, ", phase ", session_.view.phase() + 1);
    }

    /// The contours in the frame on show make one shape, so one inside another makes a ring.
    void addContours() {
        std::vector<Contour> drawn;
        for (const Mark& mark : session_.document.marks()) {
            const bool onShow =
                mark.slice == session_.view.slice() && mark.phase == session_.view.phase();
            if (onShow && mark.kind == Mark::Kind::Outline) drawn.push_back(mark.points);
        }
        if (drawn.empty()) fail("draw a contour on this frame first");
        add(shape::shapeOfDrawing(nameFor("Contour"), drawn,
                                  session_.document.stack()->geometry.spacing));
    }

    void addMask() {
        const LabelVolume mask = session_.document.phaseOf(Layer::Mask, session_.view.phase());
        if (mask.empty() || countInside(mask.frame(session_.view.slice()).values()) == 0) {
            fail("this frame has no mask yet: segment it first");
        }
        add(shape::shapeOfMask(nameFor("Mask"), mask.frame(session_.view.slice()),
                               session_.document.stack()->geometry.spacing));
    }

    void add(shape::Shape shape) {
        shape::Library library = own_;
        library.add(std::move(shape));
        replaceOwn(std::move(library), "adding a shape");
    }

    void removeChosen() {
        shape::Library library = own_;
        const std::vector<int> chosen = gallery_->chosen();
        std::for_each(chosen.rbegin(), chosen.rend(), [&](int index) { library.remove(index); });
        replaceOwn(std::move(library), "removing shapes");
    }

    void open() {
        const QString path = session_.prompts.openPath(
            "Open a shape library", qt(concat("Shape libraries (*", shape::libraryExtension, ")")));
        if (path.isEmpty()) return;
        shape::Library library = shape::readLibrary(path.toStdString());
        if (!own_.empty()) {
            const int answer = session_.prompts.choose("Your library already has shapes.",
                                                       {"Add to them", "Replace them", "Cancel"});
            if (answer == 2) return;
            if (answer == 0) {
                const shape::Library opened = std::exchange(library, own_);
                for (const shape::Shape& shape : opened.shapes()) library.add(shape);
            }
        }
        replaceOwn(std::move(library), "opening a shape library");
    }

    void refine() { host_.run("phase-field", shape::handedOver(host_.request(), *host_.frame())); }

    SegmentHost& host_;
    Session& session_;
    QString keptPath_;
    shape::Library own_;
    shape::Library fitted_;  ///< the shapes of the last run

    ShapeGallery* gallery_ = new ShapeGallery;
    QLabel* emptyNote_ =
        note("Your library is empty. Add a contour that you have drawn, or a finished mask.");
    QCheckBox* useOwn_ = checkBox("Use my library");
    QToolButton* remove_ =
        iconButton("Remove the chosen shapes", "trash", guarded(&ShapePanel::removeChosen));
    QPushButton* refine_ =
        button("Refine with the phase field", "arrow-right", guarded(&ShapePanel::refine));
};

const Registry<MethodExtensionEntry>::Add shapePanelEntry(
    {std::string(shape::methodName),
     [](SegmentHost& host) { return std::make_unique<ShapePanel>(host); }});

}  // namespace
}  // namespace myofield::ui
