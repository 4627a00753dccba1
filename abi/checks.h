// What a kernel with checks shares with the runtime. Generated code reads these fields by offset.
#pragma once

#include <cstdint>

namespace weft::abi {

// What a kernel can report, and the three values that it passes with each.
enum class Fault : uint32_t {
  // The object, the offset in it, and the address that the pointer was derived from. With kNoObject the offset is the
  // address, which may yet be good.
  bad_access,
  bad_pixel,            // The address of the Image, x | y << 32, and z.
  race,                 // The object, the offset in it, and the stamp of the other access.
  unwritten,            // The object and the offset in it.
  divergent_barrier,    // The half of CheckFrame::arrivals that is in use.
  divergent_sub_group,  // The lanes that have come, as bits, and how many there should be.
  // These concern kUnwrittenPattern, and are no faults in themselves.
  pattern_read,     // The object, the address, and count << 32 | bytes of its elements. Gives a bit for each unwritten
                    // one.
  pattern_written,  // The address and the bytes.
  block_copied,     // The target's address, the source's or 0, and the bytes.
  // And these are.
  unwritten_update,  // The object, the address and the bytes. If they are unwritten, the runtime makes them zero.
  unwritten_use,     // The value's taint, and the Purpose.
};

// What each aligned word of a buffer holds until it is written. No byte of it is common in text, masks or small
// numbers.
inline constexpr uint32_t kUnwrittenPattern = 0xfb9dc6a7;

// A taint goes with a value, and is 0 unless that comes from unwritten memory. Then it is (site + 1) << kTaintSiteShift
// for the site that read it, plus 1 + an index in CheckTable::variables if the memory is private.
inline constexpr unsigned kTaintSiteShift = 12;
inline constexpr uint32_t kTaintVariableMask = (1U << kTaintSiteShift) - 1;

// The uses of a value that show outside the work-item.
enum class Purpose : uint8_t { branch, address, store, call };

// The object of a null pointer, and of one that points into none of the kernel's objects. It has no bytes.
inline constexpr uint32_t kNoObject = 0;

// More than any address, and so the size of memory whose bounds are not known.
inline constexpr uint64_t kMaxObjectBytes = uint64_t{1} << 56;

// A buffer, array or variable, as one launch has it.
struct CheckedObject {
  uint64_t bias = 0;  // From its start to where the kernel's argument points.
  uint64_t readable_bytes = 0;
  uint64_t writable_bytes = 0;
  uint64_t shadow = 0;  // The address of its first Plane, or 0 if races on it are not looked for.
  uint64_t plane_bytes = 0;
  // No stamp of another group counts unless it is at least this. For local memory, none does.
  uint64_t least_stamp = INT64_MAX;
};

// Shadow memory has a stamp for each granule of an object, in each of up to five planes. Reads and atomic updates have
// two, so that whoever comes next finds another work-item's in one of them.
enum class Plane : uint8_t { write, read, second_read, update, second_update };

// Stamps lie as far apart as their granules where they can, which keeps the stride of an access.
constexpr uint64_t shadow_scale(uint64_t granule) {
  return granule < sizeof(uint64_t) ? sizeof(uint64_t) / granule : 1;
}

// A stamp is time << kTimeShift | linear local id << kItemShift | site, where the time is
// CheckFrame::first_time + (linear group id << CheckFrame::phase_bits) + the number of barriers passed.
// Each launch has later times than the one before, so old stamps need not be cleared.
inline constexpr unsigned kItemShift = 13;
inline constexpr unsigned kTimeShift = kItemShift + 12;
inline constexpr unsigned kTimeBits = 63 - kTimeShift;
inline constexpr uint32_t kUnknownSite = (1U << kItemShift) - 1;  // Stands for every site from this one on.

// An arrival at a barrier is (linear group id + 1) << kArrivalGroupShift | barriers passed << kArrivalPhaseShift |
// site.
inline constexpr unsigned kArrivalPhaseShift = 20;
inline constexpr unsigned kArrivalGroupShift = 36;

// Belongs to one thread, and does not change while the kernel runs.
struct CheckFrame {
  // Gives 0 unless the Fault says otherwise, or a bad_access is good after all. `group` and `item` are linear ids.
  uint32_t (*report)(CheckFrame* frame, Fault fault, uint32_t site, uint64_t group, uint64_t item, uint64_t first,
                     uint64_t second, uint64_t third) = nullptr;
  const CheckedObject* objects = nullptr;
  // Added to an address, this makes a load fetch what other lanes have just stored.
  uint64_t zero = 0;
  uint64_t first_time = 0;
  uint64_t phase_bits = 0;
  // Each work-item's latest arrival, in two halves that barriers use in turn. Each has one spare element.
  uint64_t* arrivals = nullptr;
  uint64_t arrivals_in_half = 0;
};

}  // namespace weft::abi
