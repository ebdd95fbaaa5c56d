#include "core/base/error.hpp"
#include "core/exports/movie.hpp"

#ifdef MYOFIELD_WITH_GIF
#include <gif_lib.h>

#include <array>
#include <memory>
#endif

namespace myofield::exports {

#ifdef MYOFIELD_WITH_GIF

namespace {

/// The first half of the palette; the overlay's colours share the other.
constexpr int gifGreys = 128;

struct PalettedFrame {
    std::array<GifColorType, 256> palette{};
    std::vector<GifByteType> indices;
};

/// giflib's quantiser keeps five bits a channel, which would band the image: it gets only colour.
PalettedFrame withPalette(const Image<io::Rgb>& picture) {
    PalettedFrame frame{.indices = std::vector<GifByteType>(picture.size())};
    for (int i = 0; i < gifGreys; ++i) {
        const auto grey = static_cast<GifByteType>(i * 255 / (gifGreys - 1));
        frame.palette[i] = {grey, grey, grey};
    }
    std::vector<std::size_t> coloured;
    std::array<std::vector<GifByteType>, 3> channels;
    for (std::size_t i = 0; i < picture.size(); ++i) {
        const auto [red, green, blue] = picture[i];
        frame.indices[i] = red / 2;
        if (red == green && green == blue) continue;
        coloured.push_back(i);
        channels[0].push_back(red);
        channels[1].push_back(green);
        channels[2].push_back(blue);
    }
    if (coloured.empty()) return frame;
    int colours = 256 - gifGreys;
    std::vector<GifByteType> chosen(coloured.size());
    if (GifQuantizeBuffer(chosen.size(), 1, &colours, channels[0].data(), channels[1].data(),
                          channels[2].data(), chosen.data(), &frame.palette[gifGreys]) != GIF_OK) {
        fail("cannot choose the colours of the GIF");
    }
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        frame.indices[coloured[i]] = gifGreys + chosen[i];
    }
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
        const ColorMapObject palette{256, 8, false, frame.palette.data()};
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

#else

std::string encodeGif(const Movie&) {
    fail("this build cannot write GIF: install libgif-dev and build again");
}

#endif

}  // namespace myofield::exports
