#include "runtime/check/findings.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "runtime/base/error.h"

namespace weft::check {
namespace {

using abi::Fault;
using compiler::CheckObject;
using compiler::CheckSite;
using compiler::Operation;
using compiler::SourcePlace;

constexpr size_t kGutterWidth = 5;

std::string counted(uint64_t count, std::string_view noun) { return join(count, " ", noun, count == 1 ? "" : "s"); }

std::string hexadecimal(uint64_t number) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, 16).ptr);
}

std::string position(const SourcePlace& place) {
  return join(printable(place.file), ":", place.line, ":", place.column);
}

std::string excerpt(const SourcePlace& place) {
  if (place.excerpt.empty()) return "";
  std::string number = std::to_string(place.line);
  number.insert(0, kGutterWidth - std::min(kGutterWidth, number.size()), ' ');
  const auto starts_character = [](unsigned char c) { return (c & 0xc0) != 0x80; };
  const size_t indent = std::ranges::count_if(place.excerpt.substr(0, place.caret), starts_character);
  return join(number, " | ", printable(place.excerpt), "\n", std::string(number.size(), ' '), " | ",
              std::string(indent, ' '), "^\n");
}

bool writes(const CheckSite& site) {
  return site.operation == Operation::write || site.operation == Operation::atomic_update;
}

std::string_view noun(const CheckSite& site) {
  if (site.operation == Operation::atomic_update) return "atomic update";
  return writes(site) ? "write" : "read";
}

const char* check_that_finds(Fault fault) {
  switch (fault) {
    case Fault::bad_access:
    case Fault::bad_pixel:
      return "bounds";
    case Fault::race:
    case Fault::unwritten:
      return "races";
    case Fault::divergent_barrier:
    case Fault::divergent_sub_group:
      return "barriers";
    default:
      return "uninitialized";
  }
}

}  // namespace

std::string Findings::name_of_argument(uint32_t index) const {
  const std::string& name = kernel_.arguments[index].name;
  return name.empty() ? join("argument ", index) : in_quotes(name);
}

std::string Findings::name_of_object(uint32_t index) const {
  const CheckObject& object = table_.objects[index];
  if (object.is_argument()) return name_of_argument(object.argument);
  if (!object.name.empty()) return in_quotes(object.name);
  if (object.is_local()) return "a local array";
  return object.kind == CheckObject::Kind::private_variable ? "a private array" : "a program-scope variable";
}

std::array<abi::Extent, 2> Findings::place_and_size(uint64_t group) const {
  abi::Extent place{};
  abi::Extent size{};
  for (size_t axis = 0; axis < place.size(); ++axis) {
    place[axis] = group % launch_.group_count[axis];
    group /= launch_.group_count[axis];
    size[axis] = std::min(launch_.local_size[axis], launch_.global_size[axis] - place[axis] * launch_.local_size[axis]);
  }
  return {place, size};
}

uint64_t Findings::size_of_group(uint64_t group) const {
  const abi::Extent size = place_and_size(group)[1];
  return size[0] * size[1] * size[2];
}

std::string Findings::tuple(const auto& numbers, size_t count) const {
  std::string text = join(numbers[0]);
  for (size_t index = 1; index < count; ++index) text += join(", ", numbers[index]);
  return count == 1 ? text : join("(", text, ")");
}

// The groups of a kernel that cannot see them are Weft's own, and would only mislead.
std::string Findings::name_of(const WorkItem& item) const {
  const auto [group, size] = place_and_size(item.group);
  abi::Extent local{};
  abi::Extent global{};
  uint64_t rest = item.local;
  for (size_t axis = 0; axis < local.size(); ++axis) {
    local[axis] = rest % size[axis];
    rest /= size[axis];
    global[axis] = launch_.global_offset[axis] + group[axis] * launch_.local_size[axis] + local[axis];
  }
  std::string name = "work-item " + tuple(global, launch_.dimensions);
  if (!kernel_.observes_group) return name;
  return join(name, " [local id ", tuple(local, launch_.dimensions), " in group ", tuple(group, launch_.dimensions),
              "]");
}

std::string Findings::action(const Deed& deed) const {
  const Operation operation = deed.site < table_.sites.size() ? table_.sites[deed.site].operation : Operation::barrier;
  constexpr std::array kVerbs = {"reads", "writes", "atomically reads", "atomically updates", "touches"};
  return join(name_of(deed.item), " ", kVerbs[static_cast<size_t>(operation)]);
}

