// The state that the generator's parts share. Three rules keep its kernels defined:
// - It knows the launch and the range of every index, so accesses stay in bounds and overflow only where that is meant.
// - Each region of memory is, at any point, open to one sort of access; that changes only at barriers.
// - It knows which values and branches are the same in a whole group, and puts barriers only under those.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "tests/random/generator/dice.h"
#include "tests/random/tree/build.h"
#include "tests/random/tree/tree.h"

namespace weft::random {

// Whether an expression must have one value in a whole group.
enum class Shape : uint8_t { any, uniform };

// An integer between 0 and `high`.
struct Index {
  Expression value;
  int64_t high = 0;
  Shape shape = Shape::any;
};

// A variable that statements may assign to.
struct Slot {
  Expression variable;
  Shape shape = Shape::any;
};

// Which elements of a region belong to which work-item.
struct Ownership {
  enum class Order : uint8_t { straight, reversed, rotated, swapped };

  Order order = Order::straight;
  int per_item = 1;
  bool planar = false;  // A work-item's elements are far apart, not adjacent.

  bool operator==(const Ownership&) const = default;
};

struct Region {
  enum class Access : uint8_t {
    read,        // Any element, by anyone.
    own,         // Reading and writing the work-item's own elements.
    accumulate,  // One sort of atomic, on any element.
    free,        // Anything: a private array.
  };

  Expression pointer;
  Access access = Access::read;
  int64_t length = 0;
  Ownership ownership = {};
  Update update = Update::add;
  bool shared = false;  // Each group has `length` elements, and changes the access at barriers.
  bool may_be_restrict = true;

  bool operator==(const Region&) const = default;
  bool takes_atomics() const { return pointer.type.pointee() == kInt || pointer.type.pointee() == kUint; }
};

// An expression, and the statements that must run before it.
struct Prepared {
  Block setup;
  Expression value;
};

// Where control may jump to. A jump to a uniform target is taken by the whole group or by none of it.
struct Target {
  Statement jump;
  Shape shape = Shape::any;
};

struct Helper {
  int function = 0;
  bool needs_whole_group = false;
  std::vector<Region> regions = {};  // The caller's, as they must stand at each call.
  std::vector<Slot> values = {};
  int64_t index_limit = 1;
};

// The function being written.
struct Scope {
  Function function;
  bool is_kernel = false;
  Block prologue;
  Expression trace;  // A checksum of the path taken and the values seen.
  std::vector<Slot> slots;
  std::vector<Index> indices;
  std::vector<Region> regions;
  std::vector<Target> targets;
  std::vector<Helper> helpers;
  std::map<std::pair<Query, Scalar>, Expression> linear_ids;
  bool has_records = false;
  bool whole_group = true;  // All of a group's work-items that have not returned come here together.
};

// Each kernel uses only some features, so that those it has meet each other often.
struct Features {
  bool vectors, floats, mixed_integers, groups, barriers, gotos, helpers, atomics, private_memory;
  // Many rows in a group and mostly uniform loops, as in tiled kernels. Only such rows are run together.
  bool tiles;
  bool overflow;  // Of signed integers.
  bool c11;
  bool aliases;  // One buffer as two arguments.
};

class Generator {
 public:
  // A `large` launch has a few thousand work-items, and any other a few hundred at most.
  Generator(uint64_t seed, bool portable, bool large) : dice_(seed), portable_(portable), large_(large) {}

  Program program();

 private:
  using Maker = Block (Generator::*)();

  // Statements for a kernel that suit one transformation, or only nearly do.
  struct Pattern {
    Maker maker;
    size_t weight;  // As the focus of a kernel.
    bool allowed = true;
  };

  // kernels.cpp
  std::vector<Pattern> patterns() const;
  void choose_features(bool focused);
  void choose_launch(bool focused);
  void add_surroundings(bool focused);
  Block focus();
  Block ending();

  // functions.cpp
  Expression declare(const Variable& variable);
  Expression new_buffer(Type pointer, bool may_be_restrict = true);
  Expression alias_of(const Expression& buffer);
  Expression new_output(Type element);
  Expression launch_constant(Type type, int64_t number);
  void add_slots();
  void add_records();
  void add_private_array(const Expression& array, int length, bool zeroed);
  Region new_input(Type element);
  void add_outputs();
  void add_shared_region();
  Block observe_everything();
  Helper new_helper();
  Helper new_plain_helper();
  Block call();

