#include "runtime/check/launch_check.h"

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <map>
#include <span>
#include <tuple>

#include "runtime/base/error.h"
#include "runtime/check/stray_pointers.h"
#include "runtime/check/unwritten_memory.h"
#include "runtime/core/shared_allocation.h"
#include "runtime/launch/workspace.h"

namespace weft::check {
namespace {

using abi::Fault;

// A search for something that is not in its buffer reads zeros for ever.
constexpr uint64_t kMaxBadAccessesInGroup = 1 << 22;
constexpr uint64_t kNoGroup = ~uint64_t{0};

constexpr uint64_t low_bits(uint64_t number, unsigned count) { return number & ((uint64_t{1} << count) - 1); }

}  // namespace

// What one thread needs, and what it has found.
class LaunchCheck::Frame : public abi::CheckFrame {
 public:
  Frame(LaunchCheck& check, unsigned thread)
      : check_(check),
        words_(check.words_),
        launch_(check.launch_),
        objects_(check.objects_.for_thread(thread)),
        strays_(check.arguments_) {
    arrivals_in_half = abi::volume(launch_.local_size) + 1;
    if (check.kernel_.uses_barriers) arrivals_.resize(2 * arrivals_in_half);
    arrivals = arrivals_.data();
    report = receive;
    objects = objects_.data();
    first_time = check.objects_.first_time();
    phase_bits = check.objects_.phase_bits();
    launch_.checks = this;
  }

  void run(KernelCall call, abi::Chunks& groups) {
    entry_ = std::exchange(call.entry, enter);
    call.launch = &launch_;
    launch::run_groups(call, groups);
  }

  void add_findings_to(std::vector<Finding>& all) const {
    for (const auto& [key, finding] : findings_) all.push_back(finding);
  }

 private:
  // No frame between this and `receive` has anything to destroy.
  static void enter(const abi::Launch* launch, std::byte* local_arguments, std::byte* scratch, abi::Chunks* groups) {
    auto* frame = static_cast<Frame*>(launch->checks);
    if (frame->check_.stopped_) return;
    if (setjmp(frame->exit_) == 0) frame->entry_(launch, local_arguments, scratch, groups);
  }

  static uint32_t receive(abi::CheckFrame* base, Fault fault, uint32_t site, uint64_t group, uint64_t item,
                          uint64_t first, uint64_t second, uint64_t third) noexcept {
    auto& frame = static_cast<Frame&>(*base);
    uint32_t answer = 0;
    try {
      answer = frame.take(fault, {site, {group, item}}, first, second, third);
    } catch (const std::bad_alloc&) {
      frame.check_.stopped_ = true;
    }
    if (frame.check_.stopped_.load(std::memory_order_relaxed)) std::longjmp(frame.exit_, 1);
    return answer;
  }

  uint32_t take(Fault fault, const Deed& deed, uint64_t first, uint64_t second, uint64_t third) {
    const auto offset = static_cast<int64_t>(second);
    switch (fault) {
      case Fault::bad_access:
        return on_bad_access(deed, first, offset, third) ? 1 : 0;
      case Fault::bad_pixel:
        on_bad_pixel(deed, first,
                     {static_cast<int32_t>(second), static_cast<int32_t>(second >> 32), static_cast<int32_t>(third)});
        break;
      case Fault::race:
        on_race(deed, first, offset, third);
        break;
      case Fault::unwritten:
        on_unwritten(deed, first, offset);
        break;
      case Fault::divergent_barrier:
        on_divergent_barrier(deed, first);
        break;
      case Fault::divergent_sub_group:
        on_divergent_sub_group(deed, first, second);
        break;
      case Fault::pattern_read:
        return on_pattern_read(deed, first, second, low_bits(third, 32), third >> 32);
      case Fault::pattern_written:
        unwritten_.note_write(first, second);
        break;
      case Fault::block_copied:
        unwritten_.note_copy(second, first, third);
        break;
      case Fault::unwritten_update:
        if (unwritten_.zero_if_unwritten(second, third))
          record(fault, deed, 0, [&] { return describe_unwritten(deed, first, second); });
        break;
      case Fault::unwritten_use:
        on_unwritten_use(deed, first, static_cast<abi::Purpose>(second));
        break;
    }
    return 0;
  }

  // Only the first work-item's finding is put into words.
  void record(Fault fault, const Deed& deed, uint64_t detail, const auto& describe) {
    Finding& finding = findings_[{fault, deed.site, detail}];
    const uint64_t count = finding.count;
    if (count == 0 || deed.item < finding.deed.item) finding = describe();
    finding.count = count + 1;
  }

  Target target(uint32_t object) const {
    if (const std::optional<uint64_t> bytes = check_.objects_.size_if_freed(object))
      return {.name = words_.name_of_object(object), .bytes = *bytes, .is_freed = true};
    return {words_.name_of_object(object), objects_[object].readable_bytes, objects_[object].writable_bytes == 0};
  }

