#include "predict/nccl/NameList.h"

#include "catalog/Releases.h"
#include "model/View.h"

#include <cstdlib>

namespace weft {
namespace {

// NCCL keeps it in 16 bits, and takes -1 for none.
std::optional<int> railOrPlane(const std::vector<std::string_view>& fields, std::size_t place) {
    if (place >= fields.size() || fields[place].empty())
        return std::nullopt;
    const int id = static_cast<std::int16_t>(std::strtol(std::string(fields[place]).c_str(), nullptr, 10));
    return id == -1 ? std::nullopt : std::optional(id);
}

} // namespace

NameList NameList::parse(std::string_view text, std::size_t mostEntries, bool emptyPortIsAny) {
    NameList list;
    list.excludes = text.starts_with('^');
    text.remove_prefix(list.excludes ? 1 : 0);
    list.exact = text.starts_with('=');
    text.remove_prefix(list.exact ? 1 : 0);
    for (const auto piece : split(text, ',')) {
        const auto fields = split(piece, ':');
        if (fields.front().empty())
            continue;
        Entry entry{std::string(piece), std::string(fields.front())};
        if (fields.size() > 1 && !(emptyPortIsAny && fields[1].empty()))
            entry.port = static_cast<int>(std::strtol(std::string(fields[1]).c_str(), nullptr, 10));
        entry.rail = railOrPlane(fields, 2);
        entry.plane = railOrPlane(fields, 3);
        if (list.entries.size() < mostEntries)
            list.entries.push_back(std::move(entry));
        else
            ++list.dropped;
    }
    return list;
}

bool NameList::matches(const Entry& entry, std::string_view name, int port) const {
    return (exact ? name == entry.name : name.starts_with(entry.name)) &&
           (port == anyPort || entry.port == anyPort || port == entry.port);
}

const NameList::Entry* NameList::entryFor(std::string_view name, int port) const {
    const auto found = std::ranges::find_if(entries, [&](const Entry& entry) { return matches(entry, name, port); });
    return found == entries.end() ? nullptr : &*found;
}

bool NameList::admits(std::string_view name, int port) const {
    return (entries.empty() || entryFor(name, port) != nullptr) != excludes;
}

std::size_t mostPorts(Version nccl) { return nccl.has(takes32Ports) ? 32 : 16; }

NameList hcaListOf(const View& view) {
    const std::string* text = view.text("NCCL_IB_HCA");
    return text ? NameList::parse(*text, mostPorts(view.nccl), view.nccl.has(namesRailsAndPlanes)) : NameList();
}

NameList interfaceListOf(std::string_view text) { return NameList::parse(text, mostInterfaces); }

} // namespace weft
