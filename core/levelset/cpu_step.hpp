#pragma once

#include "core/levelset/kernels.hpp"

namespace myofield::levelset {

/// An octet within a slice: its first column and its row.
struct OctetPlace {
    std::uint16_t x = 0;
    std::uint16_t y = 0;
};

struct SteppedOctet {
    OctetPlace place;
    OctetEffects effects = 0;
};

/// The active voxels of one slice.
class SliceList {
public:
    explicit SliceList(const Extent& extent)
        : perRow_(octetsPerRow(extent)), bits_(static_cast<std::size_t>(perRow_) * extent.rows) {}

    /// An octet enters the list once, however often it is woken.
    void wake(int x, int y, unsigned bits) {
        const OctetPlace place{static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y)};
        std::uint8_t& listed = bits_[indexOf(place)];
        if (listed == 0) places_.push_back(place);
        listed |= bits;
    }
    void clear() {
        for (const OctetPlace place : places_) bits_[indexOf(place)] = 0;
        places_.clear();
    }
    const std::vector<OctetPlace>& places() const { return places_; }
    unsigned bitsAt(OctetPlace place) const { return bits_[indexOf(place)]; }

private:
    std::size_t indexOf(OctetPlace place) const { return place.y * perRow_ + place.x / octetSize; }

    int perRow_;
    std::vector<std::uint8_t> bits_;
    std::vector<OctetPlace> places_;
};

struct StepBuffers {
    VolumeView<Phi> phi;
    const Drive* drive = nullptr;
    Phi* next = nullptr;
};

/// Writes the listed octets of slice `z` to `buffers.next`, and adds to `stepped` those that had
/// one of the effects in `wanted`.
StepCount stepSlice(const StepBuffers& buffers, const StepRule& rule, int z, const SliceList& list,
                    OctetEffects wanted, std::vector<SteppedOctet>& stepped);

}  // namespace myofield::levelset
