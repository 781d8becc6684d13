#include "report/TopologyFolding.h"

#include "assess/RailMatrix.h"
#include "catalog/Families.h"

namespace weft {
namespace {

bool hasPlanes(const Nic& nic) { return nic.hca && nic.hca->ports.size() >= fewestPlanes; }

bool foldsInto(const Nic& last, const Nic& nic) {
    if (!nic.hca || !last.hca)
        return false;
    if (nic.hca == last.hca && hasPlanes(nic))
        return nic.role == last.role;
    if (nic.role == Role::SwitchManagement)
        return last.role == Role::SwitchManagement;
    const auto isSpareFunction = [](const Nic& one) {
        return one.role != Role::Compute && one.hca->virtualFunction == true;
    };
    return isSpareFunction(last) && isSpareFunction(nic);
}

} // namespace

bool isSparePort(const NodeNics& node, const Nic& nic) {
    return hasPlanes(nic) && nic.role != Role::Compute && nic.isUp() == false &&
           std::ranges::any_of(
               node.nics, [&nic](const Nic& other) { return other.hca == nic.hca && other.role == Role::Compute; });
}

std::vector<std::vector<const Nic*>> groupNics(const NodeNics& node) {
    std::vector<std::vector<const Nic*>> groups;
    // Functions of one card share a bus.
    const auto busOf = [](const Nic& nic) { return nic.pci().value_or("").substr(0, 7); };
    for (const Nic& nic : node.nics) {
        if (isSparePort(node, nic))
            continue;
        if (groups.empty() || !foldsInto(*groups.back().back(), nic) || busOf(*groups.back().back()) != busOf(nic))
            groups.emplace_back();
        groups.back().push_back(&nic);
    }
    return groups;
}

std::optional<int> sharedSocketOf(const NodeNics& node, const Nic& nic) {
    if (!node.family || node.family->rails.perSocket < 2 || !nic.hca)
        return std::nullopt;
    // A name that udev gave ends in the function too: `rocep1s0f1`.
    const std::string& text = nic.pci() ? *nic.pci() : nic.name;
    const std::size_t mark = text.find_last_of(nic.pci() ? '.' : 'f');
    return mark == std::string::npos ? std::nullopt : parseNumber(std::string_view(text).substr(mark + 1));
}

} // namespace weft
