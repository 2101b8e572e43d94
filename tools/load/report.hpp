#pragma once

#include <string>
#include <vector>

#include "tools/admin/json.hpp"
#include "tools/figures.hpp"
#include "tools/load/generator.hpp"

/// A run as it is saved, and as it is told. docs/load.md lists the fields.
namespace segue::load {

using admin::Json;

inline constexpr int report_version = 1;

/// One of a report's `steps`.
Json describe(const Result& result);

/// The one that a search has found, or else the fastest.
const Json& main_step(const Json& report);

/// `closed loop`, or the offered rate.
std::string title_of(const Json& step);

/// Each with a heading: the percentiles of one step, and a line for each step of a report.
std::vector<figures::Row> percentile_table(const Json& step);
std::vector<figures::Row> step_table(const Json& report);

/// What a search has found, in a sentence. Empty if there was none.
std::string finding_of(const Json& report);

/// For a terminal.
std::string to_text(const Json& report);

/// A page that needs no other file and runs no script.
std::string to_html(const Json& report);

}  // namespace segue::load
