#include "tests/random/oracle/storage.h"

#include <algorithm>
#include <utility>

#include "tests/random/oracle/arithmetic.h"
#include "tests/random/oracle/undefined.h"

namespace weft::random {
namespace {

constexpr int kSeveral = -1;

// The sorts of access. The others are Updates.
constexpr int kRead = -1;
constexpr int kExclusive = -2;
constexpr int kAtomicRead = -3;
constexpr int kLockWord = -4;
constexpr int kUnderLock = -5;

bool may_meet(int one, int other) {
  if (one == other) return one != kExclusive;
  if (other == kAtomicRead) std::swap(one, other);
  return one == kAtomicRead && other >= kRead && other != static_cast<int>(Update::agree);
}

int sort_of(Update how) {
  if (how == Update::exchange) return kExclusive;
  return static_cast<int>(how <= Update::decrement ? Update::add : how);
}

Bits combine(Update how, Scalar scalar, Bits old, Bits operand) {
  switch (how) {
    case Update::add:
    case Update::ticket:
      return wrap(scalar, old + operand);
    case Update::subtract:
      return wrap(scalar, old - operand);
    case Update::increment:
      return wrap(scalar, old + 1);
    case Update::decrement:
      return wrap(scalar, old - 1);
    case Update::min:
      return compute(Op::min, {scalar}, scalar, old, operand);
    case Update::max:
      return compute(Op::max, {scalar}, scalar, old, operand);
    case Update::bit_and:
      return old & operand;
    case Update::bit_or:
      return old | operand;
    case Update::bit_xor:
      return old ^ operand;
    default:
      return operand;
  }
}

uint64_t scramble(uint64_t number) {
  for (int round = 0; round < 2; ++round) number = (number ^ number >> 29) * 0x9e3779b97f4a7c15;
  return number ^ number >> 32;
}

}  // namespace

Storage::Storage(const Buffer& buffer)
    : type_(buffer.type),
      limit_(kMaxCells),
      extent_(buffer.type.cells()),
      seed_(buffer.seed),
      fill_(buffer.fill),
      spare_(buffer.spare) {}

Storage::Storage(Type pointer, int64_t length, bool zeroed)
    : type_(pointer),
      limit_(length * pointer.cells()),
      extent_(limit_),
      fill_(zeroed ? std::optional<Bits>(0) : std::nullopt) {}

std::optional<Bits> Storage::initial(int64_t cell) const {
  if (fill_ || !seed_) return fill_;
  const uint64_t noise = scramble(*seed_ + cell);
  // Small numbers make comparisons go both ways; large ones use every bit.
  const int64_t number = *seed_ % 2 == 0 ? static_cast<int64_t>(noise % 23) - 3 : static_cast<int64_t>(noise);
  if (!is_float(type_.scalar)) return wrap(type_.scalar, number);
  return from_real(type_.scalar, static_cast<double>(number) * (*seed_ % 2 == 0 ? 0.25 : 0x1p-58));
}

void Storage::reach(int64_t cell, int slack) {
  const int64_t element = type_.cells();
  require_defined(cell >= -slack * element && cell <= limit_ + slack * element, "out of bounds");
  extent_ = std::max(extent_, ((cell + element - 1) / element - slack) * element);
}

Storage::Cell& Storage::visit(int64_t cell, int sort, Visitor visitor) {
  reach(cell);
  reach(cell + 1);
  const auto [place, is_new] = cells_.try_emplace(cell);
  Cell& found = place->second;
  if (is_new) found.bits = initial(cell);
  if (type_.space == Space::private_memory) return found;

  if (visitor.lock != nullptr) sort = kUnderLock;
  bool merged = false;
  for (auto& [earlier_sort, earlier] : found.visits) {
    const bool ordered =
        earlier.group == visitor.group && (earlier.phase != visitor.phase || earlier.item == visitor.item);
    require_defined(ordered || (may_meet(earlier_sort, sort) && earlier.lock == visitor.lock), "a race");
    if (earlier_sort != sort || earlier.lock != visitor.lock) continue;
    merged = true;
    if (ordered) {
      earlier = visitor;
    } else {
      (earlier.group == visitor.group ? earlier.item : earlier.group) = kSeveral;
    }
  }
  if (!merged) found.visits.push_back({sort, visitor});
  return found;
}

Bits Storage::read(int64_t cell, Visitor visitor) {
  const std::optional<Bits> bits = visit(cell, kRead, visitor).bits;
  require_defined(bits.has_value(), "a read of unwritten memory");
  return *bits;
}

void Storage::write(int64_t cell, Bits bits, Visitor visitor) { visit(cell, kExclusive, visitor).bits = bits; }

Bits Storage::update(int64_t cell, Update how, Bits operand, Visitor visitor) {
  const bool is_first = !cells_.contains(cell);
  std::optional<Bits>& bits = visit(cell, sort_of(how), visitor).bits;
  require_defined(bits.has_value(), "an update of unwritten memory");
  require_defined(how != Update::agree || is_first || bits == operand, "stores that disagree");
  const Bits old = *bits;
  bits = combine(how, type_.scalar, old, operand);
  return old;
}

Bits Storage::read_atomically(int64_t cell, Visitor visitor) {
  const std::optional<Bits> bits = visit(cell, kAtomicRead, visitor).bits;
  require_defined(bits.has_value(), "a read of unwritten memory");
  return *bits;
}

const void* Storage::take_lock(int64_t cell, Lock lock, Visitor visitor) {
  const Cell& word = visit(cell, kLockWord, visitor);
  const Bits tested = lock == Lock::bit ? 1 : ~Bits{0};
  const Bits when_free = lock == Lock::semaphore ? 1 : 0;
  require_defined(word.bits && (*word.bits & tested) == when_free && visitor.lock == nullptr,
                  "a lock that is not free");
  return &word;
}

std::vector<Bits> Storage::initial_contents() const {
  std::vector<Bits> result(extent_ + spare_ * type_.cells());
  for (int64_t cell = 0; cell < std::ssize(result); ++cell) result[cell] = initial(cell).value();
  return result;
}

std::vector<Bits> Storage::contents() const {
  std::vector<Bits> result = initial_contents();
  for (const auto& [number, cell] : cells_) result[number] = cell.bits.value();
  return result;
}

}  // namespace weft::random
