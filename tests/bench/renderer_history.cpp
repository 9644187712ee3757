// Recordings: opening, scrubbing, thinning and exporting.
#include "renderer/recording/compaction.hpp"
#include "renderer/recording/recording.hpp"
#include "renderer/session/session.hpp"
#include "tests/bench/renderer.hpp"

namespace loom::test {
namespace {

void write_steps(PrivateFile& file, std::uint64_t steps, Snapshot snapshot) {
  file.append({recording_signature});
  snapshot.run = 1;
  for (snapshot.sequence = 1; snapshot.sequence <= steps; ++snapshot.sequence) {
    snapshot.step = static_cast<std::int64_t>(snapshot.sequence);
    snapshot.weights.back() += 1e-5F;
    append_record(file, "run", snapshot);
    append_record(file, "run", 1, {.curves = {{"loss", {{snapshot.sequence, snapshot.step, 1}}}}});
  }
}

void time_replay(std::uint64_t steps, const Snapshot& network) {
  const TempFolder folder;
  PrivateFile file(folder / "recording");
  write_steps(file, steps, network);
  print(std::format("open {} steps of {} weights ({} MB)", steps, network.weights.size(),
                    file.size() / 1'000'000),
        median_milliseconds([&] { open_recording(file.path()); }), "ms");
  Streams streams;
  streams.adopt("run", open_recording(file.path()).at(0).past);
  Session session(streams, {}, View::Auto);
  session.refresh(Clock::now());
  const auto anywhere = [](const Past& past, std::size_t current) {
    return (current + 7919) % past.snapshots.size();
  };
  print("  seek to a step", median_milliseconds([&] { session.cursor.seek(session.run(), anywhere); }), "ms");
  print("  thin it to half", milliseconds_for([&] { Compaction(file, file.size() / 2).finish(file); }), "ms");
}

}  // namespace

void time_history() {
  time_replay(10'000, *mlp(Op::Relu, 64, 3));
  time_replay(100'000, *mlp(Op::Relu, 32, 3));
  time_replay(100, *mlp(Op::Relu, 1000, 3));

  const Rig rig;
  PrivateFile file(rig.folder / "recording");
  write_steps(file, 300, *mlp(Op::Sin, 64, 3));
  for (const auto& [name, size] : {std::pair("a.png", "1920x1080"),
                                   {"a.png", "1920x1080"},
                                   {"a.png", "7680x4320"},
                                   {"a.npy", "7680x4320"},
                                   {"a.mp4", "1280x720"}}) {
    std::string problem;
    const double time = milliseconds_for([&] {
      const auto command =
          rig.launch({"loom-renderer", "export", file.path(), "-o", rig.folder / name, "--size", size});
      while (command->running()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
      if (command->wait() != 0) problem = command->output();
    });
    print(std::format("export {} at {}, of 300 steps", name, size), problem.empty() ? time : NAN,
          "ms " + problem);
  }
}

}  // namespace loom::test
