// loom-mock-renderer ENDPOINT: serves one run until its standard input ends, then prints what it received.
#include "tests/unit/mock_renderer.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

namespace {

nlohmann::json describe(const std::shared_ptr<const loom::Array>& array) {
  if (!array) return nullptr;
  return {{"shape", {array->rows, array->columns, array->channels}}, {"values", array->values}};
}

nlohmann::json describe(const loom::test::MockRenderer& renderer) {
  nlohmann::json all{{"points", describe(renderer.notes.points)},
                     {"target", describe(renderer.notes.target)}};
  for (const loom::Snapshot& snapshot : renderer.snapshots) {
    all["snapshots"].push_back({{"step", snapshot.step},
                                {"run", snapshot.run},
                                {"outputs", snapshot.network->outputs},
                                {"landmark", snapshot.landmark},
                                {"broken", snapshot.first_broken.has_value()},
                                {"weights", snapshot.weights},
                                {"names", snapshot.network->weight_names},
                                {"view", loom::view_name(snapshot.network->view)}});
  }
  for (const loom::Curve& curve : renderer.notes.curves) {
    for (const loom::Sample& sample : curve.samples)
      all["curves"][curve.name].push_back({sample.step, sample.value});
  }
  for (const loom::FeatureVector& vector : renderer.notes.features)
    all["features"].push_back({{"sequence", vector.sequence}, {"values", vector.values}});
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    loom::test::MockRenderer renderer(argc == 2 ? argv[1] : "");
    std::cout << "ready\n" << std::flush;
    renderer.during([] { return std::cin.get(); });
    std::cout << describe(renderer) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
