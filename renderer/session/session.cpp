#include "renderer/session/session.hpp"

#include <algorithm>

namespace loom {
namespace {

/// Runs of digits count as numbers, so that "seed 9" comes before "seed 10".
std::string sort_key(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  std::string key;
  while (!name.empty()) {
    const std::size_t count = std::min(name.find_first_not_of(digits), name.size());
    if (count > 0) key += {'0', static_cast<char>(std::min<std::size_t>(count, 127))};
    key += name.substr(0, std::max<std::size_t>(count, 1));
    name.remove_prefix(std::max<std::size_t>(count, 1));
  }
  return key;
}

bool is_untouched(Look look) {
  look.inputs = 0;
  return look == Look{};
}

}  // namespace

Session::Session(const Streams& all, Settings remembered, View view)
    : streams(all),
      cursor(all),
      panels(remembered.panels),
      window(remembered.window),
      budget(remembered.budget),
      view_(view),
      chosen_name_(std::move(remembered.stream)),
      looks_(std::move(remembered.looks)) {
  for (auto& [name, look] : looks_) {
    if (view != View::Auto && view != look.view) look.style.range.reset();
    if (view != View::Auto) look.view = view;
  }
}

Clock::time_point Session::refresh(Clock::time_point now) {
  std::vector<std::pair<std::string, Run>> keyed;
  for (Run& run : streams.list()) keyed.emplace_back(sort_key(run.name), std::move(run));
  std::ranges::sort(keyed, {}, [](const auto& each) { return std::tie(each.first, each.second.started); });
  runs_.clear();
  for (auto& [key, run] : keyed) runs_.push_back(std::move(run));
  focus();
  cursor.keep_only(
      [&](std::uint64_t id) { return id == run_.id || std::ranges::count(runs_, id, &Run::id) > 0; });
  return has_run() ? cursor.advance(run_, now) : Clock::time_point::max();
}

void Session::focus() {
  const std::uint64_t held = cursor.paused() ? run_.id : chosen_run_;
  const auto rank = [&](const Run& run) {
    return std::tuple(run.id == held, run.name == chosen_name_, run.started);
  };
  const auto best = std::ranges::max_element(runs_, {}, rank);
  // A paused run stays even when the streams have let it go.
  if (best != runs_.end() && (best->id == held || !cursor.paused())) {
    if (best->id != run_.id) plot_steps.reset();
    run_ = *best;
  }
  if (!has_run()) return;

  const std::string name = panels.grid ? "" : run_.name;
  if (look_name_ == name && look_.inputs == inputs_print(*run_.snapshot->network)) return;
  if (look_name_) looks_ = settings().looks;
  look_ = stored_look(name, *run_.snapshot->network);
  look_name_ = name;
}

Look Session::stored_look(const std::string& name, const Network& network) const {
  const auto found = looks_.find(name);
  Look look = look_name_ == name ? look_ : found != looks_.end() ? found->second : Look{.view = view_};
  const std::uint64_t print = inputs_print(network);
  if (std::exchange(look.inputs, print) != print) look.viewport = {};
  return look;
}

Look Session::look_of(const Run& run) const {
  if (!panels.grid) return stored_look(run.name, *run.snapshot->network);
  // Ranges taken from samples differ a little from run to run, and their pictures must still line up.
  Look look = look_;
  const std::vector<InputRange>& inputs = run_.snapshot->network->inputs;
  if (!std::ranges::equal(run.snapshot->network->inputs, inputs, {}, &InputRange::name, &InputRange::name))
    look.viewport = {};
  return look;
}

std::vector<const Run*> Session::current_runs() const {
  std::vector<const Run*> current;
  for (const Run& run : runs_) {
    const auto takes_over = [&](const Run& other) {
      return other.name == run.name && other.started > std::max(run.started, run.snapshot->published);
    };
    if (run.presence == Presence::live || run.id == run_.id || std::ranges::none_of(runs_, takes_over))
      current.push_back(&run);
  }
  return current;
}

std::string Session::label(const Run& run) const {
  if (std::ranges::count(runs_, run.name, &Run::name) < 2) return run.name;
  return std::format("{} #{}", run.name, std::ranges::count_if(runs_, [&](const Run& other) {
                       return other.name == run.name && other.started <= run.started;
                     }));
}

void Session::select(std::uint64_t run) {
  const auto found = std::ranges::find(runs_, run, &Run::id);
  if (found == runs_.end()) return;
  run_ = *found;
  plot_steps.reset();
  chosen_name_ = run_.name;
  chosen_run_ = found + 1 != runs_.end() && found[1].name == run_.name ? run : 0;
  focus();
}

void Session::step_run(int direction) {
  if (runs_.empty()) return;
  const std::ptrdiff_t place = std::ranges::find(runs_, run_.id, &Run::id) - runs_.begin();
  select(runs_[(place + direction + std::ssize(runs_)) % std::ssize(runs_)].id);
}

Settings Session::settings() const {
  constexpr std::size_t most_looks = 1024;
  Settings settings{window, panels, chosen_name_, looks_, budget};
  if (settings.looks.size() >= most_looks) {
    std::erase_if(settings.looks,
                  [&](const auto& each) { return std::ranges::count(runs_, each.first, &Run::name) == 0; });
  }
  if (look_name_) settings.looks[*look_name_] = look_;
  std::erase_if(settings.looks, [](const auto& each) { return is_untouched(each.second); });
  return settings;
}

}  // namespace loom