std::string Findings::access(const Deed& deed, const Target& target, int64_t offset, bool is_whole) const {
  const CheckSite& site = table_.sites[deed.site];
  const auto element = static_cast<int64_t>(site.element_bytes);
  const int64_t within = (offset % element + element) % element;
  std::string text = action(deed) + " ";
  if (site.bytes != site.element_bytes || within != 0) {
    text += join(site.bytes == 0 || !is_whole ? "" : counted(site.bytes, "byte") + " ", "at byte ", offset, ", in ");
  }
  text += join("index ", (offset - within) / element, " of ", target.name, ", which has ");
  if (target.bytes % site.element_bytes != 0) return text + counted(target.bytes, "byte");
  return join(text, counted(target.bytes / site.element_bytes, "element"), " of ", counted(site.element_bytes, "byte"));
}

Finding Findings::bad_access(const Deed& deed, const Target& target, int64_t offset) const {
  const CheckSite& site = table_.sites[deed.site];
  Finding finding{Fault::bad_access, deed, "", access(deed, target, offset)};
  if (target.is_freed) {
    finding.problem = join(noun(site), " of ", target.name, ", which has been freed");
  } else if (writes(site) && target.is_read_only) {
    finding.problem = join(noun(site), " of ", target.name, ", which is read-only");
  } else if (offset < 0) {
    finding.problem = join(noun(site), " before the start of ", target.name);
  } else if (offset + site.bytes > target.bytes || offset % site.alignment == 0) {
    finding.problem = join(noun(site), " past the end of ", target.name);
  } else {
    finding.problem = join("misaligned ", noun(site), " of ", target.name);
    finding.detail += join("; the offset must be a multiple of ", site.alignment);
  }
  return finding;
}

Finding Findings::null_access(const Deed& deed, uint32_t object) const {
  const std::string pointer = object == abi::kNoObject ? "a null pointer" : name_of_object(object) + ", which is null";
  return {Fault::bad_access, deed, join(noun(table_.sites[deed.site]), " through a null pointer"),
          join(action(deed), " through ", pointer)};
}

Finding Findings::stray_access(const Deed& deed, uint64_t address) const {
  return {Fault::bad_access, deed, join(noun(table_.sites[deed.site]), " outside every buffer and array"),
          join(action(deed), " at the address ", hexadecimal(address))};
}

Finding Findings::bad_pixel(const Deed& deed, uint32_t argument, const abi::Image& image,
                            std::array<int32_t, 3> pixel) const {
  const std::string& type = kernel_.arguments[argument].base_type;
  const auto is = [&](const char* part) { return type.find(part) != std::string::npos; };
  std::array size = {image.width, image.height, image.depth};
  size_t count = is("3d") ? 3 : is("2d") ? 2 : 1;
  if (is("array") && writes(table_.sites[deed.site])) {
    pixel[count] = pixel[2];
    size[count++] = image.depth;
  }
  const std::string name = name_of_argument(argument);
  return {Fault::bad_pixel, deed, join(noun(table_.sites[deed.site]), " outside the image ", name),
          join(action(deed), " pixel ", tuple(pixel, count), " of ", name, ", whose size is ", tuple(size, count))};
}

Finding Findings::race(const Deed& deed, const Deed& other, const Target& target, int64_t offset) const {
  const bool in_one_group = kernel_.observes_group && other.item.group == deed.item.group;
  const char* why = !kernel_.observes_group ? "work-items run in any order"
                    : in_one_group          ? "no barrier lies between them"
                                            : "no barrier can order two groups";
  return {Fault::race,
          deed,
          "data race on " + target.name,
          access(deed, target, offset, false),
          other.site,
          join(action(other), " the same place, and ", why)};
}

Finding Findings::unwritten(const Deed& deed, const Target& target, int64_t offset) const {
  return {Fault::unwritten, deed, "read of local memory that nobody wrote, in " + target.name,
          access(deed, target, offset)};
}

Finding Findings::divergent_barrier(const Deed& deed, uint64_t arrived, const Deed& absent) const {
  Finding finding{Fault::divergent_barrier, deed, "only some work-items of a group reach this barrier",
                  join(arrived, " of ", size_of_group(deed.item.group), " do, such as ", name_of(deed.item))};
  if (absent.site == deed.site) {
    finding.detail += join(", but ", name_of(absent.item), " ends without it");
  } else {
    finding.other_site = absent.site;
    finding.note = name_of(absent.item) + " waits here instead";
  }
  return finding;
}

Finding Findings::divergent_sub_group(const Deed& deed, uint64_t lanes, uint64_t size) const {
  const uint64_t first = deed.item.local - deed.item.local % kernel_.sub_group_size;
  return {Fault::divergent_sub_group, deed, "only some work-items of a sub-group reach this sub-group function",
          join(std::popcount(lanes), " of ", size, " do, such as ", name_of(deed.item), ", but not ",
               name_of({deed.item.group, first + std::countr_one(lanes)}))};
}

