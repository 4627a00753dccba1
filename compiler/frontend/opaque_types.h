// Makes images, samplers, events and OpenCL's other opaque types plain pointers, which x86 can hold in a register.
//
//   alloca [2 x target("spirv.Event")]   =>   alloca [2 x ptr]
#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace weft::compiler {

void replace_opaque_types(llvm::Module& module);

}  // namespace weft::compiler