  // True if the access is good after all.
  bool on_bad_access(const Deed& deed, uint32_t object, int64_t offset, uint64_t root) {
    const compiler::CheckSite& site = check_.table_.sites[deed.site];
    if (object == abi::kNoObject && site.may_leave_objects && strays_.allows(site, offset, root)) return true;
    record(Fault::bad_access, deed, object, [&] {
      if (object == abi::kNoObject) return describe_stray(deed, offset, root);
      const bool is_null = check_.table_.objects[object].is_argument() && target(object).bytes == 0;
      return is_null ? words_.null_access(deed, object) : words_.bad_access(deed, target(object), offset);
    });
    if (std::exchange(bad_group_, deed.item.group) != deed.item.group) bad_accesses_ = 0;
    if (++bad_accesses_ == kMaxBadAccessesInGroup) check_.stopped_ = true;
    return false;
  }

  Finding describe_stray(const Deed& deed, uint64_t address, uint64_t root) const {
    if (root == 0) return words_.null_access(deed, abi::kNoObject);
    const std::optional<Region> region = strays_.meant_by(address, root);
    if (!region) return words_.stray_access(deed, address);
    const std::string name = region->argument ? words_.name_of_argument(*region->argument) : "an SVM allocation";
    return words_.bad_access(deed, {name, region->bytes, region->is_read_only, region->is_freed},
                             static_cast<int64_t>(address - region->start));
  }

  void on_bad_pixel(const Deed& deed, uint64_t image, std::array<int32_t, 3> pixel) {
    record(Fault::bad_pixel, deed, 0, [&] {
      const auto bound = std::ranges::find(check_.arguments_.memory, image, [&](const BoundMemory& memory) {
        return check_.arguments_.load(check_.kernel_.arguments[memory.index].offset);
      });
      if (bound == check_.arguments_.memory.end()) return words_.stray_access(deed, image);
      return words_.bad_pixel(deed, bound->index, *reinterpret_cast<const abi::Image*>(image), pixel);
    });
  }

  // Once a group has gone apart at a barrier, the rest of what it does follows from that.
  void on_race(const Deed& deed, uint32_t object, int64_t offset, uint64_t stamp) {
    if (deed.item.group == divergent_group_) return;
    const auto site = static_cast<uint32_t>(low_bits(stamp, abi::kItemShift));
    const Deed other{
        site == abi::kUnknownSite ? ~0U : site,
        {((stamp >> abi::kTimeShift) - first_time) >> phase_bits, low_bits(stamp, abi::kTimeShift) >> abi::kItemShift}};
    record(Fault::race, deed, site, [&] { return words_.race(deed, other, target(object), offset); });
  }

  void on_unwritten(const Deed& deed, uint32_t object, int64_t offset) {
    if (deed.item.group == divergent_group_) return;
    record(Fault::unwritten, deed, 0, [&] { return words_.unwritten(deed, target(object), offset); });
  }

  void on_divergent_barrier(const Deed& deed, uint64_t half) {
    if (std::exchange(divergent_group_, deed.item.group) == deed.item.group) return;
    record(Fault::divergent_barrier, deed, 0, [&] {
      const auto all = std::span(arrivals_).subspan(half * arrivals_in_half, words_.size_of_group(deed.item.group));
      const uint64_t here = all[deed.item.local];
      const auto absent = std::ranges::find_if(all, [&](uint64_t arrival) { return arrival != here; });
      const bool waits_elsewhere = (*absent ^ here) >> abi::kArrivalPhaseShift == 0;
      const auto site = static_cast<uint32_t>(low_bits(waits_elsewhere ? *absent : here, abi::kArrivalPhaseShift));
      return words_.divergent_barrier(deed, std::ranges::count(all, here),
                                      {site, {deed.item.group, static_cast<uint64_t>(absent - all.begin())}});
    });
  }

  // The first lane that has come speaks for all.
  void on_divergent_sub_group(const Deed& deed, uint64_t lanes, uint64_t size) {
    if (low_bits(lanes, deed.item.local % check_.kernel_.sub_group_size) != 0) return;
    record(Fault::divergent_sub_group, deed, 0, [&] { return words_.divergent_sub_group(deed, lanes, size); });
  }

  uint32_t on_pattern_read(const Deed& deed, uint32_t object, uint64_t address, uint64_t bytes, unsigned count) {
    uint32_t elements = 0;
    for (unsigned index = 0; index < count; ++index)
      elements |= uint32_t{unwritten_.is_unwritten(address + index * bytes, bytes)} << index;
    if (elements == 0) return 0;
    UnwrittenRead& read = unwritten_reads_[{deed.site, deed.item.local}];
    if (read.group != deed.item.group) read = {deed.item.group, object, address + std::countr_zero(elements) * bytes};
    return elements;
  }