Finding Findings::unwritten_global(const Deed& read, const Target& target, int64_t offset) const {
  return {Fault::unwritten_use, read, "read of global memory that nobody wrote, in " + target.name,
          access(read, target, offset, false)};
}

Finding Findings::unwritten_private(const Deed& read, uint32_t variable) const {
  const bool is_named = variable < table_.variables.size() && !table_.variables[variable].empty();
  const std::string name = is_named ? in_quotes(table_.variables[variable]) : "a private variable";
  return {Fault::unwritten_use, read, "read of private memory that nobody wrote, in " + name,
          join(name_of(read.item), " takes a value that it has not put into ", name)};
}

Finding Findings::used(Finding unwritten, uint32_t site, abi::Purpose purpose) const {
  constexpr std::array kEffects = {"decides a branch", "goes into an address", "goes into local or global memory",
                                   "is passed to a built-in function"};
  const auto line_of = [&](uint32_t any) {
    return places_of(any).empty() ? std::string() : join(places_of(any)[0].file, ":", places_of(any)[0].line);
  };
  const std::string effect = join("the value ", kEffects.at(static_cast<size_t>(purpose)));
  if (line_of(site) == line_of(unwritten.deed.site) || places_of(site).empty()) {
    unwritten.detail += "; " + effect;
  } else {
    unwritten.other_site = site;
    unwritten.note = effect + " here";
  }
  return unwritten;
}

const std::vector<SourcePlace>& Findings::places_of(uint32_t site) const {
  static const auto* const kNone = new std::vector<SourcePlace>;
  return site < table_.sites.size() ? table_.sites[site].places : *kNone;
}

std::string Findings::where(uint32_t site) const {
  return places_of(site).empty() ? "<unknown>" : position(places_of(site).front());
}

std::string Findings::diagnostic(uint32_t site, const std::string& message) const {
  const std::vector<SourcePlace>& places = places_of(site);
  std::string text = join(where(site), ": ", message, "\n", places.empty() ? "" : excerpt(places.front()));
  for (size_t call = 1; call < places.size(); ++call) text += join("  called from ", position(places[call]), "\n");
  return text;
}

std::vector<Report> Findings::reports(std::vector<Finding> findings, bool ended_early) const {
  const auto order = [&](const Finding& finding) {
    const std::vector<SourcePlace>& places = places_of(finding.deed.site);
    const auto line = places.empty() ? std::pair(0U, 0U) : std::pair(places.front().line, places.front().column);
    return std::tuple(line, finding.deed.item, writes(table_.sites[finding.deed.site]));
  };
  std::ranges::sort(findings, {}, order);

  // A read that comes before its write, for want of a barrier, is one bug and not two.
  std::set<std::string> racing;
  for (const Finding& finding : findings) {
    if (finding.fault == Fault::race) racing.insert({where(finding.deed.site), where(*finding.other_site)});
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.fault == Fault::unwritten && racing.contains(where(finding.deed.site));
  });

  std::vector<std::pair<std::string, Finding*>> distinct;
  std::map<std::string, Finding*> first_by_identity;
  for (Finding& finding : findings) {
    std::array places = {where(finding.deed.site), finding.fault == Fault::race ? where(*finding.other_site) : ""};
    std::ranges::sort(places);
    const std::string identity = join(kernel_.name, " ", static_cast<int>(finding.fault), " ", places[0], " ",
                                      places[1], places_of(finding.deed.site).empty() ? finding.problem : "");
    const auto [first, is_new] = first_by_identity.try_emplace(identity, &finding);
    if (is_new) distinct.emplace_back(identity, &finding);
    if (!is_new) first->second->count += finding.count;
  }

  std::vector<Report> reports;
  for (const auto& [identity, finding] : distinct) {
    const std::string times = finding->fault == Fault::divergent_barrier ? "in " + counted(finding->count, "group")
                                                                         : counted(finding->count, "time");
    std::string text = diagnostic(finding->deed.site, "error: " + finding->problem);
    text += join("  in kernel ", in_quotes(kernel_.name), ": ", finding->detail, "\n  seen ", times,
                 ended_early ? " before the launch was stopped\n" : " in this launch\n");
    if (finding->other_site) text += diagnostic(*finding->other_site, "note: " + finding->note);
    const std::vector<SourcePlace>& places = places_of(finding->deed.site);
    reports.push_back({identity, std::move(text), check_that_finds(finding->fault), finding->problem, kernel_.name,
                       places.empty() ? SourcePlace() : places.front()});
  }
  return reports;
}

}  // namespace weft::check
