// A JVM listens on the socket /tmp/.java_pidN. It starts to listen if it gets SIGQUIT while the
// file /tmp/.attach_pidN exists. A request is the version 1, a command and three arguments, each
// ended by a zero byte. The answer is a line with a status, and then text.
#include "attach.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <chrono>
#include <csignal>
#include <string_view>
#include <thread>

#include "base/text.hpp"

namespace jfrdump::record {
namespace {

namespace base = jfr::detail::base;
using std::chrono::milliseconds;

constexpr std::size_t kMaxArgumentSize = 1024;
constexpr std::size_t kMaxAnswerSize = 65536;
constexpr int kAnswerSeconds = 60;

// Returns a closed file if nobody listens on the socket, or if the listener is not that JVM.
base::File connect_to(const JvmProcess& jvm) {
  const std::string path = jvm.temporary_folder() / (".java_pid" + std::to_string(jvm.own_pid));
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  base::File socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval timeout{.tv_sec = kAnswerSeconds, .tv_usec = 0};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket.descriptor(), SOL_SOCKET, option, &timeout, sizeof timeout);
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::connect(socket.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      ::getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.pid != jvm.pid)
    socket.close();
  return socket;
}

jfr::Result<base::File> start_listener(const JvmProcess& jvm) {
  constexpr milliseconds kStep(20);
  // A JVM that is still starting may ignore the first signal.
  constexpr milliseconds kSecondSignal(3000);
  constexpr milliseconds kTimeout(10'000);
  if (!jvm.obstacle_to_signal.empty()) return jvm.error(jvm.obstacle_to_signal);
  const std::string trigger =
      jvm.temporary_folder() / (".attach_pid" + std::to_string(jvm.own_pid));
  if (!base::File(::open(trigger.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600)) &&
      errno != EEXIST)
    return jvm.error(base::io_error("its /tmp", "write").message);
  base::File socket;
  for (milliseconds waited(0); !socket && waited < kTimeout && jvm.is_alive(); waited += kStep) {
    if (waited == milliseconds(0) || waited == kSecondSignal) ::kill(jvm.pid, SIGQUIT);
    std::this_thread::sleep_for(kStep);
    socket = connect_to(jvm);
  }
  ::unlink(trigger.c_str());
  if (socket) return socket;
  return jvm.error(jvm.is_alive() ? "it does not answer; it may be stopped, or something may have "
                                    "deleted its socket in /tmp"
                                  : "it has ended");
}

jfr::Result<std::string> send_request(const JvmProcess& jvm, const std::string& request) {
  base::File socket = connect_to(jvm);
  if (!socket) {
    jfr::Result<base::File> started = start_listener(jvm);
    if (!started) return started.error();
    socket = *std::move(started);
  }
  if (!base::write_all(socket.descriptor(), base::as_bytes(request)))
    return jvm.error(base::io_error("its socket", "write").message);
  std::string answer;
  std::array<char, 4096> part{};
  while (answer.size() < kMaxAnswerSize) {
    const ssize_t size = ::read(socket.descriptor(), part.data(), part.size());
    if (size == 0) break;
    if (size > 0) answer.append(part.data(), static_cast<std::size_t>(size));
    if (size < 0 && errno == EAGAIN) return jvm.error("it has not answered for a minute");
    if (size < 0 && errno != EINTR) return jvm.error(base::io_error("its socket", "read").message);
  }
  return answer;
}

}  // namespace

jfr::Result<bool> load_agent(const JvmProcess& jvm, const std::string& library,
                             const std::string& options) {
  if (options.size() > kMaxArgumentSize)
    return jvm.error("the options are too long for a JVM; put settings into a .jfc file");
  std::string request;
  for (const std::string& part :
       {std::string("1"), std::string("load"), library, std::string("true"), options})
    request.append(part).push_back('\0');
  const jfr::Result<std::string> answer = send_request(jvm, request);
  if (!answer) return answer.error();

  // JDK 8 gives only the agent's result. From JDK 21 on, the status is 0 even without a result.
  const std::size_t line_end = std::min(answer->find('\n'), answer->size());
  std::string_view text = base::trimmed(std::string_view(*answer).substr(line_end));
  constexpr std::string_view kResult = "return code: ";
  if (text.starts_with(kResult)) text.remove_prefix(kResult.size());
  if (answer->starts_with("0\n") && !text.empty() &&
      text.find_first_not_of("-0123456789") == std::string_view::npos)
    return text == "0";
  if (answer->empty()) return jvm.error("it has closed the connection without an answer");
  return jvm.error(
      "it did not load the agent: " +
      std::string(text.empty() ? "a library that the agent needs may be missing there" : text));
}

}  // namespace jfrdump::record
