#pragma once

#include <memory>
#include <vector>

namespace myofield::network::cpu {

/// Multiplies a block of rows by constant matrices, through oneDNN, on the calling thread. A row
/// holds several groups of inputs, and each group has a matrix of its own. Every row takes the same
/// arithmetic, so a pixel's result does not depend on where in a block it falls.
class Product {
public:
    struct Shape {
        int rows = 0;
        int groups = 1;
        int inputs = 0;
        int outputs = 0;

        // The floats from one group of a row to the next. The extra cache line keeps the groups
        // from competing for one set of the cache.
        int pitchIn() const { return rows * inputs + 16; }
        int pitchOut() const { return rows * outputs + 16; }
    };
    class Block;

    Product() = default;
    /// `matrices` is [group, output, input], with the input running fastest.
    Product(Shape shape, std::vector<float> matrices);

    const Shape& shape() const { return shape_; }

private:
    struct Primitive;

    Shape shape_;
    std::shared_ptr<const Primitive> primitive_;
};

/// One thread's room for the rows that go into a product, and those that come out.
class Product::Block {
public:
    Block();
    ~Block();

    void turnTo(const Product& product);
    float* in() const { return in_; }
    const float* out() const { return out_; }
    void multiply();

private:
    struct State;

    std::unique_ptr<State> state_;
    float* in_ = nullptr;
    float* out_ = nullptr;
};

}  // namespace myofield::network::cpu
