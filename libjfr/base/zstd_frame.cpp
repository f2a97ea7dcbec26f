// Compresses one zstd frame, with a checksum.
#include "base/zstd_frame.hpp"

#include <zstd.h>

#include <memory>
#include <new>
#include <string>

namespace jfr::detail::base {

Status compress_frame(Bytes plain, Buffer& frame) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  frame.clear();
  const std::size_t bound = ZSTD_compressBound(plain.size());
  std::uint8_t* const out = frame.room(bound);
  const std::size_t size = ZSTD_compress2(context.get(), out, bound, plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) {
    return Error{ErrorCode::io, std::string("cannot compress: ") + ZSTD_getErrorName(size)};
  }
  frame.commit(out + size);
  return {};
}

}  // namespace jfr::detail::base
