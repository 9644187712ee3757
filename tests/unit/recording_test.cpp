#include "renderer/recording/recording.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "renderer/recording/recorder.hpp"
#include "tests/support/feeder.hpp"
#include "tests/support/process.hpp"

namespace loom::test {
namespace {

using testing::ElementsAre;

class Recordings : public testing::Test {
 protected:
  /// Returns once the recorder has written something more.
  static void wait_for(const Recorder& recorder, const std::function<void()>& change) {
    const std::uint64_t before = recorder.state().bytes;
    change();
    for (int i = 0; i < 30000 && recorder.state().bytes == before; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  void record_three() {
    const Recorder recorder({.path = path, .rate = 1000}, streams, [] {});
    for (std::uint64_t n = 1; n <= 3; ++n) wait_for(recorder, [&] { feeder.publish(n); });
  }
  void rewrite(const std::string& bytes) const { std::ofstream(path, std::ios::binary) << bytes; }

  TempFolder folder;
  std::string path = folder / "run.loom";
  Streams streams;
  Feeder feeder{streams, 7, "name"};
};

TEST_F(Recordings, HoldAllThatTheRunSaid) {
  {
    const Recorder recorder({.path = path, .rate = 1e-3}, streams, [] {});
    feeder.publish(1);
    feeder.note({.curves = {{"loss", {{1, 10, 0.5}}}}, .target = one_cell(1, 0, 4)});
    wait_for(recorder, [] {});
    for (std::uint64_t n = 2; n <= 5; ++n) feeder.publish(n, 0, n == 5);
    wait_for(recorder, [&] { feeder.publish(6, NAN, true); });
    for (std::uint64_t n = 7; n <= 9; ++n) feeder.publish(n, NAN);
    feeder.note({.curves = {{"loss", {{2, 20, 0.25}}}},
                 .features = {{1, 3, {1, 2}}},
                 .points = std::make_shared<Array>(1, 0, 1, 3, 1, std::vector<float>{1, 2, 3})});
  }
  const Recording recording(path);
  ASSERT_EQ(recording.runs.size(), 1);
  const auto& [id, name, past] = recording.runs[0];
  EXPECT_EQ(std::tie(id, name, recording.unread_bytes), std::tuple(7, "name", 0));
  EXPECT_THAT(sequences_of(past), ElementsAre(1, 5, 6, 9))
      << "the rate leaves out all but the ends and the landmarks";
  EXPECT_EQ(past.first_broken(), 2);
  EXPECT_EQ(past.notes.curves.at(0).samples, feeder.past().notes.curves.at(0).samples);
  EXPECT_THAT(past.notes.features.at(0).values, ElementsAre(1, 2));
  const Moment first = past.moment(0);
  EXPECT_EQ(first.snapshot->weights, shifted(*feeder.base, 1).weights);
  EXPECT_EQ(*first.snapshot->network, *feeder.base->network);
  EXPECT_THAT(first.target->values, ElementsAre(4));
  EXPECT_THAT(first.points->values, ElementsAre(1, 2, 3));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(Recordings, CutOffAnywhereOpenUpToTheLastWholeRecord) {
  record_three();
  const std::string whole = read_file(path);
  const std::size_t record = (whole.size() - recording_signature.size()) / 3;
  for (std::size_t length = recording_signature.size(); length <= whole.size(); ++length) {
    rewrite(whole.substr(0, length));
    const Recording recording(path);
    const std::size_t records = (length - recording_signature.size()) / record;
    ASSERT_EQ(recording.runs.empty() ? 0 : recording.runs[0].past.snapshots.size(), records) << length;
    ASSERT_EQ(recording.unread_bytes, length - recording_signature.size() - records * record);
  }
}

TEST_F(Recordings, NoDamagedByteGivesWrongWeights) {
  record_three();
  const std::string whole = read_file(path);
  int refused = 0;
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string damaged = whole;
    damaged[place] ^= 0x10;
    rewrite(damaged);
    try {
      for (const RecordedRun& run : Recording(path).runs) {
        for (const auto& kept : run.past.snapshots)
          ASSERT_EQ(kept.get()->weights, shifted(*feeder.base, static_cast<float>(kept.step) / 10).weights);
      }
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(Recordings, AreThinnedToTheirSizeWhileTheyGrow) {
  constexpr std::uint64_t most = 60'000;
  std::uint64_t largest = 0;
  {
    const Recorder recorder({.path = path, .rate = 1000, .bytes = most}, streams, [] {});
    for (std::uint64_t n = 1; n <= 400; ++n) {
      wait_for(recorder, [&] {
        feeder.publish(n, n < 101 ? 0 : NAN, n == 100 || n == 101);
        feeder.note({.curves = {{"loss", {{n, 0, 1}}}}, .target = one_cell(n, n, static_cast<float>(n))});
      });
      largest = std::max(largest, recorder.state().bytes);
    }
    EXPECT_EQ(recorder.state().problem, "");
  }
  EXPECT_LT(largest, 2 * most);
  const Recording recording(path);
  const Past& past = recording.runs.at(0).past;
  EXPECT_EQ(recording.unread_bytes, 0);
  EXPECT_THAT(sequences_of(past), testing::IsSupersetOf({1, 100, 101, 400}));
  EXPECT_EQ(past.notes.curves.at(0).samples.size(), 400);
  EXPECT_THAT(past.moment(past.snapshots.size() - 1).target->values, ElementsAre(400));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1)
      << "no copy is left behind";
}

}  // namespace
}  // namespace loom::test
