#include <cstdio>
#include <stdexcept>

#include <myofield/myofield.hpp>

int main(int count, char** words) {
    if (count != 2) {
        std::fputs("Usage: ejection-fraction STUDY\n", stderr);
        return 2;
    }
    try {
        const auto cine = myofield::api::Cine::open(words[1]);
        const myofield::api::Analysis heart = myofield::api::analyze(cine);
        if (!heart.usable) throw std::runtime_error("not usable: " + heart.warnings.front());
        std::printf("EDV %.1f ml, on the %s\n", heart.lv.edvMl, heart.backend.c_str());
        if (heart.lv.efPercent) std::printf("EF %.1f%%\n", *heart.lv.efPercent);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
