// The objects that a command keeps alive, of any type.
#pragma once

#include <array>
#include <memory>
#include <utility>
#include <vector>

namespace weft::core {

class Holdings {
 public:
  bool empty() const { return first_.front() == nullptr; }

  void add(std::shared_ptr<const void> object) {
    for (std::shared_ptr<const void>& place : first_) {
      if (place == nullptr) return place.swap(object);
    }
    rest_.push_back(std::move(object));
  }

 private:
  // Most commands have no more, and so allocate nothing.
  std::array<std::shared_ptr<const void>, 2> first_;
  std::vector<std::shared_ptr<const void>> rest_;
};

}  // namespace weft::core
