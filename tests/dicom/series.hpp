#pragma once

#include <QTemporaryDir>

#include <map>
#include <string>
#include <vector>

#include "core/base/stack.hpp"

// Small cine series, made to order. Each pixel's value tells where it belongs.
namespace myofield::test {

inline constexpr int seriesColumns = 8;
inline constexpr int seriesRows = 6;

constexpr int valueAt(int x, int y, int slice, int phase) {
    return 1000 * slice + 100 * phase + seriesColumns * y + x;
}

/// The first pixel of a plane that lies `depthMm` along the series' oblique normal.
PatientPoint originAt(double depthMm);
std::string positionText(double depthMm);

struct DicomFile {
    std::string name;
    int slice = 0;
    int phase = 0;
    /// By keyword, "(gggg,eeee)", or a path such as "SomeSequence[0].Keyword".
    std::map<std::string, std::string> tags;
    std::vector<int> pixels;  ///< of 16 bits
    std::string syntax = "1.2.840.10008.1.2.1";
};
using Series = std::vector<DicomFile>;

/// A short-axis cine of one file per frame, slices 10 mm and phases 50 ms apart.
Series makeCine(int slices = 4, int phases = 5, int seriesNumber = 1);
/// The same frames, in the order given, as one enhanced file.
DicomFile enhancedFile(const Series& frames, const std::string& phaseAttribute);
Series onlySlice(Series series, int slice);
Series withTags(Series series, const std::map<std::string, std::string>& tags);
Series operator+(Series first, const Series& second);

/// A temporary folder to fill and load.
class Folder {
public:
    explicit Folder(const Series& series = {});

    void add(const Series& series) const;
    std::string path(const std::string& name = "") const;
    std::string read(const std::string& name) const;
    void write(const std::string& name, const std::string& bytes) const;
    /// Packs those files into a zip in this folder, and gives its path.
    std::string zip(const std::map<std::string, std::string>& files) const;
    Study load() const;

private:
    QTemporaryDir folder_;
};

/// What makeCine() holds.
Volume<float> cinePixels(int slices = 4, int phases = 5);
/// The stack's warnings, a line each.
QString warningsOf(const Stack& stack);

}  // namespace myofield::test
