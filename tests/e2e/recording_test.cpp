// --record, --replay and export, as real processes.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "publisher/app/picture.hpp"
#include "tests/support/feeder.hpp"
#include "tests/support/rig.hpp"

namespace loom::test {
namespace {

using testing::HasSubstr;

class Recording : public testing::Test {
 protected:
  /// With no OpenCL driver to be found.
  void start_recorder(std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--headless", "--record", file});
    rig.start(options, {"OCL_ICD_VENDORS=" + rig.folder / "none", "OCL_ICD_FILENAMES=", "DISPLAY="});
  }
  /// Returns once the step is in the file.
  void record(TestPublisher& trainer, std::int64_t step, float shift) {
    const auto before = std::filesystem::file_size(file);
    trainer.publish(shifted(*network, shift), step);
    ASSERT_TRUE(
        eventually([&] { return std::filesystem::file_size(file) > before + network->weights.size() * 4; }));
  }
  void record_three_steps() {
    start_recorder();
    TestPublisher trainer(rig);
    for (int i = 0; i < 3; ++i) record(trainer, 10 * i, 0.125F * static_cast<float>(i));
    rig.renderer->signal(SIGKILL);
    rig.renderer->wait();
  }

  /// Its exit status and output.
  [[nodiscard]] std::pair<int, std::string> run(std::vector<std::string> arguments,
                                                const std::vector<std::string>& environment = {}) const {
    arguments.insert(arguments.begin(), "loom-renderer");
    const auto process = rig.launch(arguments, environment);
    const int status = process->wait();
    return {status, process->output()};
  }
  static auto fails_with(const std::string& text) { return testing::Pair(1, HasSubstr(text)); }

  /// The last output at the middle of the picture, less that of the unshifted network.
  [[nodiscard]] double exported_shift(std::vector<std::string> options) const {
    options.insert(options.begin(), {"export", file, "-o", rig.folder / "out.npy", "--size", "1x1"});
    EXPECT_THAT(run(options), testing::Pair(0, testing::_));
    float value = 0;
    std::memcpy(&value, &read_file(rig.folder / "out.npy").at(128 + 8), sizeof(value));
    return value - Reference(network->network->graph, network->weights)(std::array{0.0, 0.0})[2];
  }

