// Writes a few jdk.StackTraceRequest events. Usage: write_requests OUT.jfr
#include <array>
#include <cstdint>
#include <iostream>

#include <jfr/writer.hpp>

namespace {

jfr::Status write_requests(const char* path) {
  auto writer = jfr::Writer::open(path);
  if (!writer) return writer.error();

  const auto thread =
      writer->thread({.os_name = "main", .os_id = 4242, .java_name = "main", .java_id = 1});
  if (!thread) return thread.error();
  const std::array<jfr::FrameInfo, 2> frames = {{
      {.class_name = "demo.App", .method = "work", .descriptor = "(I)V", .line = 20},
      {.class_name = "demo.App",
       .method = "main",
       .descriptor = "([Ljava/lang/String;)V",
       .line = 10},
  }};
  const auto stack = writer->stack_trace(frames);
  if (!stack) return stack.error();

  for (std::int64_t span_id = 1; span_id <= 3; ++span_id) {
    const jfr::jdk::StackTraceRequest event{
        .stack_trace = *stack, .event_thread = *thread, .user_data = span_id};
    if (jfr::Status written = writer->write(event); !written) return written;
  }
  return writer->close();
}

}  // namespace

int main(int argc, char** argv) {
  const jfr::Status status = write_requests(argc > 1 ? argv[1] : "requests.jfr");
  if (!status) std::cerr << status.error().message << '\n';
  return status ? 0 : 1;
}
