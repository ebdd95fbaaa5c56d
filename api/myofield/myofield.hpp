#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#define MYOFIELD_EXPORT __attribute__((visibility("default")))

/// Myofield's solvers, for other programs. It is research software, not a medical device.
///
/// Arrays are [x, y, slice, phase], with x running fastest. Every failure throws a std::exception
/// whose message names the cause.
namespace myofield::api {

MYOFIELD_EXPORT std::string version();

struct Size {
    int columns = 0;
    int rows = 0;
    int slices = 1;
    int phases = 1;
    bool operator==(const Size&) const = default;
};

/// A zero-based pixel centre.
struct Point {
    double x = 0;
    double y = 0;
    int slice = 0;
};

enum Label : std::uint8_t { Background = 0, RvCavity = 1, LvMyocardium = 2, LvCavity = 3 };

/// Where to compute. Auto takes the GPU if there is one; Gpu fails without one.
struct Compute {
    enum class Backend { Auto, Cpu, Gpu };
    Backend backend = Backend::Auto;
    int threads = 0;  ///< 0 is all
};

/// Slices and phases of one view. It never changes, and is cheap to copy.
class MYOFIELD_EXPORT Cine {
public:
    /// A DICOM folder, file or zip, a NIfTI file, or a PNG or TIFF image. Stack 0 is the
    /// short-axis cine, else the largest.
    static Cine open(const std::string& path, int stack = 0);
    static Cine fromPixels(Size size, std::array<double, 3> spacingMm,
                           std::span<const float> pixels);

    Size size() const;
    std::array<double, 3> spacingMm() const;
    std::span<const float> pixels() const;
    const std::vector<std::string>& warnings() const;

    /// Writes labels of one phase, or of all, as a NIfTI file that lies on these images. It
    /// refuses to replace the images themselves, or a project.
    void writeLabels(const std::string& path, std::span<const std::uint8_t> labels) const;

private:
    friend struct CineAccess;
    struct Data;
    explicit Cine(std::shared_ptr<const Data> data);
    std::shared_ptr<const Data> data_;
};

/// All but the EDV need a second phase.
struct Ventricle {
    std::vector<double> volumeMl;  ///< by phase
    double edvMl = 0;
    std::optional<double> esvMl;
    std::optional<double> efPercent;
    /// Low and high. It holds an expert's ejection fraction nine times in ten.
    std::optional<std::array<double, 2>> efInterval;
};

struct Analysis {
    std::vector<std::uint8_t> labels;
    int edPhase = 0;
    int esPhase = 0;
    Ventricle lv;
    Ventricle rv;
    double lvMassG = 0;
    std::optional<double> circumferentialStrainPercent;
    std::optional<double> radialStrainPercent;
    std::string json;     ///< all of report.json
    std::string backend;  ///< "cpu" or "gpu"
    std::vector<std::string> warnings;
    bool usable = true;  ///< if not, the figures cannot be trusted, and the first warning says why
    std::string model;   ///< what made the labels
};

struct AnalysisOptions {
    std::optional<Point> lv;  ///< in that cavity in the first phase; found if absent
    std::optional<Point> rv;
    bool strain = true;
    Compute compute;
    std::string model = "auto";  ///< the shipped one; or "none", or a file's path
};

/// Labels both ventricles through a short-axis cine, and measures them.
MYOFIELD_EXPORT Analysis analyze(const Cine& cine, const AnalysisOptions& options = {});
/// Measures a .myofield project as it was saved. Its images are looked for, unless `images` says
/// where they are. The options' points and model play no part. Without `stack`, it is the one with
/// labels.
MYOFIELD_EXPORT Analysis measureProject(const std::string& path,
                                        const AnalysisOptions& options = {},
                                        const std::string& images = {},
                                        std::optional<int> stack = {});
/// Measures labels from elsewhere, which cover every phase. The options' points play no part.
MYOFIELD_EXPORT Analysis measure(const Cine& cine, std::span<const std::uint8_t> labels,
                                 const AnalysisOptions& options = {});

/// A method's flags on the command line, without their dashes: {{"form", "published"}}.
using Parameters = std::map<std::string, std::string>;

struct SegmentOptions {
    std::string method = "phase-field";  ///< or "level-set" or "shape-prior"
    int phase = 0;
    Parameters parameters;
    Compute compute;
};

struct Segmentation {
    std::vector<std::uint8_t> mask;  ///< [x, y, slice], 0 and 1
    bool converged = false;
    std::string backend;
    std::vector<std::string> warnings;
};

/// Grows a mask from seeds, in one phase.
MYOFIELD_EXPORT Segmentation segment(const Cine& cine, const std::vector<Point>& seeds,
                                     const SegmentOptions& options = {});

struct TrackOptions {
    int referencePhase = 0;
    Parameters parameters;
    Compute compute;
};

/// The tissue at pixel p of the reference phase lies at p + (x, y) in each phase.
struct Motion {
    std::vector<float> x;  ///< in pixels
    std::vector<float> y;
    std::string backend;
    std::vector<std::string> warnings;
};

/// Follows every slice through one heartbeat.
MYOFIELD_EXPORT Motion track(const Cine& cine, const TrackOptions& options = {});

}  // namespace myofield::api
