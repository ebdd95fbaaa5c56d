#include "core/methods/filters/dct_file.hpp"

#include <bit>
#include <cstring>

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/filters/dct_chunks.hpp"
#include "core/methods/filters/deflate.hpp"

namespace myofield::filters {
namespace {

static_assert(std::endian::native == std::endian::little, "fields are copied as they lie");

constexpr std::string_view dctMagic = "MYOFDCT\n";
constexpr std::uint16_t dctVersion = 1;

struct FieldWriter {
    std::string bytes;

    template <class... Fields>
    void operator()(const Fields&... fields) {
        (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
    }
};

struct FieldReader {
    std::string_view rest;

    std::string_view take(std::size_t size) {
        if (size > rest.size()) fail("it ends too early");
        const std::string_view taken = rest.substr(0, size);
        rest.remove_prefix(size);
        return taken;
    }
    template <class... Fields>
    void operator()(Fields&... fields) {
        (std::memcpy(&fields, take(sizeof fields).data(), sizeof fields), ...);
    }
};

enum GeometryFlag : std::uint8_t {
    HasGeometry = 1,
    Oriented = 2,
    HasNifti = 4,
    SlicesFirst = 8,
    SlicesSecond = 16
};

struct DctHeader {
    std::uint8_t type = 0;
    std::uint8_t channels = 0;
    std::uint8_t flags = 0;
    Extent extent;
    Quantiser quantiser;
};

// These two list the fields once, for a FieldWriter and a FieldReader alike.
template <class Transfer>
void transferHeader(Transfer& transfer, DctHeader& header) {
    transfer(header.type, header.channels, header.flags);
    transfer(header.extent.columns, header.extent.rows, header.extent.slices, header.extent.phases);
    transfer(header.quantiser.low, header.quantiser.high, header.quantiser.step);
}

template <class Transfer>
void transferPlacement(Transfer& transfer, Placement& placement) {
    Geometry& geometry = placement.geometry;
    transfer(placement.phaseStepMs);
    const auto triple = [&](auto& value) { transfer(value.x, value.y, value.z); };
    triple(geometry.spacing);
    triple(geometry.xDirection);
    triple(geometry.yDirection);
    for (PatientPoint& origin : geometry.origins) triple(origin);
    if (!geometry.nifti) return;
    NiftiGeometry& nifti = *geometry.nifti;
    transfer(nifti.pixdim, nifti.units, nifti.qformCode, nifti.sformCode, nifti.quaternion,
             nifti.qoffset, nifti.sform);
}

void checkHeader(const DctHeader& header, std::size_t bytesLeft) {
    if (header.type > static_cast<int>(SampleType::Float32)) fail("its sample type is unknown");
    if (header.channels < 1 || header.channels > 4) fail("it has ", header.channels, " channels");
    if (header.flags > (HasGeometry | Oriented | HasNifti | SlicesSecond))
        fail("it has unknown flags");
    const Extent& extent = header.extent;
    checkedExtent(extent.columns, extent.rows, extent.slices, extent.phases);
    const Planes shape =
        coefficientPlanes({.columns = extent.columns,
                           .rows = extent.rows,
                           .count = extent.slices * extent.phases * header.channels},
                          nullptr);
    if (shape.size() > bytesLeft * deflateBestRatio) fail("it is too short for ", toText(extent));
    const auto [low, high, step] = header.quantiser;
    constexpr float largest = 1e19F;
    if (!(-largest < low && low <= high && high < largest && step > 0 && step < largest)) {
        fail("its range or step is impossible");
    }
}

Placement readPlacement(FieldReader& reader, const DctHeader& header) {
    Placement placement;
    Geometry& geometry = placement.geometry;
    geometry.origins.resize(header.extent.slices);
    geometry.oriented = (header.flags & Oriented) != 0;
    if ((header.flags & HasNifti) != 0) {
        const bool second = (header.flags & SlicesSecond) != 0;
        geometry.nifti.emplace().sliceAxis = (header.flags & SlicesFirst) != 0 ? 0 : second ? 1 : 2;
    }
    transferPlacement(reader, placement);

    const auto [x, y, z] = geometry.spacing;
    double sum = placement.phaseStepMs + x + y + z + length(geometry.normal());
    for (const PatientPoint& origin : geometry.origins) sum += length(origin - PatientPoint());
    if (!std::isfinite(sum) || std::min({x, y, z}) <= 0) fail("its geometry is impossible");
    return placement;
}

DctFile readBody(FieldReader& reader, int threads) {
    DctHeader header;
    transferHeader(reader, header);
    checkHeader(header, reader.rest.size());
    DctFile file{
        .image = DctImage(static_cast<SampleType>(header.type), header.extent, header.channels)};
    file.image.quantiser = header.quantiser;
    if ((header.flags & HasGeometry) != 0) file.placement = readPlacement(reader, header);

    const Planes coefficients = file.image.coefficients.planes();
    std::vector<std::string_view> chunks(chunkCount(coefficients));
    for (std::string_view& chunk : chunks) {
        std::uint32_t size = 0;
        reader(size);
        chunk = reader.take(size);
    }
    if (!reader.rest.empty()) fail("it has bytes after its last chunk");
    parallelFor(static_cast<int>(chunks.size()), threads,
                [&](int i) { unpackChunk(chunks[i], coefficients, i); });
    return file;
}

}  // namespace

std::string packDctFile(const DctFile& file, int threads) {
    const DctImage& image = file.image;
    DctHeader header{static_cast<std::uint8_t>(image.type),
                     static_cast<std::uint8_t>(image.channels), 0, image.extent, image.quantiser};
    std::optional<Placement> placement = file.placement;
    if (placement) {
        Geometry& geometry = placement->geometry;
        header.flags =
            HasGeometry | (geometry.oriented ? Oriented : 0) | (geometry.nifti ? HasNifti : 0);
        if (geometry.sliceAxis() != 2)
            header.flags |= geometry.sliceAxis() == 0 ? SlicesFirst : SlicesSecond;
        geometry.origins.resize(image.extent.slices);
    }
    FieldWriter writer{std::string(dctMagic)};
    writer(dctVersion);
    transferHeader(writer, header);
    if (placement) transferPlacement(writer, *placement);

    const Planes coefficients = image.coefficients.planes();
    std::vector<std::string> chunks(chunkCount(coefficients));
    parallelFor(static_cast<int>(chunks.size()), threads,
                [&](int i) { chunks[i] = packChunk(coefficients, i); });
    for (const std::string& chunk : chunks) {
        writer(static_cast<std::uint32_t>(chunk.size()));
        writer.bytes += chunk;
    }
    writer(checksum(writer.bytes));
    return std::move(writer.bytes);
}

DctFile parseDctFile(std::string_view bytes, int threads) {
    if (!bytes.starts_with(dctMagic)) fail("it is not a Myofield DCT file");
    const std::string damaged = "the DCT file is damaged";
    std::uint16_t version = 0;
    std::uint32_t stored = 0;
    if (bytes.size() < dctMagic.size() + sizeof version + sizeof stored) {
        fail(damaged, ": it ends too early");
    }
    const std::string_view covered = bytes.substr(0, bytes.size() - sizeof stored);
    FieldReader{bytes.substr(covered.size())}(stored);
    if (stored != checksum(covered)) {
        fail(damaged, ": its checksum is wrong, so it was changed or cut short");
    }
    FieldReader reader{covered.substr(dctMagic.size())};
    reader(version);
    if (version != dctVersion) {
        fail("the DCT file has version ", version, ", and this Myofield reads version ",
             dctVersion);
    }
    return withContext(damaged, [&] { return readBody(reader, threads); });
}

}  // namespace myofield::filters
