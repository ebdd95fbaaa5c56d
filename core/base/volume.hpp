#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "core/base/huge_pages.hpp"
#include "core/base/image.hpp"

namespace myofield {

struct Extent {
    int columns = 0;
    int rows = 0;
    int slices = 1;
    int phases = 1;

    MYOFIELD_HD std::size_t size() const {
        return static_cast<std::size_t>(columns) * rows * slices * phases;
    }
    MYOFIELD_HD std::size_t index(int x, int y, int slice, int phase = 0) const {
        return ((static_cast<std::size_t>(phase) * slices + slice) * rows + y) * columns + x;
    }
    Extent onePhase() const { return {columns, rows, slices, 1}; }
    bool operator==(const Extent&) const = default;
};

/// "256 x 256 x 12", with the phases if there are several.
std::string toText(const Extent& extent);

/// The extent that a file's header claims, or an Error if it is empty or beyond these limits.
/// Call it before allocating.
Extent checkedExtent(std::int64_t columns, std::int64_t rows, std::int64_t slices = 1,
                     std::int64_t phases = 1);
inline constexpr std::int64_t maxImageSide = 32768;
inline constexpr std::int64_t maxFrames = 65536;
inline constexpr std::int64_t maxVoxels = std::int64_t{1} << 30;

/// An array [x, y, slice, phase], with x running fastest.
template <class T>
class Volume {
public:
    Volume() = default;
    explicit Volume(Extent extent, T fill = T()) : Volume(unset(extent)) {
        std::fill(begin(), end(), fill);
    }

    /// For a caller that writes every value. Clearing a cine first would keep its threads waiting.
    static Volume unset(Extent extent) {
        Volume volume;
        volume.extent_ = extent;
        volume.size_ = extent.size();
        volume.values_ = std::make_unique_for_overwrite<T[]>(volume.size_);
        preferHugePages(volume.data(), volume.size_ * sizeof(T));
        return volume;
    }

    Volume(const Volume& other) : Volume(unset(other.extent_)) {
        std::copy(other.begin(), other.end(), begin());
    }
    Volume(Volume&& other) noexcept { swap(other); }
    Volume& operator=(Volume other) noexcept {
        swap(other);
        return *this;
    }

    const Extent& extent() const { return extent_; }
    int columns() const { return extent_.columns; }
    int rows() const { return extent_.rows; }
    int slices() const { return extent_.slices; }
    int phases() const { return extent_.phases; }
    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }

    T& operator()(int x, int y, int slice, int phase = 0) {
        return values_[extent_.index(x, y, slice, phase)];
    }
    const T& operator()(int x, int y, int slice, int phase = 0) const {
        return values_[extent_.index(x, y, slice, phase)];
    }
    T& operator[](std::size_t index) { return values_[index]; }
    const T& operator[](std::size_t index) const { return values_[index]; }

    T* data() { return values_.get(); }
    const T* data() const { return values_.get(); }
    T* begin() { return data(); }
    T* end() { return data() + size(); }
    const T* begin() const { return data(); }
    const T* end() const { return data() + size(); }

    ImageView<T> frame(int slice, int phase = 0) {
        return {data() + extent_.index(0, 0, slice, phase), columns(), rows()};
    }
    ImageView<const T> frame(int slice, int phase = 0) const {
        return {data() + extent_.index(0, 0, slice, phase), columns(), rows()};
    }
    void setFrame(int slice, int phase, ImageView<const T> image) {
        std::copy(image.begin(), image.end(), frame(slice, phase).begin());
    }

    Volume copyOfPhase(int phase) const {
        Volume copy = unset(extent_.onePhase());
        std::copy_n(frame(0, phase).data, copy.size(), copy.data());
        return copy;
    }

    bool operator==(const Volume& other) const {
        return extent_ == other.extent_ && std::equal(begin(), end(), other.begin());
    }

private:
    void swap(Volume& other) noexcept {
        std::swap(extent_, other.extent_);
        std::swap(size_, other.size_);
        values_.swap(other.values_);
    }

    Extent extent_;
    std::size_t size_ = 0;
    std::unique_ptr<T[]> values_;
};

using LabelVolume = Volume<std::uint8_t>;

/// The values of a whole-heart LabelVolume.
enum Label : std::uint8_t { Background = 0, RvCavity = 1, LvMyocardium = 2, LvCavity = 3 };

}  // namespace myofield
