#include "catalog/PeerMemory.h"
#include "import/Pattern.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

// Modules matter for GPUDirect RDMA, so a filtered list is of use only if the filter lets that module through.
bool wouldShowPeerMemory(const Pipeline& command) { return command.keeps("nvidia_peermem 16384 0"); }

} // namespace

std::optional<Reading> readLsmod(Scan& scan) {
    // lsmod, or /proc/modules.
    static const Pattern row(R"(^(\w+)\s+\d{4,}\s+-?\d+(\s+[\w,\[\]-]+)?(\s+(Live|Loading|Unloading)\s.*)?$)");
    static const Pattern wellKnown("^(nv|ib_|mlx|rdma_|amdgpu|gdrdrv)");
    const Pipeline* command = scan.command("lsmod");
    const bool headed = scan.words() == Words{"Module", "Size", "Used", "by"};
    const bool silent = scan.done() && scan.soleCommand("lsmod") && command->isFiltered();
    if (!headed && !silent &&
        !(row.isIn(scan.line()) && (command || wellKnown.isIn(scan.line()) || hasText(scan.line(), " Live "))))
        return std::nullopt;
    if (headed)
        scan.next();
    Names modules;
    for (; row.isIn(scan.line()); scan.next())
        modules.emplace_back(scan.word(0));

    const bool telling = peerMemoryModule(modules) != nullptr ||
                         (!scan.block.elided && (command ? wouldShowPeerMemory(*command) : headed));
    if (!telling)
        return Reading{"lsmod", "it does not show whether a peer-memory module is loaded", false};
    const bool whole = headed && !scan.block.elided && (!command || !command->isFiltered());
    const std::size_t count = modules.size();
    for (const std::string& known : items(scan.draft.node.modules))
        if (!whole && !(command && command->keeps(known)))
            modules.push_back(known);
    sortUnique(modules);
    scan.draft.node.modules = modules;
    return Reading{"lsmod", listed(count, "module", whole)};
}

} // namespace weft::paste
