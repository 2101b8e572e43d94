#pragma once

#include <vector>

#include "tools/admin/status.hpp"
#include "tools/load/engine_target.hpp"
#include "tools/load/generator.hpp"
#include "tools/watch/interval.hpp"

namespace segue::load {

/// A step on an engine in this process, with what that counted meanwhile.
struct Counted {
  Result result{};
  admin::Json interval{};
  watch::Bottleneck bottleneck{};
};

inline Counted run_counted(EngineTarget& target, const Step& step, Observer observer) {
  std::vector<admin::Reading> marks;
  observer.on_mark = [&] { marks.emplace_back(target.engine()); };
  Counted counted{.result = run(target, step, observer)};
  if (marks.empty()) return counted;
  counted.interval = watch::interval_of(describe(marks.at(0)), describe(marks.at(1)));
  counted.bottleneck = find_bottleneck(counted.interval, watch::Outputs::stand_ins);
  return counted;
}

}  // namespace segue::load
