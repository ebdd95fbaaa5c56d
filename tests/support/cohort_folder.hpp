#pragma once

#include <QDir>
#include <QTemporaryDir>
#include <memory>

#include "core/work/cohort/cohort.hpp"
#include "tests/support/damage.hpp"

namespace myofield::test {

/// A temporary folder with two pretended studies in "cohort".
struct CohortFolder {
    void startAfresh() {
        scratch = std::make_unique<QTemporaryDir>();
        put("cohort/a/1.dcm");
        put("cohort/scans/b é.nii.gz");
    }

    std::string at(const std::string& name) const {
        return scratch->path().toStdString() + '/' + name;
    }
    void put(const std::string& name, const std::string& bytes = "x") const {
        QDir().mkpath(QFileInfo(QString::fromStdString(at(name))).path());
        overwrite(at(name), bytes);
    }
    bool has(const std::string& name) const {
        return QFileInfo::exists(QString::fromStdString(at(name)));
    }
    cohort::Cohort manifest(const std::string& text,
                            const cohort::ManifestOptions& options = {}) const {
        put("cohort/list.csv", text);
        return cohort::readManifest(at("cohort/list.csv"), options);
    }

    std::unique_ptr<QTemporaryDir> scratch;
};

}  // namespace myofield::test
