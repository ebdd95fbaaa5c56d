#include "core/base/error.hpp"
#include "core/work/exports/movie.hpp"

#include <gif_lib.h>

#include <array>
#include <climits>
#include <memory>
#include <unordered_map>

namespace myofield::exports {

namespace {

constexpr int gifGreys = 128;
constexpr int gifColours = 256;

struct PalettedFrame {
    std::vector<GifColorType> palette;
    std::vector<GifByteType> indices;
};

/// The entry's index, and its squared distance.
std::pair<int, int> nearestEntry(const std::vector<GifColorType>& palette, io::Rgb colour) {
    std::pair best{0, INT_MAX};
    for (int i = 0; i < std::ssize(palette); ++i) {
        const int red = palette[i].Red - colour.red;
        const int green = palette[i].Green - colour.green;
        const int blue = palette[i].Blue - colour.blue;
        const int distance = red * red + green * green + blue * blue;
        if (distance < best.second) best = {i, distance};
    }
    return best;
}

/// Greys for the image, then the overlay's commonest colours that are not too alike. giflib's own
/// quantiser keeps five bits a channel, and blotches the tints.
PalettedFrame withPalette(const Image<io::Rgb>& picture) {
    constexpr int tooAlike = 8 * 8;
    struct Shade {
        io::Rgb colour;
        int pixels = 0;
        int entry = 0;
    };
    std::unordered_map<int, Shade> shades;
    const auto keyOf = [](io::Rgb c) { return c.red << 16 | c.green << 8 | c.blue; };
    for (const io::Rgb colour : picture) {
        ++shades.try_emplace(keyOf(colour), Shade{colour}).first->second.pixels;
    }
    std::vector<Shade*> commonest;
    commonest.reserve(shades.size());
    for (auto& [key, shade] : shades) commonest.push_back(&shade);
    std::ranges::sort(commonest, std::greater(), &Shade::pixels);

    PalettedFrame frame{std::vector<GifColorType>(gifGreys),
                        std::vector<GifByteType>(picture.size())};
    for (int i = 0; i < gifGreys; ++i) {
        const auto grey = static_cast<GifByteType>(i * 255 / (gifGreys - 1));
        frame.palette[i] = {grey, grey, grey};
    }
    for (const Shade* shade : commonest) {
        if (frame.palette.size() == gifColours) break;
        if (nearestEntry(frame.palette, shade->colour).second <= tooAlike) continue;
        frame.palette.push_back({shade->colour.red, shade->colour.green, shade->colour.blue});
    }
    frame.palette.resize(gifColours);
    for (Shade* shade : commonest) shade->entry = nearestEntry(frame.palette, shade->colour).first;
    std::ranges::transform(picture, frame.indices.begin(),
                           [&](io::Rgb colour) { return shades.at(keyOf(colour)).entry; });
    return frame;
}

class GifWriter {
public:
    GifWriter(std::string& bytes, int columns, int rows)
        : gif_(EGifOpen(&bytes, append, nullptr), close) {
        if (!gif_) fail("cannot start a GIF");
        EGifSetGifVersion(gif_.get(), true);
        check(EGifPutScreenDesc(gif_.get(), columns, rows, 8, 0, nullptr));
        constexpr std::array<GifByteType, 3> forever{1, 0, 0};
        check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
        check(EGifPutExtensionBlock(gif_.get(), 11, "NETSCAPE2.0"));
        check(EGifPutExtensionBlock(gif_.get(), forever.size(), forever.data()));
        check(EGifPutExtensionTrailer(gif_.get()));
    }

    void add(const Image<io::Rgb>& picture, int hundredths) {
        const GraphicsControlBlock timing{DISPOSE_DO_NOT, false, hundredths, NO_TRANSPARENT_COLOR};
        std::array<GifByteType, 4> block{};
        EGifGCBToExtension(&timing, block.data());
        check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, block.size(), block.data()));
        PalettedFrame frame = withPalette(picture);
        const ColorMapObject palette{gifColours, 8, false, frame.palette.data()};
        check(
            EGifPutImageDesc(gif_.get(), 0, 0, picture.columns(), picture.rows(), false, &palette));
        check(EGifPutLine(gif_.get(), frame.indices.data(), static_cast<int>(picture.size())));
    }

private:
    static int append(GifFileType* gif, const GifByteType* data, int count) noexcept {
        static_cast<std::string*>(gif->UserData)->append(data, data + count);
        return count;
    }
    static void close(GifFileType* gif) { EGifCloseFile(gif, nullptr); }

    void check(int status) const {
        if (status != GIF_OK) fail("cannot encode the GIF (giflib's error ", gif_->Error, ")");
    }

    std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_;
};

}  // namespace

std::string encodeGif(const Movie& movie) {
    // Delays are whole hundredths, and browsers slow any below two. Rounding each frame's start,
    // not its length, keeps the length of the beat.
    const double hundredths = std::max(2.0, 100 / movie.framesPerSecond);
    const auto start = [&](int frame) { return static_cast<int>(std::lround(frame * hundredths)); };
    std::string bytes;
    std::optional<GifWriter> writer;
    for (int frame = 0; frame < movie.frames; ++frame) {
        const Image<io::Rgb> picture = movie.draw(frame);
        if (!writer) writer.emplace(bytes, picture.columns(), picture.rows());
        writer->add(picture, start(frame + 1) - start(frame));
    }
    writer.reset();  // which ends the file
    return bytes;
}

}  // namespace myofield::exports
