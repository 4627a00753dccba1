// WEFT_LOG=vectorizer: a line for each thing that happens to a variant.
#pragma once

#include "runtime/base/error.h"
#include "runtime/base/report.h"
#include "runtime/base/text.h"
#include "runtime/watch/observer.h"

namespace weft::trace {

class VariantLog final : public watch::Observer {
  void variant_changed(std::string_view kernel, std::string_view variant, std::string_view event) override {
    log_line(demangled(join("kernel ", kernel, " (", variant, "): ", event)));
  }
};

}  // namespace weft::trace
