// Specialisation constants.
#pragma once

#include "compiler/compiler.h"
#include "compiler/spirv/module.h"

namespace weft::compiler::spirv {

ConstantSizes constant_sizes(const Module& module);

// Makes every scalar constant a plain one, with its given or its default value. Works out integer operations on them
// too, since the translator needs a plain number for the length of an array.
void specialise(Module& module, const ConstantValues& values);

}  // namespace weft::compiler::spirv