  Rig rig;
  std::string file = rig.folder / "night.loom";
  std::shared_ptr<Snapshot> network = mlp(Op::Tanh, 16, 2);
};

TEST_F(Recording, NeedsNoOpenClSurvivesAKillAndExportsAnyStep) {
  record_three_steps();
  EXPECT_NEAR(exported_shift({}), 0.25, 1e-5);
  EXPECT_NEAR(exported_shift({"--step", "10"}), 0.125, 1e-5);
  EXPECT_THAT(run({"export", file, "-o", rig.folder / "a.png", "--step", "13"}),
              fails_with("step 13 was not recorded; the nearest is 10"));
  EXPECT_THAT(run({"export", file, "-o", rig.folder / "a.png", "--stream", "x"}),
              fails_with("test, to step 20"));
  EXPECT_THAT(run({"export", file, "-o", rig.folder / "a.jpg"}), fails_with(".mp4"));

  const std::string png = rig.folder / "change.png";
  ASSERT_THAT(run({"export", file, "-o", png, "--size", "7680x8", "--view", "change", "--of", "y2", "--pin",
                   "10", "--range", "-0.25:0.125"}),
              testing::Pair(0, HasSubstr("change view from -0.25 to 0.125")));
  const Picture picture = read_picture(png);
  EXPECT_EQ(picture.width, 7680);
  EXPECT_EQ(rgb(picture.pixels[0] << 16 | picture.pixels[1] << 8 | picture.pixels[2]),
            palette_colours(Palette::ice_fire)[255]);
}

TEST_F(Recording, ARecorderWithoutOpenClSaysWhyItHasNoScreenshotAndGoesOn) {
  start_recorder();
  TestPublisher trainer(rig);
  record(trainer, 1, 0);
  EXPECT_THAT(run({"screenshot", "-o", rig.folder / "a.png"}), fails_with("OpenCL"));
  record(trainer, 2, 0);
  EXPECT_EQ(rig.status()["device"], nullptr);
}

TEST_F(Recording, IsNeverOverwrittenUnasked) {
  std::ofstream(file) << "precious";
  EXPECT_THAT(run({"--headless", "--record", file}), fails_with("exists already"));
  EXPECT_THAT(run({"--headless", "--replay", file}), fails_with("is not a Pixel Loom recording"));
  EXPECT_EQ(read_file(file), "precious");
  start_recorder({"--overwrite"});
  EXPECT_THAT(read_file(file), testing::StartsWith("LOOMREC"));
  EXPECT_THAT(run({"--headless", "--record", file, "--overwrite"}), fails_with("in use"));
  EXPECT_THAT(run({"export", file, "-o", rig.folder / "a.png"}), fails_with("no whole snapshot"));
}

TEST_F(Recording, AFullDiskIsReportedLosesNothingWrittenAndHeals) {
  start_recorder();
  TestPublisher trainer(rig);
  record(trainer, 1, 1);
  rlimit limit{std::filesystem::file_size(file) + 500, RLIM_INFINITY};
  ASSERT_EQ(prlimit(rig.renderer->id(), RLIMIT_FSIZE, &limit, nullptr), 0);
  trainer.publish(shifted(*network, 2), 2);
  ASSERT_TRUE(eventually([&] { return rig.status()["recording"]["problem"].is_string(); }));
  EXPECT_NEAR(exported_shift({}), 1, 1e-5);

  limit.rlim_cur = RLIM_INFINITY;
  ASSERT_EQ(prlimit(rig.renderer->id(), RLIMIT_FSIZE, &limit, nullptr), 0);
  ASSERT_TRUE(rig.reports("/recording/problem", nullptr));
  EXPECT_NEAR(exported_shift({}), 2, 1e-5);
}

TEST_F(Recording, ReplayHasTheNotesAndTheFirstNanThatALateRecorderWasSent) {
  {
    TestPublisher trainer(rig);
    trainer.target({.rows = 1, .columns = 2, .values = {0, 1}});
    trainer.points({.rows = 1, .columns = 3, .values = {0, 0, 1}});
    for (int step = 0; step < 100; ++step) {
      network->scalars = {{"loss", 1.0 / (step + 1)}};
      trainer.publish(shifted(*network, step < 61 ? 0 : NAN), step);
    }
    trainer.features(std::array{0.5, 0.25});
    start_recorder();
    ASSERT_EQ(trainer.flush(), LOOM_DELIVERED);
  }
  rig.renderer->signal(SIGTERM);
  ASSERT_EQ(rig.renderer->wait(), 0);

  rig.start({"--headless", "--size", "8x8", "--replay", file});
  ASSERT_TRUE(rig.reports("/shown/step", 99));
  const auto stream = rig.status()["streams"][0];
  EXPECT_EQ(stream["broken"], nlohmann::json({{"step", 61}, {"where", "NaN in layer 2"}}));
  EXPECT_EQ(stream["history"]["first_step"], 60);
  EXPECT_EQ(stream["curves"]["loss"], 100);
  EXPECT_EQ(stream["features"], nlohmann::json({0.5, 0.25}));
  EXPECT_EQ(rig.pixels({4, 4}, View::Target).size(), 64);
  EXPECT_NEAR(exported_shift({"--step", "60"}), 0, 1e-5);
  EXPECT_THAT(run({"--headless", "--replay", file, "--max-seconds", "0.1"}),
              testing::Pair(0, HasSubstr("ready on no endpoint")));
}

TEST_F(Recording, VideoHasAFrameForEachStep) {
  record_three_steps();
  const std::string video = rig.folder / "-a: b.mp4";
  EXPECT_THAT(run({"export", file, "-o", video}, {"PATH=/nowhere"}), fails_with("cannot start ffmpeg"));
  try {
    Process({"ffmpeg", "-version"}).wait();
  } catch (const std::system_error&) {
    GTEST_SKIP() << "there is no ffmpeg";
  }
  ASSERT_THAT(run({"export", file, "-o", video, "--size", "65x49"}), testing::Pair(0, HasSubstr("3 frames")));
  ASSERT_EQ(
      Process({"ffmpeg", "-i", video, "-f", "rawvideo", "-pix_fmt", "rgb24", rig.folder / "frames"}).wait(),
      0);
  const std::string frames = read_file(rig.folder / "frames");
  constexpr std::size_t frame = 66 * 50 * 3;
  ASSERT_EQ(frames.size(), 3 * frame);
  const double blue = Reference(network->network->graph, network->weights)(std::array{0.0, 0.0})[2];
  for (int i = 0; i < 3; ++i)
    EXPECT_NEAR(static_cast<std::uint8_t>(frames[i * frame + (24 * 66 + 32) * 3 + 2]),
                255 * (blue + 0.125 * i), 8);
}

}  // namespace
}  // namespace loom::test
