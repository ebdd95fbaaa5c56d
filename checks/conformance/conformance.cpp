#include "checks/conformance/conformance.hpp"

#include <random>

namespace myofield::conformance {

std::string failureOf(const Check& check, const Backend& backend) {
    try {
        check.run(backend);
        return "";
    } catch (const std::exception& error) {
        return describe(error);
    }
}

Image<float> randomImage(int columns, int rows, unsigned seed, float low, float high) {
    std::mt19937 generator(seed);
    std::uniform_real_distribution<float> uniform(low, high);
    Image<float> image(columns, rows);
    for (float& value : image) value = uniform(generator);
    return image;
}

void expectNear(double actual, double expected, double tolerance, const std::string& what) {
    expect(std::abs(actual - expected) <= tolerance, what, " is ", actual, ", off by ",
           actual - expected, " from ", expected, " (at most ", tolerance, " allowed)");
}

void expectAtLeast(double actual, double least, const std::string& what) {
    expect(actual >= least, what, " is ", actual, ", below ", least);
}

void expectAtMost(double actual, double most, const std::string& what) {
    expect(actual <= most, what, " is ", actual, ", above ", most);
}

}  // namespace myofield::conformance
