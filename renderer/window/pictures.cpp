#include "renderer/window/pictures.hpp"

namespace loom {

Pictures::Pictures(const Studio& studio, Gallery& gallery, const std::function<void()>& wake)
    : compute_(studio.compute),
      views_(studio.views),
      gallery_(gallery),
      points_texture_(compute_, views_),
      points_(draw_points, wake),
      // It takes at most a tenth of a core, and changes no faster than it can be read.
      health_(
          [](const HealthJob& job) {
            return examine(job.sight.moment, job.sight.earlier ? job.sight.earlier().get() : nullptr);
          },
          wake, 9, Seconds(0.25)),
      probe_([prober = std::make_shared<Prober>()](
                 const ProbeJob& job) { return prober->at(job.scene, job.point); },
             wake, 1) {}

Pictures::Shown Pictures::show(Slot slot, Scene scene) {
  wishes_[slot] = std::move(scene);
  const Exhibit exhibit = gallery_.exhibit(slot);
  const std::shared_ptr<const Painting>& painting = exhibit.painting;
  if (!painting || painting->scene.view == View::Surface) return {exhibit};
  std::unique_ptr<Canvas>& canvas = canvases_[slot];
  if (!canvas)
    canvas.reset(new Canvas{{compute_, views_}, {}});  // NOLINT(modernize-make-unique): it cannot be moved
  if (canvas->holds.lock() != painting) {
    canvas->texture.show(*painting->data, painting->scene.size);
    canvas->holds = painting;
    changed_ = true;
  }
  return {exhibit, canvas->texture.name()};
}

unsigned Pictures::surface(const std::shared_ptr<const Painting>& painting, const Camera& camera, Size size) {
  if (!mesh_) mesh_ = std::make_unique<Mesh>(compute_, views_);
  changed_ = mesh_->draw(painting, camera, size) || changed_;
  return mesh_->texture();
}

Pictures::Points Pictures::points(PointsScene scene) {
  const auto done = points_.want(std::move(scene));
  if (done && points_held_.lock() != done) {
    points_texture_.show(done->result.pixels, done->job.size);
    points_held_ = done;
    changed_ = true;
  }
  return {done, points_texture_.name()};
}

std::shared_ptr<const Health> Pictures::health(const Sight& sight) {
  const auto done = health_.want({sight});
  if (!done || done->job.sight.moment.snapshot->run != sight.moment.snapshot->run) return nullptr;
  return {done, &done->result};
}

std::optional<Probe> Pictures::probe(const Scene& scene, std::vector<double> point) {
  const auto done = probe_.want({scene, std::move(point)});
  if (!done || !same_subject(done->job.scene, scene) ||
      done->job.scene.snapshot->network != scene.snapshot->network)
    return {};
  return done->result;
}

bool Pictures::end_frame(bool steered, Clock::time_point began) {
  gallery_.want(wishes_, steered, began);
  std::erase_if(canvases_, [&](const auto& each) { return !wishes_.contains(each.first); });
  wishes_.clear();
  return std::exchange(changed_, false);
}

}  // namespace loom
