// WEFT_CHECK_FILE: a line of JSON for each report. It only grows, so all the processes of a test run can share it.
#pragma once

#include "runtime/check/reports.h"

namespace weft::check {

// Both do nothing without the setting, and say on stderr if they fail.
void create_findings_file();
void add_to_findings_file(const Report& report);

}  // namespace weft::check
