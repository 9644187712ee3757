#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "schema/endpoint.hpp"
#include "schema/error.hpp"

namespace loom {

std::filesystem::path Endpoint::private_socket() {
  // Neither XDG_RUNTIME_DIR nor TMPDIR: a shell, cron and systemd each set those differently.
  const std::string folder = std::format("/tmp/pixelloom-{}", geteuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat found{};
  if (lstat(folder.c_str(), &found) != 0 || !S_ISDIR(found.st_mode) || found.st_uid != geteuid() ||
      (found.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    fail(Fault::Unavailable,
         "{} is not a folder that only you can enter; remove it, or set PIXELLOOM_ENDPOINT", folder);
  }
  return folder + "/renderer.sock";
}

bool Endpoint::has_listener() const {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path().string().copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (probe < 0) return true;  // Unknown, so the caller neither gives up on a renderer nor replaces one.
  // EAGAIN is a listener with a full backlog.
  const bool accepted =
      connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 || errno == EAGAIN;
  close(probe);
  return accepted;
}

}  // namespace loom
