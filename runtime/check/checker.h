// WEFT_CHECK: runs the launches whose code has checks, watches copies and fills (transfers.h), and looks for
// commands that race (command_graph.h).
#pragma once

#include "runtime/watch/observer.h"

namespace weft::check {

watch::Observer* start_checker();

}  // namespace weft::check
