#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace test {

/// One of the libraries that meson.build makes for the tests, such as "plugin-stripped".
inline std::string plugin_path(const std::string& name) {
  return JFR_BUILD_DIR "/tests/runtime/lib" + name + ".so";
}

inline std::size_t open_descriptors() {
  return static_cast<std::size_t>(
      std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
}

/// A library that is loaded while this lives.
class Plugin {
 public:
  explicit Plugin(const std::string& path) : handle_(::dlopen(path.c_str(), RTLD_NOW), ::dlclose) {
    if (!handle_) throw std::runtime_error(::dlerror());
  }

  template <class Function = void()>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(::dlsym(handle_.get(), name));
  }

  /// Runs `work` under two of plugin.c's frames: `entry`, and plugin_inner.
  void call(std::function<void()> work, const char* entry = "plugin_call") const {
    function<void(void (*)(void*), void*)>(entry)(
        [](void* argument) { (*static_cast<std::function<void()>*>(argument))(); }, &work);
  }

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
};

}  // namespace test
