#include <segue/javascript.hpp>

#include <utility>

#include "io/script/realm.hpp"
#include "kernel/routing/call.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::javascript {
namespace {

class ScriptFilter final : public ParallelFilter {
 public:
  explicit ScriptFilter(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

  void apply(Message& message, FilterContext& context) override {
    Realm& realm = Realm::of_this_thread(Call::of(context).worker().commons().unpinned_cpus);
    const auto clear = [](Run* run) { run->clear(); };
    const std::unique_ptr<Run, decltype(clear)> cleared_at_last(&run_);
    run_.begin(message, context);
    realm.execute(program_, run_);
    run_.finish();
  }

  [[nodiscard]] bool may_take_long() const noexcept override { return true; }
  [[nodiscard]] std::unique_ptr<Filter> clone() const override {
    return std::make_unique<ScriptFilter>(program_);
  }

 private:
  const std::shared_ptr<const Program> program_;
  Run run_{*program_};
};

}  // namespace

std::unique_ptr<Filter> filter(RouteBuilder& route, Source script, Options options) {
  return std::make_unique<ScriptFilter>(
      std::make_shared<const Program>(route, std::move(script), std::move(options)));
}

}  // namespace segue::javascript
