// The scalars against the step.
#include <implot.h>

#include "renderer/session/actions.hpp"
#include "renderer/ui/panels.hpp"
#include "renderer/ui/ticks.hpp"

namespace loom {
namespace {

/// A curve reduced to what a plot's columns of pixels can show.
struct Trace {
  std::vector<ImPlotPoint> points;
  /// Steps at which values stop being finite.
  std::vector<double> breaks;
  Range values = no_values;
  double least_positive = INFINITY;

  Trace() = default;
  Trace(const Curve& curve, Range steps, double columns) {
    const auto column_of = [&](const Sample& sample) {
      return std::clamp(std::floor(steps.share_of(static_cast<double>(sample.step)) * columns), -1.0,
                        columns + 1);
    };
    for (auto first = curve.samples.begin(); first != curve.samples.end();) {
      const double column = column_of(*first);
      const bool finite = std::isfinite(first->value);
      const auto end = std::find_if(first, curve.samples.end(), [&](const Sample& each) {
        return column_of(each) != column || std::isfinite(each.value) != finite;
      });
      add({first, end}, column >= 0 && column <= columns);
      first = end;
    }
  }

  /// Of a stretch outside the plot, only the ends matter: lines to them cross its edge.
  void add(std::span<const Sample> stretch, bool inside) {
    const auto [least, greatest] = std::ranges::minmax_element(stretch, {}, &Sample::value);
    if (!std::isfinite(stretch[0].value)) {
      if (points.empty() || !std::isnan(points.back().y))
        breaks.push_back(static_cast<double>(stretch[0].step));
      points.emplace_back(static_cast<double>(stretch[0].step), NAN);
      return;
    }
    const auto first = inside ? std::min(least, greatest) : stretch.begin();
    const auto last = inside ? std::max(least, greatest) : stretch.end() - 1;
    points.emplace_back(static_cast<double>(first->step), first->value);
    if (last != first) points.emplace_back(static_cast<double>(last->step), last->value);
    if (!inside) return;
    values = values.with({least->value, greatest->value});
    if (greatest->value > 0)
      least_positive = std::min(least_positive, least->value > 0 ? least->value : greatest->value);
  }

