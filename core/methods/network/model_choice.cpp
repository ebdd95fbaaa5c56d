#include "core/base/error.hpp"
#include "core/compute/installation.hpp"
#include "core/methods/network/model.hpp"

namespace myofield::network {
namespace {

std::shared_ptr<const Model> shippedModel() {
    if (!MYOFIELD_WITH_MODEL) return nullptr;
    // Never destroyed, since another thread may still use it while the program ends.
    static const auto* const model = new std::shared_ptr<const Model>([] {
        try {
            return readModel(installFolder() / "share/myofield/model/myofield-unet.safetensors");
        } catch (const Error& error) {
            fail(error.what(), "; install Myofield again, or choose the model 'none'");
        }
    }());
    return *model;
}

}  // namespace

std::shared_ptr<const Model> chooseModel(const std::string& choice) {
    if (choice == "none") return nullptr;
    if (choice.empty()) fail("the model must be 'auto', 'none' or a file");
    return choice == "auto" ? shippedModel() : readModel(choice);
}

}  // namespace myofield::network
