#include "catalog/Chips.h"
#include "import/Pattern.h"
#include "import/Readers.h"

#include <fmt/format.h>

namespace weft::paste {

// Each GPU has two lines: its address and name, then its number.
std::optional<Reading> readAmdSmiTable(Scan& scan) {
    static const Pattern banner(R"(^\| AMD-SMI .*amdgpu version: (\S+))");
    static const Pattern named(R"(^\|\s+([[:xdigit:]]{4}:[[:xdigit:]:.]+)\s+(\S.*?)\s*\|)");
    static const Pattern numbered(R"(^\|\s+(\d{1,3})\s)");
    const auto driver = boxedBanner(scan, banner);
    if (!driver)
        return std::nullopt;
    if (leadingDecimal(*driver))
        scan.draft.node.gpuDriver = *driver;
    std::size_t count = 0;
    std::optional<Pattern::Groups> above;
    for (; isBoxLine(scan.line()); scan.next()) {
        if (const auto number = above ? numbered.find(scan.line()) : std::nullopt) {
            scan.draft.gpu(amdGpuVendor, *parseNumber((*number)[0]), pciAddressOf((*above)[0])).model = (*above)[1];
            ++count;
        }
        above = named.find(scan.line());
    }
    if (scan.line().starts_with("Process Name may require"))
        scan.next();
    const bool whole = scan.showsAll("amd-smi", "|   0 ") && !scan.lineMayBeCut();
    if (count > 0)
        scan.draft.showGpus(whole);
    return Reading{"amd-smi", listed(count, "GPU", whole)};
}

// `amd-smi xgmi -l`: U is up, D is down, and X is a port that the board does not use.
std::optional<Reading> readXgmiStatus(Scan& scan) {
    static const Pattern row(R"(^GPU(\d{1,3})\s+([[:xdigit:]]{4}:[[:xdigit:]:.]+)(?:\s+(?:[UDX]|SELF|N/A))+$)");
    if (scan.line() != "XGMI LINK STATUS:" && scan.line() != "GPU LINK PORT STATUS:")
        return std::nullopt;
    scan.next();
    if (scan.word(0) == "bdf")
        scan.next();
    std::size_t count = 0;
    std::size_t width = 0;
    for (; const auto found = row.find(scan.line()); scan.next()) {
        Gpu& gpu = scan.draft.gpu(amdGpuVendor, *parseNumber((*found)[0]), pciAddressOf((*found)[1]));
        const auto up = static_cast<int>(std::ranges::count(scan.words(), "U"));
        const auto down = static_cast<int>(std::ranges::count(scan.words(), "D"));
        if (up + down > 0 && (!scan.lineMayBeCut() || scan.words().size() == width)) {
            gpu.linksUp = up;
            gpu.linksDown = down;
        }
        width = scan.words().size();
        ++count;
    }
    if (count == 0)
        return Reading{"amd-smi xgmi", "it shows no GPU's links", false};
    const Pipeline* command = scan.command("amd-smi");
    const bool whole = scan.showsAll("amd-smi", "GPU9") && !(command && (command->has("-g") || command->has("--gpu")));
    scan.draft.showGpus(whole);
    return Reading{"amd-smi xgmi", "the links of " + listed(count, "GPU", whole)};
}

} // namespace weft::paste