  void on_unwritten_use(const Deed& use, uint32_t taint, abi::Purpose purpose) {
    const Deed read{(taint >> abi::kTaintSiteShift) - 1, use.item};
    if (read.site >= check_.table_.sites.size()) return;
    const uint32_t variable = taint & abi::kTaintVariableMask;
    const auto global = unwritten_reads_.find({read.site, read.item.local});
    if (variable == 0 && global == unwritten_reads_.end()) return;
    record(Fault::unwritten_use, read, variable, [&] {
      return words_.used(variable != 0 ? words_.unwritten_private(read, variable - 1)
                                       : describe_unwritten(read, global->second.object, global->second.address),
                         use.site, purpose);
    });
  }

  Finding describe_unwritten(const Deed& read, uint32_t object, uint64_t address) {
    const compiler::CheckObject& named = check_.table_.objects[object];
    const Storage* memory = named.is_argument() ? memory_of(check_.arguments_, named.argument) : nullptr;
    const Region region = memory ? region_of(*memory, named.argument) : unwritten_.region_at(address);
    const bool is_shared = core::SharedAllocation::containing(reinterpret_cast<const void*>(address)) != nullptr;
    const std::string name = memory ? words_.name_of_object(object) : is_shared ? "an SVM allocation" : "a buffer";
    return words_.unwritten_global(read, {name, region.bytes}, static_cast<int64_t>(address - region.start));
  }

  // A work-item's first at a site. A taint has room only for the site.
  struct UnwrittenRead {
    uint64_t group = kNoGroup;
    uint32_t object = abi::kNoObject;
    uint64_t address = 0;
  };

  LaunchCheck& check_;
  const Findings& words_;
  abi::Launch launch_;
  const std::vector<abi::CheckedObject> objects_;
  std::vector<uint64_t> arrivals_;
  StrayPointers strays_;
  UnwrittenMemory unwritten_;
  std::map<std::pair<uint32_t, uint64_t>, UnwrittenRead> unwritten_reads_;  // By site and local id.
  abi::KernelEntry entry_ = nullptr;
  std::jmp_buf exit_{};
  std::map<std::tuple<Fault, uint32_t, uint64_t>, Finding> findings_;
  uint64_t divergent_group_ = kNoGroup;
  uint64_t bad_group_ = kNoGroup;
  uint64_t bad_accesses_ = 0;
};

LaunchCheck::LaunchCheck(const watch::NewLaunch& launch)
    : program_(launch.program),
      kernel_(launch.kernel),
      table_(*launch.code.check_table),
      arguments_(launch.arguments),
      launch_(launch.launch),
      objects_(kernel_, table_, arguments_, launch_, launch.threads),
      words_(kernel_, table_, launch_) {
  idle_frames_.reserve(launch.threads);
  for (const BoundMemory& bound : arguments_.memory) {
    const compiler::ImageAccess access = kernel_.arguments[bound.index].access;
    const bool is_written_image =
        access == compiler::ImageAccess::write_only || access == compiler::ImageAccess::read_write;
    if (is_written_image || !table_.unchecked_functions.empty()) expect_unseen_writes(bound.memory->data);
  }
}

LaunchCheck::~LaunchCheck() = default;

std::unique_ptr<LaunchCheck::Frame> LaunchCheck::take_frame() {
  const std::scoped_lock lock(mutex_);
  if (idle_frames_.empty()) return std::make_unique<Frame>(*this, frame_count_++);
  std::unique_ptr<Frame> frame = std::move(idle_frames_.back());
  idle_frames_.pop_back();
  return frame;
}

void LaunchCheck::run_groups(KernelCall call, abi::Chunks& groups) {
  std::unique_ptr<Frame> frame = take_frame();
  const auto give_back = [&] {
    const std::scoped_lock lock(mutex_);
    idle_frames_.push_back(std::move(frame));
  };
  try {
    frame->run(call, groups);
  } catch (const std::exception&) {
    give_back();
    throw;
  }
  give_back();
}

void LaunchCheck::finish() {
  for (const std::string& function : table_.unchecked_functions) {
    say_once(program_, join("note: the function ", in_quotes(function), " is too large to be checked"));
  }
  std::vector<Finding> findings;
  for (const std::unique_ptr<Frame>& frame : idle_frames_) frame->add_findings_to(findings);
  std::erase_if(findings, [](const Finding& finding) { return finding.count == 0; });
  const std::vector<Report> reports = words_.reports(std::move(findings), stopped_);
  publish(program_, reports);
  if (stopped_ && reports.empty()) throw std::bad_alloc();
  require(!stopped_, CL_OUT_OF_RESOURCES, "WEFT_CHECK stopped kernel ", kernel_.name, ", which might never have ended");
}

}  // namespace weft::check
