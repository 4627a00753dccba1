// The device's fixed limits. Queries and checks both read them, and docs/settings.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/launch.h"

namespace weft {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;

inline constexpr size_t kBufferAlignment = abi::kMaxAlignment;
inline constexpr size_t kMaxFillPatternBytes = abi::kMaxAlignment;

inline constexpr size_t kLocalMemoryBytes = 256 * kKiB;
inline constexpr size_t kPrintfBufferBytes = 16 * kMiB;

inline constexpr size_t kMaxPipePacketBytes = 64 * kKiB;
// Both count all that descends from one launch by the host: the commands that have yet to run, and the events in use.
inline constexpr size_t kDeviceQueueBytes = 256 * kMiB;
inline constexpr uint32_t kMaxDeviceEvents = 1 << 21;

inline constexpr size_t kMaxSubDeviceDepth = 64;

inline constexpr size_t kMaxImage2dSize = 32768;
inline constexpr size_t kMaxImage3dSize = 2048;
inline constexpr size_t kMaxImageLayers = 2048;
inline constexpr size_t kMaxImageBufferPixels = size_t{1} << 27;

// Nothing stops at these, but the queries need an answer, and applications size things by it.
inline constexpr size_t kConstantBufferBytes = 64 * kMiB;
inline constexpr size_t kAddressSpaceBytes = size_t{1} << 56;  // A process's, with five levels of page tables.
inline constexpr size_t kArgumentBytes = 4 * kKiB;
inline constexpr uint32_t kArgumentsOfOneKind = 128;
inline constexpr uint32_t kReservationsAndQueues = 1024;

}  // namespace weft
