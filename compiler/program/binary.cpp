#include "compiler/program/binary.h"

#include <llvm/Support/xxhash.h>

#include <map>

#include "compiler/fields.h"

namespace weft::compiler {
namespace {

constexpr llvm::StringLiteral kMagic = "WEFTPROG";
constexpr size_t kChecksumBytes = 16;

constexpr llvm::StringLiteral kTypeTag = "type";
constexpr llvm::StringLiteral kKernelsTag = "kernels";
constexpr llvm::StringLiteral kVariablesTag = "variables";
constexpr llvm::StringLiteral kBitcodeTag = "bitcode";
constexpr llvm::StringLiteral kEnqueueTag = "enqueue";

// These two are format 1. What a later release adds goes in a section of its own.
constexpr auto kArgumentLayout = [](auto& stream, auto& argument) {
  stream.fields(argument.name, argument.type_name, argument.base_type, argument.kind, argument.access,
                argument.is_const, argument.is_restrict, argument.is_volatile, argument.offset, argument.size);
};

constexpr auto kKernelLayout = [](auto& stream, auto& kernel) {
  stream.fields(kernel.name, kernel.attributes);
  stream.list(kernel.arguments, kArgumentLayout);
  stream.fields(kernel.argument_bytes, kernel.local_bytes, kernel.private_bytes, kernel.required_local_size,
                kernel.sub_group_size, kernel.requires_uniform_groups, kernel.uses_barriers, kernel.observes_group,
                kernel.uses_printf, kernel.flushes_denormals);
};

llvm::Error damaged() { return llvm::createStringError("the binary is damaged or incomplete"); }

llvm::Expected<BinaryContents> read_sections(FieldReader& reader) {
  std::map<llvm::StringRef, llvm::StringRef> sections;
  while (!reader.at_end()) {
    llvm::StringRef tag;
    reader.fields(tag);
    reader.fields(sections[tag]);
  }

  BinaryContents contents;
  FieldReader type(sections[kTypeTag]);
  type.fields(contents.type);
  FieldReader kernels(sections[kKernelsTag]);
  kernels.list(contents.kernels, kKernelLayout);
  FieldReader variables(sections[kVariablesTag]);
  variables.fields(contents.global_variable_bytes);
  contents.bitcode = sections[kBitcodeTag];
  FieldReader enqueue(sections[kEnqueueTag]);
  for (KernelInfo& kernel : contents.kernels) enqueue.fields(kernel.uses_device_enqueue);

  const bool is_whole = reader.good() && type.good() && kernels.good() && variables.good();
  if (!is_whole || contents.bitcode.empty() || contents.type > ProgramType::executable) return damaged();
  return contents;
}

}  // namespace

std::string checksum(llvm::StringRef bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits({bytes.bytes_begin(), bytes.size()});
  FieldWriter writer;
  writer.fields(hash.low64, hash.high64);
  return writer.bytes();
}

std::string write_binary(const BinaryContents& contents) {
  FieldWriter type;
  type.fields(contents.type);
  FieldWriter kernels;
  kernels.list(contents.kernels, kKernelLayout);
  FieldWriter variables;
  variables.fields(contents.global_variable_bytes);
  FieldWriter enqueue;
  for (const KernelInfo& kernel : contents.kernels) enqueue.fields(kernel.uses_device_enqueue);

  FieldWriter body;
  body.fields(kBinaryFormat, kTypeTag, type.bytes(), kKernelsTag, kernels.bytes(), kVariablesTag, variables.bytes(),
              kBitcodeTag, contents.bitcode, kEnqueueTag, enqueue.bytes());
  return kMagic.str() + checksum(body.bytes()) + body.bytes();
}

llvm::Expected<BinaryContents> read_binary(llvm::StringRef binary) {
  if (!binary.consume_front(kMagic)) return llvm::createStringError("the binary was not made by Weft");
  const llvm::StringRef body = binary.substr(kChecksumBytes);
  if (binary.take_front(kChecksumBytes) != checksum(body)) return damaged();

  FieldReader reader(body);
  uint64_t format = 0;
  reader.fields(format);
  if (format != kBinaryFormat)
    return llvm::createStringError("the binary has format " + llvm::Twine(format) +
                                   ", and this release of Weft reads format " + llvm::Twine(kBinaryFormat));
  return read_sections(reader);
}

}  // namespace weft::compiler