  void plot(std::uint32_t colour) const {
    if (points.empty()) return;
    ImPlot::SetNextLineStyle(ImGui::ColorConvertU32ToFloat4(colour));
    if (points.size() <= 2) ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, px(2));
    ImPlot::PlotLine("##curve", &points[0].x, &points[0].y, static_cast<int>(points.size()), 0, 0,
                     sizeof(ImPlotPoint));
  }
};

Trace trace_of(const Session& session, const Run& run, const std::string& name, Range steps, double columns) {
  Trace trace;
  session.streams.read(run.id, [&](const Past& past) {
    const auto curve = std::ranges::find(past.notes.curves, name, &Curve::name);
    if (curve != past.notes.curves.end()) trace = Trace(*curve, steps, columns);
  });
  return trace;
}

void set_ticks(ImAxis axis, Range range, double room) {
  const std::vector<Tick> ticks = ticks_for(range, room);
  std::vector<double> values;
  std::vector<const char*> labels;
  for (const Tick& tick : ticks) {
    values.push_back(tick.value);
    labels.push_back(tick.label.c_str());
  }
  ImPlot::SetupAxisTicks(axis, values.data(), static_cast<int>(values.size()), labels.data());
}

void set_up_axes(std::span<const Trace> traces, Range steps, bool log_scale, Box box) {
  Range values = no_values;
  double least_positive = INFINITY;
  for (const Trace& trace : traces) {
    values = values.with(trace.values);
    least_positive = std::min(least_positive, trace.least_positive);
  }
  constexpr ImPlotAxisFlags flags = ImPlotAxisFlags_NoHighlight | ImPlotAxisFlags_NoTickMarks;
  ImPlot::SetupAxes(nullptr, nullptr, flags, flags);
  ImPlot::SetupAxisLimits(ImAxis_X1, steps.low, steps.high, ImPlotCond_Always);
  set_ticks(ImAxis_X1, steps, std::min<double>(steps.span(), box.width() / px(steps.high < 1e5 ? 52 : 80)));
  // One that goes below zero, as a reward does, or that hardly changes, stays linear.
  if (log_scale && values.low >= 0 && values.high > 5 * least_positive) {
    ImPlot::SetupAxisScale(ImAxis_Y1, ImPlotScale_Log10);
    values = {std::pow(10, std::floor(std::log10(least_positive))), values.high * 1.3};
    values.high = std::max(values.high, values.low * 10);
  } else {
    values = steady_range(values.span() > 0 ? Range{values.at(-0.02), values.at(1.02)} : values, {}, false);
    set_ticks(ImAxis_Y1, values, box.height() / px(28));
  }
  ImPlot::SetupAxisLimits(ImAxis_Y1, values.low, values.high, ImPlotCond_Always);
}

void draw_mark(double step, std::uint32_t colour) {
  ImPlot::SetNextLineStyle(ImGui::ColorConvertU32ToFloat4(colour), px(1));
  ImPlot::PlotInfLines("##mark", &step, 1);
}

void draw_plot(Ui& ui, const std::string& name, Range steps, Box box) {
  Session& session = ui.session;
  const std::shared_ptr<const Snapshot> shown = session.sight().moment.snapshot;
  Box title = box.cut_top(px(26)).inset(0, px(2));
  title.cut_bottom(px(4));
  const auto scalar = std::ranges::find(shown->scalars, name, &NamedScalar::name);
  title.cut_left(write(Box(title).cut_left(title.width() - px(80)), name, {colours::quiet}) + px(8));
  if (scalar != shown->scalars.end())
    write(title, std::format("{:.5g}", scalar->value),
          {std::isfinite(scalar->value) ? colours::text : colours::bad});

  std::vector<Trace> traces;
  for (const Run* run : session.panels.grid ? session.current_runs() : std::vector<const Run*>()) {
    if (run->id != session.run().id)
      traces.push_back(trace_of(session, *run, name, steps, box.width() / px(6)));
  }
  traces.push_back(trace_of(session, session.run(), name, steps, box.width()));

  ImGui::SetCursorScreenPos(box.min());
  push_face(Face::small);
  Box inner;
  if (ImPlot::BeginPlot("##plot", {box.width(), box.height()},
                        ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs | ImPlotFlags_NoFrame)) {
    set_up_axes(traces, steps, session.panels.log_scale, box);
    for (const Trace& trace : traces)
      trace.plot(&trace == &traces.back() ? colours::accent : colours::faded(colours::quiet, 0.3));
    for (const double step : traces.back().breaks) draw_mark(step, colours::bad);
    if (session.cursor.paused()) draw_mark(static_cast<double>(shown->step), colours::warning);
    const ImVec2 corner = ImPlot::GetPlotPos();
    inner = {corner.x, corner.y, corner.x + ImPlot::GetPlotSize().x, corner.y + ImPlot::GetPlotSize().y};
    ImPlot::EndPlot();
  }
  ImGui::PopFont();

  if (inner.width() < 1) return;
  touch_area("seek", inner);
  ui.place("plot " + name, inner);
  const ImGuiIO& io = ImGui::GetIO();
  const double step = steps.at(inner.shares_of(io.MousePos)[0]);
  // Only when the mouse moves, since the steps of a live run move under it.
  if (ImGui::IsItemActivated() || is_dragged()) seek_step(session, step);
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) zoom_plots(session, std::pow(1.5, io.MouseWheel), step);
}

}  // namespace

void draw_plots(Ui& ui, Box box) {
  const Panel panel("plots", box, colours::panel);
  Session& session = ui.session;
  std::vector<std::string> names;
  session.streams.read(session.run().id, [&](const Past& past) {
    for (const Curve& curve : past.notes.curves) names.push_back(curve.name);
  });
  box = box.inset(px(12), px(3));
  const Box buttons = box.cut_right(px(44));
  const std::ptrdiff_t count =
      std::min(std::ssize(names), std::max<std::ptrdiff_t>(1, std::lround(box.width() / px(240))));
  session.first_plot = std::clamp<std::ptrdiff_t>(session.first_plot, 0, std::ssize(names) - count);
  const Range steps = plotted_steps(session);
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    Box cell = box.cut_left(std::floor(box.width() / static_cast<float>(count - i)));
    cell.cut_right(px(14));
    ImGui::PushID(static_cast<int>(i));
    draw_plot(ui, names[session.first_plot + i], steps, cell);
    ImGui::PopID();
  }

  ImGui::SetCursorScreenPos({buttons.left + px(2), buttons.top + px(22)});
  ImGui::BeginGroup();
  if (tab_button("log", session.panels.log_scale, "Log scale (L)"))
    session.panels.log_scale = !session.panels.log_scale;
  const std::ptrdiff_t after = std::ssize(names) - count - session.first_plot;
  if (after > 0 && tab_button(std::format("{} ›###on", after).c_str(), false, "Further plots (T)"))
    ++session.first_plot;
  if (session.first_plot > 0 &&
      tab_button(std::format("‹ {}###back", session.first_plot).c_str(), false, "Earlier plots (Shift+T)"))
    --session.first_plot;
  ImGui::EndGroup();
}

}  // namespace loom
