#include "tests/random/tree/atomic_text.h"

namespace weft::random {
namespace {

using std::string;

// For each Update up to `exchange`.
struct Operation {
  const char* name;
  const char* c11_name;
  const char* result;  // From `old` and `x`.
};
constexpr auto kOperations = std::to_array<Operation>({{"add", "fetch_add", "(uint)old + (uint)x"},
                                                       {"sub", "fetch_sub", "(uint)old - (uint)x"},
                                                       {"inc", "fetch_add", "(uint)old + 1"},
                                                       {"dec", "fetch_sub", "(uint)old - 1"},
                                                       {"min", "fetch_min", "min(old, x)"},
                                                       {"max", "fetch_max", "max(old, x)"},
                                                       {"and", "fetch_and", "old & x"},
                                                       {"or", "fetch_or", "old | x"},
                                                       {"xor", "fetch_xor", "old ^ x"},
                                                       {"xchg", "exchange", "x"}});

// For each Lock. The word is at `p`.
struct Protocol {
  const char* take;
  const char* give;
};
constexpr auto kProtocols = std::to_array<Protocol>({
    {"while (atomic_xchg(p, 1) != 0) {}", "atomic_xchg(p, 0);"},
    {"while (atomic_cmpxchg(p, 0, 1) != 0) {}", "atomic_xchg(p, 0);"},
    {"do old = *p; while (old != 0 || atomic_cmpxchg(p, old, 1) != old);", "atomic_xchg(p, 0);"},
    {"for (bool done = false; !done;) if (atomic_cmpxchg(p, 0, 1) == 0)", "atomic_xchg(p, 0); done = true;"},
    {"do old = *p & ~1; while (atomic_cmpxchg(p, old, old | 1) != old);", "atomic_and(p, ~1);"},
    {"do old = max(*p, 1); while (atomic_cmpxchg(p, old, old - 1) != old);", "atomic_inc(p);"},
});
constexpr auto kC11Protocols = std::to_array<Protocol>({
    {"while (atomic_exchange(p, 1)) {}", "atomic_store(p, 0);"},
    {"do old = 0; while (!atomic_compare_exchange_weak(p, &old, 1));", "atomic_store(p, 0);"},
    {"do old = atomic_load(p); while (old || !atomic_compare_exchange_weak(p, &old, 1));", "atomic_store(p, 0);"},
    {"for (bool done = false; !done;) if (!atomic_exchange(p, 1))", "atomic_store(p, 0); done = true;"},
    {"do old = atomic_load(p) & ~1; while (!atomic_compare_exchange_strong(p, &old, old | 1));",
     "atomic_store(p, old);"},
    {"do old = atomic_load(p); while (old <= 0 || !atomic_compare_exchange_strong(p, &old, old - 1));",
     "atomic_fetch_add(p, 1);"},
});

string pointer_type(const Word& word) {
  return "volatile " + word.space + (word.c11 ? "atomic_" : "") + word.type + "*";
}

string pointer(const Word& word) { return "(" + pointer_type(word) + ")" + word.address; }

string open_block(const Word& word) {
  return "{ " + pointer_type(word) + " p = " + pointer(word) + "; " + word.type + " old; ";
}

string retry_loop(const Word& word, Spelling::Retry retry, const string& wanted) {
  const bool reads_again = retry == Spelling::Retry::reads_again;
  if (word.c11) {
    const string fails = "while (!atomic_compare_exchange_weak(p, &old, " + wanted + "))";
    return reads_again ? "do old = atomic_load(p); " + fails + ";" : "old = atomic_load(p); " + fails + " {}";
  }
  const string exchange = "atomic_cmpxchg(p, old, " + wanted + ")";
  if (reads_again) return "do old = *p; while (" + exchange + " != old);";
  return word.type + " seen = *p; do { old = seen; seen = " + exchange + "; } while (seen != old);";
}

}  // namespace

string print_read(const Word& word) {
  return word.c11 ? "atomic_load_explicit(" + pointer(word) + ", memory_order_relaxed)" : "(*" + pointer(word) + ")";
}

string print_update(const Word& word, Update how, Spelling::Retry retry, const string& operand, const string& result) {
  if (how == Update::ticket) return "atomic_add(" + word.address + " + 1, atomic_inc(" + word.address + "));";
  const Operation& operation = kOperations.at(static_cast<size_t>(how));
  if (retry != Spelling::Retry::none) {
    return open_block(word) + word.type + " x = " + operand + "; " + retry_loop(word, retry, operation.result) +
           (result.empty() ? "" : " " + result + " = old;") + " }";
  }
  const bool counts = how == Update::increment || how == Update::decrement;
  const string start = (result.empty() ? "" : result + " = ") + "atomic_";
  if (!word.c11) return start + operation.name + "(" + word.address + (counts ? "" : ", " + operand) + ");";
  return start + operation.c11_name + "_explicit(" + pointer(word) + ", " + (counts ? "1" : operand) +
         ", memory_order_relaxed);";
}

string print_locked(const Word& word, Lock lock, const string& guarded) {
  const Protocol& protocol = (word.c11 ? kC11Protocols : kProtocols).at(static_cast<size_t>(lock));
  // The older atomics order nothing.
  const string fence = word.c11 ? "" : " mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
  return open_block(word) + protocol.take + " {" + fence + guarded + fence + " " + protocol.give + " } }";
}

}  // namespace weft::random
