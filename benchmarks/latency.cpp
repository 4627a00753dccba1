// Times what a small program waits for, on the first platform's CPU. Prints "name microseconds" a line.
//
//   weft-latency start | first-result SALT | commands
#include <cstdio>
#include <stdexcept>
#include <string>

#include "command_buffer.h"
#include "program.h"

namespace {

constexpr size_t kItems = 1024;

// `salt` goes into the code, so each new value misses the platform's cache.
Program build(const std::string& body, int salt) {
  return {"kernel void k(global int* a) { int i = get_global_id(0), salt = " + std::to_string(salt) + ";" + body + "}",
          kItems};
}

void first_result(int salt) {
  Program program = build(
      "float s = 0; for (int j = 0; j < i % 7; ++j) s += exp(sin(0.1f * (i + j)));"
      "a[i] = s > 0.0f ? salt + i : -1;",
      salt);
  program.launch(kItems);
  if (program.read_last() != salt + int{kItems - 1}) throw std::runtime_error("the first result is wrong");
}

void time_commands() {
  constexpr int kBatch = 1000;
  Program program = build("a[i] += salt;", 1);
  int launches = 0;
  const auto launch_and_wait = [&](int count) {
    for (int i = 0; i < count; ++i) program.launch(kItems);
    program.finish();
    launches += count;
  };
  const auto round_trip = [&] { launch_and_wait(1); };
  for (double warm_up = 0; warm_up < 1e6;) warm_up += microseconds(round_trip);
  std::printf("launch_and_wait %f\n", median_microseconds(5001, round_trip));
  std::printf("launch_in_batch %f\n", median_microseconds(21, [&] { launch_and_wait(kBatch); }) / kBatch);
  const auto time_replays = [&](int count, size_t runs) {
    const CommandBuffer recorded(program, kItems, count);
    return median_microseconds(runs, [&] {
      recorded.replay();
      program.finish();
      launches += count;
    });
  };
  if (CommandBuffer::is_offered()) {
    std::printf("replay_and_wait %f\n", time_replays(1, 5001));
    std::printf("replay_in_batch %f\n", time_replays(kBatch, 21) / kBatch);
  }
  std::printf("blocking_read_4k %f\n", median_microseconds(5001, [&] { program.read_last(); }));
  if (program.read_last() != launches) throw std::runtime_error("the count of launches is wrong");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "start" && argc == 2) {
    std::printf("find_device %f\n", microseconds(find_device));
  } else if (mode == "first-result" && argc == 3) {
    const int salt = std::stoi(argv[2]);
    std::printf("first_result %f\n", microseconds([&] { first_result(salt); }));
  } else if (mode == "commands" && argc == 2) {
    time_commands();
  } else {
    throw std::runtime_error("expected start, first-result SALT or commands");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "weft-latency: %s\n", error.what());
  return 1;
}
