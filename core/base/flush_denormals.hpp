#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace myofield {

/// Makes this thread treat denormal numbers as zero while it lives. Fields that decay
/// exponentially are full of them, and some processors take a hundred cycles over each.
class FlushDenormals {
public:
    FlushDenormals(const FlushDenormals&) = delete;
    FlushDenormals& operator=(const FlushDenormals&) = delete;

#ifdef __SSE__
    FlushDenormals() {
        _mm_setcsr(saved_ | flushResults | flushInputs);
    }
    ~FlushDenormals() {
        _mm_setcsr(saved_);
    }

private:
    static constexpr unsigned flushResults = 0x8000;
    static constexpr unsigned flushInputs = 0x0040;
    unsigned saved_ = _mm_getcsr();
#else
    FlushDenormals() {}
#endif
};

}  // namespace myofield
