#include "core/methods/network/cpu/product.hpp"

#include <omp.h>

#include <array>
#include <cstring>
#include <oneapi/dnnl/dnnl.hpp>

#include "core/compute/host_memory.hpp"

namespace myofield::network::cpu {
namespace {

/// We share the blocks out ourselves. oneDNN asks OpenMP how many threads it may use for each.
class OneThread {
public:
    OneThread() { omp_set_num_threads(1); }
    ~OneThread() { omp_set_num_threads(before_); }
    OneThread(const OneThread&) = delete;
    OneThread& operator=(const OneThread&) = delete;

private:
    int before_ = omp_get_max_threads();
};

const dnnl::engine& cpuEngine() {
    static const auto* const engine = new dnnl::engine(dnnl::engine::kind::cpu, 0);
    return *engine;
}

/// Where the next array starts, so that each lies on a cache line.
std::size_t wholeLines(std::size_t bytes) {
    return (bytes + 63) / 64 * 64;
}

}  // namespace

/// A 1 x 1 convolution, which keeps its matrix packed as oneDNN's GEMM does not. We run it once for
/// each group, since oneDNN's own grouped convolution is a third slower with AVX2.
struct Product::Primitive {
    dnnl::convolution_forward::primitive_desc layout;
    dnnl::convolution_forward convolution;
    std::vector<dnnl::memory> matrices;
    std::shared_ptr<void> memory;
};

Product::Product(Shape shape, std::vector<float> matrices) : shape_(shape) {
    using Tag = dnnl::memory::format_tag;
    const OneThread oneThread;
    const auto floats = [](const dnnl::memory::dims& sides, Tag tag) {
        return dnnl::memory::desc(sides, dnnl::memory::data_type::f32, tag);
    };
    const auto in = floats({1, shape.inputs, 1, shape.rows}, Tag::nhwc);
    const auto out = floats({1, shape.outputs, 1, shape.rows}, Tag::nhwc);
    const dnnl::memory::dims sides{shape.outputs, shape.inputs, 1, 1};
    const auto packed = floats(sides, Tag::any);
    // With scratch memory of our own, several threads may run one primitive at once.
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    constexpr auto inference = dnnl::prop_kind::forward_inference;
    constexpr auto direct = dnnl::algorithm::convolution_direct;
    const dnnl::memory::dims strides{1, 1};
    const dnnl::memory::dims padding{0, 0};
#if DNNL_VERSION_MAJOR < 3
    const dnnl::convolution_forward::primitive_desc layout(
        {inference, direct, in, packed, out, strides, padding, padding}, attributes, cpuEngine());
#else
    const dnnl::convolution_forward::primitive_desc layout(
        cpuEngine(), inference, direct, in, packed, out, strides, padding, padding, attributes);
#endif
    Primitive made{layout, dnnl::convolution_forward(layout)};
    const std::size_t packedBytes = wholeLines(layout.weights_desc().get_size());
    made.memory = allocateOnHost(shape.groups * packedBytes);
    const auto plain = floats(sides, Tag::oihw);
    const dnnl::reorder pack({cpuEngine(), plain, cpuEngine(), layout.weights_desc()});
    dnnl::stream stream(cpuEngine());
    for (std::ptrdiff_t group = 0; group < shape.groups; ++group) {
        dnnl::memory matrix(plain, cpuEngine(), &matrices[group * shape.outputs * shape.inputs]);
        made.matrices.emplace_back(layout.weights_desc(), cpuEngine(),
                                   static_cast<char*>(made.memory.get()) + group * packedBytes);
        pack.execute(stream, matrix, made.matrices.back());
        stream.wait();
    }
    primitive_ = std::make_shared<const Primitive>(std::move(made));
}

struct Product::Block::State {
    dnnl::stream stream{cpuEngine()};
    const Product* product = nullptr;
    dnnl::memory in;
    dnnl::memory out;
    dnnl::memory scratch;
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
};

Product::Block::Block() : state_(std::make_unique<State>()) {}
Product::Block::~Block() = default;

void Product::Block::turnTo(const Product& product) {
    State& state = *state_;
    state.product = &product;
    const Shape& shape = product.shape_;
    const auto& layout = product.primitive_->layout;
    const std::size_t inBytes = sizeof(float) * shape.groups * shape.pitchIn();
    const std::size_t outBytes = sizeof(float) * shape.groups * shape.pitchOut();
    const std::size_t bytes = inBytes + outBytes + layout.scratchpad_desc().get_size();
    if (bytes > state.bytes) {
        state.memory = allocateOnHost(bytes);
        state.bytes = bytes;
        // The rows that a last block leaves unfilled are multiplied too.
        std::memset(state.memory.get(), 0, bytes);
    }
    in_ = static_cast<float*>(state.memory.get());
    out_ = in_ + inBytes / sizeof(float);
    state.in = {layout.src_desc(), cpuEngine(), in_};
    state.out = {layout.dst_desc(), cpuEngine(), out_};
    state.scratch = {layout.scratchpad_desc(), cpuEngine(), out_ + outBytes / sizeof(float)};
}

void Product::Block::multiply() {
    const OneThread oneThread;
    State& state = *state_;
    const Shape& shape = state.product->shape_;
    const Primitive& primitive = *state.product->primitive_;
    for (std::ptrdiff_t group = 0; group < shape.groups; ++group) {
        state.in.set_data_handle(in_ + group * shape.pitchIn());
        state.out.set_data_handle(out_ + group * shape.pitchOut());
        // The C interface needs no map of the arguments, which takes as long as a narrow product.
        const std::array<dnnl_exec_arg_t, 4> arguments{
            {{DNNL_ARG_SRC, state.in.get()},
             {DNNL_ARG_WEIGHTS, primitive.matrices[group].get()},
             {DNNL_ARG_DST, state.out.get()},
             {DNNL_ARG_SCRATCHPAD, state.scratch.get()}}};
        dnnl::error::wrap_c_api(
            dnnl_primitive_execute(primitive.convolution.get(), state.stream.get(),
                                   arguments.size(), arguments.data()),
            "oneDNN could not run a layer of the network");
        state.stream.wait();
    }
}

}  // namespace myofield::network::cpu
