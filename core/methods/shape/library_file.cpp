#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/base/error.hpp"
#include "core/methods/shape/library.hpp"

// myofield-shapes 1
// shape NAME
// outline X Y X Y ...      one or more for each shape
// end
namespace myofield::shape {
namespace {

constexpr std::string_view signature = "myofield-shapes ";
constexpr std::string_view formatVersion = "1";
constexpr std::string_view shapeKey = "shape ";
constexpr std::string_view outlineKey = "outline ";
constexpr std::string_view lastLine = "end";

Contour parseOutline(std::string_view numbers) {
    constexpr double farthest = 100;  // in radii
    const std::vector<std::string> words = split(numbers, ' ');
    if (words.size() < 6 || words.size() % 2 != 0) fail("an outline needs 3 or more pairs x y");
    const auto coordinate = [&](std::size_t index) {
        const std::optional<double> value = parseNumber(words[index]);
        if (!value || !(std::abs(*value) <= farthest)) fail("an outline holds a bad number");
        return *value;
    };
    Contour outline(words.size() / 2);
    for (std::size_t i = 0; i < outline.size(); ++i) {
        outline[i] = {coordinate(2 * i), coordinate(2 * i + 1)};
    }
    return outline;
}

void parseLine(const std::string& line, std::vector<Shape>& shapes) {
    if (line.starts_with(shapeKey)) {
        shapes.push_back({line.substr(shapeKey.size()), {}});
    } else if (line.starts_with(outlineKey) && !shapes.empty()) {
        shapes.back().outlines.push_back(parseOutline(line.substr(outlineKey.size())));
    } else {
        fail("expected a shape or one of its outlines");
    }
}

}  // namespace

std::string encodeLibrary(const Library& library) {
    if (library.empty()) fail("the shape library is empty");
    std::string text = concat(signature, formatVersion, "\n");
    for (const Shape& shape : library.shapes()) {
        std::string name = shape.name;
        std::replace_if(
            name.begin(), name.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
        text += concat(shapeKey, name, "\n");
        for (const Contour& outline : shape.outlines) {
            text += outlineKey;
            for (const ImagePoint p : outline)
                text += concat(fixed(p.x, 4), " ", fixed(p.y, 4), " ");
            text.back() = '\n';
        }
    }
    return concat(text, lastLine, "\n");
}

Library decodeLibrary(std::string_view text) {
    if (text.empty()) fail("the shape library is empty");
    if (!text.starts_with(signature)) fail("this is not a shape library");
    std::string unixText(text);
    std::erase(unixText, '\r');
    std::vector<std::string> lines = split(unixText, '\n');
    while (lines.back().empty()) lines.pop_back();
    if (const std::string version = lines[0].substr(signature.size(), 16);
        version != formatVersion) {
        fail("the shape library has format ", version, ", but this program reads format ",
             formatVersion);
    }
    if (lines.back() != lastLine) fail("the shape library is cut short");

    std::vector<Shape> shapes;
    for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
        withContext(concat("line ", i + 1, " of the shape library"),
                    [&] { parseLine(lines[i], shapes); });
    }
    if (shapes.empty()) fail("the shape library is empty");
    Library library;
    for (Shape& shape : shapes) {
        library.addAligned(shapeOfOutlines(std::move(shape.name), std::move(shape.outlines)));
    }
    return library;
}

Library readLibrary(const std::string& path) {
    constexpr std::size_t mostBytes = std::size_t{4} << 20;  // far above a full library
    return withContext(path, [&] {
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                                   std::fclose);
        std::string text(mostBytes, '\0');
        if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
        if (!file || std::ferror(file.get()) != 0) {
            fail("cannot read the shape library: ", std::strerror(errno));
        }
        return decodeLibrary(text);
    });
}

}  // namespace myofield::shape
