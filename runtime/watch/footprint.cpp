#include "runtime/watch/footprint.h"

namespace weft::watch {
namespace {

uint64_t row_start(const Touch& touch, uint64_t row) {
  return touch.start + row / touch.size.rows * touch.slice_pitch + row % touch.size.rows * touch.row_pitch;
}

uint64_t row_count(const Touch& touch) { return touch.size.rows * touch.size.slices; }

}  // namespace

bool Touch::conflicts_with(const Touch& other) const {
  if ((use == other.use && use != Use::write) || end() <= other.start || other.end() <= start) return false;
  for (uint64_t own = 0, others = 0; own < row_count(*this) && others < row_count(other);) {
    if (row_start(*this, own) + size.row_bytes <= row_start(other, others)) {
      ++own;
    } else if (row_start(other, others) + other.size.row_bytes <= row_start(*this, own)) {
      ++others;
    } else {
      return true;
    }
  }
  return false;
}

bool Touch::covers(const Touch& other) const {
  return use == Use::write && row_count(*this) == 1 && start <= other.start && other.end() <= end();
}

void Footprint::add(Use use, const std::shared_ptr<const Storage>& storage, const std::byte* start, const BoxSize& size,
                    size_t row_pitch, size_t slice_pitch) {
  if (size.row_bytes == 0) return;
  const std::shared_ptr<const Storage>& root = storage->whole ? storage->whole : storage;
  touches.push_back({root, use, static_cast<uint64_t>(start - root->data), size, row_pitch, slice_pitch, ""});
}

void Footprint::add_kernel(const compiler::KernelInfo& info, const compiler::CheckTable& table,
                           const Arguments& arguments) {
  kernel = info.name;
  for (const BoundMemory& bound : arguments.memory) {
    const compiler::ArgumentInfo& argument = info.arguments[bound.index];
    const auto add_whole = [&](Use use) {
      add(use, bound.memory, bound.memory->data, {.row_bytes = bound.memory->size});
      touches.back().argument = argument.name;
    };
    if (argument.kind == compiler::ArgumentKind::image) {
      add_whole(argument.access == compiler::ImageAccess::read_only ? Use::read : Use::write);
    }
    for (const compiler::CheckObject& object : table.objects) {
      if (!object.is_argument() || object.argument != bound.index) continue;
      const bool may_change = !argument.is_const && !bound.memory->is_read_only;
      if (object.is_written && may_change) {
        add_whole(Use::write);
      } else if (object.is_updated && may_change) {
        add_whole(Use::atomic_update);
      } else if (object.is_read) {
        add_whole(Use::read);
      }
    }
  }
}

}  // namespace weft::watch
