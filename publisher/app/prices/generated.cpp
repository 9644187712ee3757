#include <algorithm>
#include <cmath>
#include <random>

#include "publisher/app/prices/bars.hpp"

namespace loom {

std::vector<Bar> generated_bars(std::size_t count) {
  using namespace std::chrono;
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the demo repeats
  std::normal_distribution<double> noise;
  // Logarithms, of the price over 100 and of the volatility over its usual 0.4%.
  double level = 0;
  double average = 0;
  double unrest = 0;
  std::vector<Bar> bars;
  for (BarTime time = sys_days(2000y / January / 1); bars.size() < count; time += 1h) {
    unrest = 0.99 * unrest + 0.07 * noise(random);
    const double volatility = 0.004 * std::exp(unrest);
    const double stretch = std::tanh((level - average) / (1.5 * volatility));
    const double turning_point = 0.35 * std::sin(static_cast<double>(bars.size()) / 900);
    const double follows = std::tanh(4 * (turning_point - unrest)) - 0.35;
    const double open = level;
    level += volatility * (0.8 * follows * stretch + noise(random)) - 0.001 * level;
    average += (level - average) / 10;
    const double high = std::max(open, level) + 0.4 * volatility * std::abs(noise(random));
    const double low = std::min(open, level) - 0.4 * volatility * std::abs(noise(random));
    bars.push_back({time, 100 * std::exp(high), 100 * std::exp(low), 100 * std::exp(level)});
  }
  return bars;
}

}  // namespace loom
