#include "core/base/structures.hpp"

namespace myofield {

Mask withStructure(MaskView labels, Structure structure, MaskView from, Structure prevailing) {
    const MaskView left = structure == Structure::Lv ? from : labels;
    const MaskView right = structure == Structure::Rv ? from : labels;
    Mask both(labels.columns, labels.rows);
    for (std::size_t i = 0; i < both.size(); ++i) {
        both[i] = belongsTo(left.data[i], Structure::Lv)    ? left.data[i]
                  : belongsTo(right.data[i], Structure::Rv) ? right.data[i]
                                                            : std::uint8_t{Background};
    }
    if (prevailing == Structure::Lv) return both;
    for (int y = 0; y < both.rows(); ++y) {
        for (int x = 0; x < both.columns(); ++x) {
            if (!belongsTo(right(x, y), Structure::Rv) || both(x, y) == right(x, y)) continue;
            both(x, y) = right(x, y);
            for (int near = 0; near < 9; ++near) {
                std::uint8_t& value = both.view().clamped(x - 1 + near % 3, y - 1 + near / 3);
                if (value == LvCavity) value = LvMyocardium;
            }
        }
    }
    return both;
}

}  // namespace myofield
