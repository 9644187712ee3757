#include "renderer/session/commands.hpp"
#include "renderer/ui/panels.hpp"

namespace loom {
namespace {

std::string keys_text(const Command& command) {
  if (command.keys.size() > 4) return std::format("{} … {}", command.keys.front(), command.keys.back());
  std::string text;
  for (const std::string_view key : command.keys) {
    const char letter = key.size() == 1 ? key[0] : '\0';
    text += text.empty() ? "" : "   ";
    text += std::isupper(letter) != 0   ? std::format("Shift+{}", letter)
            : std::islower(letter) != 0 ? std::string(1, static_cast<char>(std::toupper(letter)))
                                        : std::string(key);
  }
  return text;
}

void write_row(std::string_view keys, std::string_view description) {
  Box row = next_row(px(18));
  write(row.cut_left(px(150)), keys, {colours::accent, Face::small});
  write(row, description);
}

}  // namespace

void draw_help(Ui& ui, Box screen) {
  const Box box = screen.inset(std::max(0.0F, std::floor(screen.width() - px(900)) / 2),
                               std::max(0.0F, std::floor(screen.height() - px(570)) / 2));
  ImGui::SetNextWindowPos(box.min());
  ImGui::SetNextWindowSize({box.width(), box.height()});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(24), px(8)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(8));
  ImGui::PushStyleColor(ImGuiCol_WindowBg, colours::raised);
  ImGui::Begin("help", nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleColor();
  ImGui::PopStyleVar(2);
  ui.place("help", box);
  if (ImGui::BeginTable("keys", box.width() < px(800) ? 1 : 2)) {
    std::string_view section;
    int sections = 0;
    for (const Command& command : commands()) {
      if (std::exchange(section, command.section) != command.section) {
        if (sections++ % 2 == 0) ImGui::TableNextColumn();
        Box title = next_row(px(36));
        write(title.cut_bottom(px(22)), section, {colours::text, Face::strong});
      }
      write_row(keys_text(command), command.description);
    }
    write_row("Esc   F12", "Quit. Esc first closes this list");
    ImGui::EndTable();
  }
  ImGui::End();
}

}  // namespace loom
