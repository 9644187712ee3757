#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <set>

#include "publisher/core/link.hpp"
#include "publisher/core/process.hpp"

namespace loom {
namespace {

struct Process {
  std::atomic<std::int64_t> id = getpid();
  std::mutex mutex;
  std::set<Link*> links;
};

/// Never destroyed, since a static watch may close after every other static has gone.
Process& process() {
  static Process* const instance = [] {
    pthread_atfork([] { process().mutex.lock(); }, [] { process().mutex.unlock(); },
                   [] {
                     process().id = getpid();
                     process().links.clear();
                     process().mutex.unlock();
                   });
    std::atexit([] {
      const std::scoped_lock lock(process().mutex);
      for (Link* link : process().links) link->flush();
    });
    return new Process;
  }();
  return *instance;
}

}  // namespace

std::int64_t process_id() { return process().id; }

FlushAtExit::FlushAtExit(Link& link) : link_(&link) {
  const std::scoped_lock lock(process().mutex);
  process().links.insert(link_);
}

FlushAtExit::~FlushAtExit() {
  const std::scoped_lock lock(process().mutex);
  process().links.erase(link_);
}

}  // namespace loom