  // expressions.cpp
  Scalar any_scalar();
  Type any_type();
  Shape any_shape();
  Expression any_constant(Type type);
  Expression adapt(const Expression& value, Type type);
  Expression leaf(Type type, Shape shape, int depth);
  Expression value(Type type, Shape shape, int depth = 2);
  Expression integer_operation(Type type, Shape shape, int depth);
  Expression float_operation(Type type, Shape shape, int depth);
  Expression division(Type type, Shape shape, int depth);
  Expression comparison(Type type, Shape shape, int depth);
  Expression guard(Shape shape);
  Expression condition(Shape shape, int depth = 1);
  Expression checksum(const Expression& value);
  Statement observe(const Expression& value);

  // indices.cpp
  Scalar index_scalar();
  Expression position(Query what, int dimension, Scalar scalar);
  Index linear_id(Query what, Scalar scalar);
  Index simple_index(Shape shape, Scalar scalar);
  Index affine_index(Shape shape, int64_t limit);
  Index bend(const Index& index);
  Expression index_below(int64_t limit, Shape shape, int depth = 1);
  Expression within_group(const Region& region, const Expression& index);
  Expression owner(const Region& region);
  Expression own_element(const Region& region, const Expression& owner, int which);
  Expression place_in(const Region& region, Shape shape, int depth = 1);

  // accesses.cpp
  std::optional<Region> find_region(const std::function<bool(const Region&)>& suits);
  Block assignment();
  Block consume(const Expression& value);
  Block store();
  Block store_own_elements(const Region& region);
  Block adjacent_loads();
  Block guarded_load();
  Block agreeing_store();
  Block aliased_updates();
  Block element_stores();
  Block butterfly();
  Block exchange();
  Block reduction(const Region& region);

  // control.cpp
  Block statements(int count);
  Block statement();
  Block nested(Shape shape, const std::vector<Target>& targets = {});
  Block loop_body(Shape shape);
  Shape control_shape();
  Block branch();
  Block loop();
  Block choice();
  Block similar_cases();
  Block labelled_block();
  Block jump();
  Block early_return();
  Block conditional_barriers();

  // atomics.cpp
  Spelling atomic_spelling();
  Update any_count();
  Block atomic();
  Block counting();
  Expression new_words(bool is_local, int count, int64_t start);
  Prepared draw_ticket(bool is_local, int ways, const Expression& way);
  Block echo(const Expression& seen);
  Block watched_count();
  Block tickets();

  // guards.cpp
  Index guarded_place();
  Prepared guard_bound(const Index& place);
  Expression guard_test(const Index& place, const Expression& bound);
  Block guarded_phase();
  Block guarded_ending();

  // overflow.cpp
  Expression arithmetic(Op op, const Expression& left, const Expression& right) const;
  Expression overflowing(Scalar scalar, Shape shape);
  Expression after_overflow(Shape shape);
  Index wrapped_index(const Index& index);
  Block overflow();
  Block wrapping_loop(Scalar scalar);
  Block leaping_load();

  // pointers.cpp
  Block pointer_walk();
  Prepared own_array(int length);
  Block insertion_sort(const Expression& array, const Expression& count);
  Block reversal(const Expression& array, const Expression& count);
  Block scan(const Expression& array, const Expression& count);
  Block pointer_comparisons();

  // rows.cpp
  Expression row_number();
  Expression row_condition();
  Prepared row_product(Type type);
  Prepared stencil(Type type);
  Block row_effect(const Expression& sum);
  Block rows();

  // walks.cpp
  Block walk_step(const Index& counter, const Expression& index);
  Block grid_stride_loop();
  Block column_walk();
  Block walk();

  // runs.cpp
  Block run_accesses(const Expression& start, int length, int count);
  Block row_walk();
  Block ring_walk();
  Block scattered_run();

  Dice dice_;
  bool portable_;
  bool large_;
  Features features_ = {};
  Program program_;
  Scope scope_;
  Expression results_;  // The kernel's buffer of checksums.
  int budget_ = 0;      // Statements left to write.
  int depth_ = 0;
  int loop_depth_ = 0;
  int labels_ = 0;
};

}  // namespace weft::random
