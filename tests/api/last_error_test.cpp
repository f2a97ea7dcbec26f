// Every C function that is not signal-safe explains its failure in jfr_last_error().
#include <functional>
#include <thread>

#include <jfr/recorder.hpp>
#include <jfr/walker.h>

#include "support/checks.hpp"

namespace test {
namespace {

// The message that a call leaves on a new thread, which has no earlier one.
std::string message_of(const std::function<bool()>& fails) {
  std::string message;
  std::thread([&] { message = fails() ? jfr_last_error() : "(no failure)"; }).join();
  return message;
}

#define EXPECT_FAILS(call, status, text) \
  EXPECT_THAT(message_of([&] { return (call) == (status); }), HasSubstr(text))

class LastError : public testing::Test {
 protected:
  LastError() {
    const jfr_field field = {"text", "string", nullptr};
    EXPECT_EQ(jfr_declare(recorder.handle(), "my.Note", nullptr, &field, 1, &note), JFR_OK);
  }

  // Attaches the calling thread, and emits one value.
  jfr_status emit_note(jfr_type type, jfr_value value) const {
    return jfr_emit_blocking(must(recorder.attach()).handle(), type, JFR_NOW, &value, 1);
  }

  const jfr::Recorder recorder = must(jfr::Recorder::open(
      "threadbuffersize=4k", [](std::span<const std::uint8_t>) { return jfr::Status(); }));
  jfr_type note = 0;
  const jfr_thread_info info = {};
};

TEST_F(LastError, NamesANullArgument) {
  jfr_recorder* opened = nullptr;
  EXPECT_FAILS(jfr_recorder_open(nullptr, &opened), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_recorder_open_callback("", nullptr, nullptr, &opened), JFR_INVALID_ARGUMENT,
               "null");
  EXPECT_FAILS(jfr_recorder_open_with_clock("", nullptr, &opened), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_check_values(nullptr, note, nullptr, 0), JFR_INVALID_THREAD, "null");
  EXPECT_FAILS(jfr_recorder_configure(nullptr, ""), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_recorder_flush(nullptr), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_recorder_stop(nullptr), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_recorder_set_walker(nullptr, nullptr), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_recorder_add_consumer(nullptr, nullptr, nullptr), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_declare(nullptr, "a.B", "", nullptr, 0, nullptr), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_find_type(nullptr, "a.B", nullptr), JFR_INVALID_ARGUMENT, "null");
  EXPECT_FAILS(jfr_thread_attach(nullptr), nullptr, "null");
  EXPECT_FAILS(jfr_thread_describe(nullptr, &info), JFR_INVALID_THREAD, "null");
  EXPECT_FAILS(jfr_thread_exclude(nullptr, true), JFR_INVALID_THREAD, "null");
  EXPECT_FAILS(jfr_emit_blocking(nullptr, note, JFR_NOW, nullptr, 0), JFR_INVALID_THREAD, "null");
}

TEST_F(LastError, SaysWhyABlockingEmitFailed) {
  const std::string large(4096, 'x');
  EXPECT_FAILS(emit_note(note, jfr_int(1)), JFR_INVALID_VALUE,
               "my.Note.text: the integer 1 does not fit");
  EXPECT_FAILS(emit_note(note, jfr_text(large.c_str())), JFR_LIMIT, "threadbuffersize");
  must(recorder.configure("my.Note#enabled=false"));
  EXPECT_FAILS(emit_note(note, jfr_text("")), JFR_NOT_AVAILABLE, "disabled");
}

TEST_F(LastError, SaysThatTheRecordingHasEnded) {
  const jfr::Producer producer = must(recorder.attach());
  must(recorder.stop());
  EXPECT_FAILS(jfr_thread_attach(recorder.handle()), nullptr, "has ended");
  EXPECT_FAILS(jfr_thread_describe(producer.handle(), &info), JFR_NOT_AVAILABLE, "has ended");
  EXPECT_FAILS(jfr_thread_exclude(producer.handle(), true), JFR_NOT_AVAILABLE, "has ended");
  EXPECT_FAILS(jfr_recorder_configure(recorder.handle(), ""), JFR_INVALID_ARGUMENT, "has ended");
  EXPECT_FAILS(jfr_recorder_flush(recorder.handle()), JFR_INVALID_ARGUMENT, "has ended");
}

TEST_F(LastError, IsLeftAloneByASuccessAndByASignalSafeCall) {
  ASSERT_EQ(jfr_recorder_configure(recorder.handle(), "cpu=fast"), JFR_INVALID_ARGUMENT);
  EXPECT_EQ(emit_note(note, jfr_text("fine")), JFR_OK);
  EXPECT_EQ(jfr_emit(nullptr, note, JFR_NOW, nullptr, 0), JFR_INVALID_THREAD);
  EXPECT_THAT(jfr_last_error(), HasSubstr("cpu=fast"));
}

}  // namespace
}  // namespace test
