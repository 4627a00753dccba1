// SYCL's device_global gives a program-scope variable a second name, by which the host reads and writes it. Khronos's
// programs need not know that decoration, so it goes round them.
#pragma once

#include <map>
#include <string>

#include "compiler/spirv/module.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace weft::compiler::spirv {

// By the name that the translator will give the variable.
using HostNames = std::map<std::string, std::string>;

bool gives_host_name(const Instruction& instruction);

// Removes the decorations.
HostNames take_host_names(Module& module);

// As kHostNameAttribute.
void apply_host_names(llvm::Module& module, const HostNames& names);

}  // namespace weft::compiler::spirv
