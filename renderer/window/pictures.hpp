#pragma once

#include "renderer/analysis/health.hpp"
#include "renderer/analysis/probe.hpp"
#include "renderer/background.hpp"
#include "renderer/session/look.hpp"
#include "renderer/views/gallery.hpp"
#include "renderer/views/points_overlay.hpp"
#include "renderer/window/mesh.hpp"

namespace loom {

/// All that the interface shows and others compute. Each call notes what is wanted and returns at once with
/// the last that was finished, which may be for an earlier wish. Needs the GL context to be current.
class Pictures {
 public:
  struct Shown : Exhibit {
    /// Not for a surface.
    unsigned texture = 0;
  };
  struct Points {
    std::shared_ptr<const Background<PointsScene, PointsPicture>::Done> done;
    unsigned texture = 0;
  };

  /// `wake` is called, on any thread, when there is something new.
  Pictures(const Studio& studio, Gallery& gallery, const std::function<void()>& wake);

  Shown show(Slot slot, Scene scene);
  unsigned surface(const std::shared_ptr<const Painting>& painting, const Camera& camera, Size size);
  Points points(PointsScene scene);
  /// Null until there is one for this run.
  std::shared_ptr<const Health> health(const Sight& sight);
  std::optional<Probe> probe(const Scene& scene, std::vector<double> point);

  /// Passes this frame's wishes on, and drops the slots that it did not show. Returns whether a texture has
  /// changed.
  bool end_frame(bool steered, Clock::time_point began);

 private:
  struct Canvas {
    Texture texture;
    std::weak_ptr<const Painting> holds;
  };
  struct HealthJob {
    Sight sight;
    bool operator==(const HealthJob& other) const { return sight.moment == other.sight.moment; }
  };
  struct ProbeJob {
    Scene scene;
    std::vector<double> point;
    bool operator==(const ProbeJob&) const = default;
  };

  Compute compute_;
  cl::Program views_;
  Gallery& gallery_;
  std::map<Slot, Scene> wishes_;
  std::map<Slot, std::unique_ptr<Canvas>> canvases_;
  std::unique_ptr<Mesh> mesh_;
  Texture points_texture_;
  std::weak_ptr<const void> points_held_;
  bool changed_ = false;
  Background<PointsScene, PointsPicture> points_;
  Background<HealthJob, Health> health_;
  Background<ProbeJob, Probe> probe_;
};

}  // namespace loom
