#include "core/compute/installation.hpp"

#include <dlfcn.h>
#include <link.h>

namespace myofield {
namespace {

/// The program, or the library, that holds this code. In the tarball it is the dynamic loader,
/// which lies at the same depth as the programs.
const char* ownFile() {
    Dl_info info{};
    void* found = nullptr;
    dladdr1(reinterpret_cast<void*>(&ownFile), &info, &found, RTLD_DL_LINKMAP);
    const auto* object = static_cast<const link_map*>(found);
    return object != nullptr && object->l_name[0] != '\0' ? object->l_name : "/proc/self/exe";
}

}  // namespace

std::filesystem::path installFolder() {
    std::error_code ignored;
    return std::filesystem::canonical(ownFile(), ignored).parent_path().parent_path();
}

}  // namespace myofield
