#include <QDialog>
#include <QScrollArea>

#include "core/formats/files/output.hpp"
#include "core/work/report/preview.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/workspaces/reading/panels.hpp"

namespace myofield::ui {
namespace {

/// An A4 page at 96 to the inch, which is its size on paper.
constexpr int previewWidth = 794;

struct Preview {
    report::Report report;
    std::vector<Image<io::Rgb>> pages;
};

QLabel* pageLabel(const Image<io::Rgb>& page) {
    const QImage picture(reinterpret_cast<const uchar*>(page.data()), page.columns(), page.rows(),
                         qsizetype{3} * page.columns(), QImage::Format_RGB888);
    QPixmap pixmap = QPixmap::fromImage(picture);
    pixmap.setDevicePixelRatio(page.columns() / double{previewWidth});
    auto* label = new QLabel;
    label->setObjectName("Report page");
    label->setPixmap(pixmap);
    return label;
}

void showPreview(Session& session, QWidget& window, const std::shared_ptr<const Preview>& preview) {
    auto* dialog = new QDialog(&window);
    dialog->setObjectName("Report preview");
    dialog->setWindowTitle(dialog->objectName());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* sheets = new QWidget;
    QVBoxLayout* stacked = column(sheets, 12);
    for (const Image<io::Rgb>& page : preview->pages)
        stacked->addWidget(pageLabel(page), 0, Qt::AlignHCenter);
    auto* scroll = new QScrollArea;
    scroll->setWidget(sheets);
    scroll->setWidgetResizable(true);

    // The very report that is on show, so the wall is not tracked again.
    const Export pdf{"Report (PDF)", ".pdf", [preview] {
                         return [preview](const std::string& path) {
                             io::writeFile(path, report::encodePdf(preview->report));
                             return preview->report.unusable;
                         };
                     }};
    QHBoxLayout* foot = row();
    foot->addStretch();
    foot->addWidget(primaryButton("Write this report", "report", [&session, dialog, pdf] {
        dialog->hide();
        session.save(pdf);
        dialog->deleteLater();
    }));
    foot->addWidget(button("Close", {}, [dialog] { dialog->reject(); }));
    QVBoxLayout* layout = column(dialog);
    layout->setContentsMargins(12, 12, 12, 12);
    layout->addWidget(scroll, 1);
    layout->addLayout(foot);
    dialog->resize(previewWidth + 50, window.height() - 40);
    dialog->open();
}

}  // namespace

void previewReport(Session& session, QWidget& window) {
    const auto run = [&session, &window, work = session.document.work(),
                      revision = session.document.revision(),
                      width = qRound(previewWidth * window.devicePixelRatioF())](
                         const JobContext& context) -> Delivery {
        const auto preview = std::make_shared<Preview>(
            Preview{report::compile(work, true, context.backend, context.control)});
        preview->pages = report::previewPages(preview->report, width);
        return [&session, &window, revision, preview] {
            // The reader may have gone on correcting while the wall was tracked.
            if (session.document.revision() != revision) return previewReport(session, window);
            showPreview(session, window, preview);
        };
    };
    session.jobs.start({"Making the report", run});
}

}  // namespace myofield::ui
