#include "runtime/watch/observer.h"

#include <utility>

namespace weft::watch {
namespace {

using Chain = std::span<Observer* const>;

std::shared_ptr<scheduler::Command> submit_through(Chain chain, const NewCommand& command,
                                                   std::unique_ptr<scheduler::Work> work) {
  if (chain.empty()) return command.stream.submit(std::move(work), command.waits, command.options);
  return chain.front()->submit(command, std::move(work), [&](std::unique_ptr<scheduler::Work> wrapped) {
    return submit_through(chain.subspan(1), command, std::move(wrapped));
  });
}

void finish_through(Chain chain, scheduler::Stream& stream) {
  if (chain.empty()) return stream.finish();
  chain.front()->finish(stream, [&] { finish_through(chain.subspan(1), stream); });
}

}  // namespace

void install(std::vector<Observer*> all) {
  if (!all.empty()) installed.store(new std::vector(std::move(all)), std::memory_order_release);
}

std::shared_ptr<scheduler::Command> submit(const NewCommand& command, std::unique_ptr<scheduler::Work> work) {
  return submit_through(observers(), command, std::move(work));
}

void finish(scheduler::Stream& stream) { finish_through(observers(), stream); }

}  // namespace weft::watch
