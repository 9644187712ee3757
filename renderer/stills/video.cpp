#include "renderer/stills/video.hpp"

#include "schema/messages.hpp"
#include "schema/text.hpp"

namespace loom {

bool names_a_video(const std::filesystem::path& path) {
  const std::array extensions{".mp4", ".mkv", ".mov", ".webm", ".gif"};
  return std::ranges::count(extensions, lowercase(path.extension().string())) > 0;
}

Video::Video(std::filesystem::path path, Size size, double frames_per_second) : path_(std::move(path)) {
  const std::string extension = lowercase(path_.extension().string());
  partial_ = std::filesystem::absolute(path_).parent_path() /
             std::format(".pixelloom-{:x}{}", random_id(), extension);
  std::vector<std::string> command{"ffmpeg",
                                   "-loglevel",
                                   "error",
                                   "-f",
                                   "rawvideo",
                                   "-pixel_format",
                                   "rgba",
                                   "-video_size",
                                   std::format("{}x{}", size.width, size.height),
                                   "-framerate",
                                   std::format("{}", frames_per_second),
                                   "-i",
                                   "pipe:0"};
  if (extension == ".gif") {
    command.insert(command.end(),
                   {"-vf", "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"});
  } else {
    // Players want 4:2:0, which wants even sides, and guess the colour matrix unless it is stated.
    command.insert(command.end(),
                   {"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
                    "-colorspace", "bt709", "-crf", "18"});
  }
  command.push_back("file:" + partial_.string());
  encoder_ = std::make_unique<Child>(std::move(command));
}

Video::~Video() {
  encoder_.reset();
  std::error_code ignored;
  std::filesystem::remove(partial_, ignored);
}

void Video::fail_to_encode() const {
  fail(Fault::Unavailable, "ffmpeg could not write {}; its reason is above", path_.string());
}

void Video::add(std::span<const std::uint8_t> frame) {
  if (!encoder_->write(frame)) fail_to_encode();
}

void Video::finish() {
  if (!encoder_->finish()) fail_to_encode();
  std::filesystem::rename(partial_, path_);
}

}  // namespace loom
