#include "core/methods/motion/lattice_file.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/error.hpp"

namespace myofield::motion {
namespace {

static_assert(std::endian::native == std::endian::little, "files are written little-endian");

constexpr std::string_view latticeMagic = "MYOLATTC";
constexpr std::int32_t latticeVersion = 1;

/// FNV-1a.
std::uint64_t digestOf(std::string_view bytes) {
    std::uint64_t digest = 0xcbf29ce484222325;
    for (const char byte : bytes)
        digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return digest;
}

template <class... Values>
void put(std::string& bytes, Values... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

void requireIntact(bool intact) {
    if (!intact) fail("the lattice file is damaged or cut short");
}

struct LatticeReader {
    std::string_view rest;

    void read(void* to, std::size_t size) {
        requireIntact(size <= rest.size());
        std::memcpy(to, rest.data(), size);
        rest.remove_prefix(size);
    }

    template <class T>
    T within(T low, T high) {
        T value{};
        read(&value, sizeof value);
        requireIntact(value >= low && value <= high);
        return value;
    }

    /// A field without its parts.
    Field shape() {
        const int columns = within<int>(1, maxImageSide);
        const int rows = within<int>(1, maxImageSide);
        Field field{.extent = checkedExtent(columns, rows, within<int>(1, maxFrames))};
        Lattice& lattice = field.lattice;
        lattice.basis = static_cast<Basis>(within(0, 1));
        lattice.dimensions = within(2, 3);
        lattice.spacing = {within(1e-6, 1e6), within(1e-6, 1e6), within(1e-6, 1e6)};
        for (LatticeAxis& axis : lattice.axes)
            axis = {within<int>(1, maxFrames), within(-1e12, 1e12), within(1.0, 1e12)};
        requireIntact(lattice.dimensions == 3 || lattice.axes[2].nodes == 1);
        return field;
    }

    std::vector<float> part(std::size_t parameters) {
        if (within(0, 1) == 0) return {};
        requireIntact(parameters <= rest.size() / sizeof(float));
        std::vector<float> values(parameters);
        read(values.data(), parameters * sizeof(float));
        requireIntact(std::all_of(values.begin(), values.end(),
                                  [](float value) { return std::isfinite(value); }));
        return values;
    }
};

}  // namespace

std::string encodeLattices(std::span<const Field> fields) {
    if (fields.empty()) fail("there is no field to save");
    const Extent& extent = fields[0].extent;
    const Lattice& lattice = fields[0].lattice;
    std::string bytes(latticeMagic);
    put(bytes, latticeVersion, extent.columns, extent.rows, extent.slices,
        static_cast<int>(lattice.basis), lattice.dimensions, lattice.spacing.x, lattice.spacing.y,
        lattice.spacing.z);
    for (const LatticeAxis& axis : lattice.axes) put(bytes, axis.nodes, axis.first, axis.step);
    put(bytes, static_cast<int>(fields.size()));
    for (const Field& field : fields) {
        if (field.extent != extent || field.lattice != lattice)
            fail("the fields to save differ in their lattice");
        for (const std::vector<float>& part : field.parts) {
            put(bytes, part.empty() ? 0 : 1);
            if (!part.empty())
                bytes.append(reinterpret_cast<const char*>(part.data()),
                             part.size() * sizeof(float));
        }
    }
    put(bytes, digestOf(bytes));
    return bytes;
}

std::vector<Field> decodeLattices(std::string_view bytes) {
    if (!bytes.starts_with(latticeMagic)) fail("not a lattice file");
    LatticeReader reader{bytes.substr(latticeMagic.size())};
    const int version = reader.within(1, INT32_MAX);
    if (version > latticeVersion)
        fail("a lattice file of version ", version, " needs a later Myofield");

    const Field shape = reader.shape();
    const int parts = shape.lattice.dimensions == 3 ? 1 : shape.extent.slices;
    std::vector<Field> fields(reader.within<int>(1, maxFrames), shape);
    for (Field& field : fields) {
        for (int i = 0; i < parts; ++i)
            field.parts.push_back(reader.part(shape.lattice.parameters()));
    }
    const std::uint64_t digest = digestOf(bytes.substr(0, bytes.size() - reader.rest.size()));
    reader.within(digest, digest);
    requireIntact(reader.rest.empty());
    return fields;
}

}  // namespace myofield::motion
