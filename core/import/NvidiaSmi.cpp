#include "catalog/Chips.h"
#include "import/Pattern.h"
#include "import/Readers.h"
#include "probe/NvidiaText.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

// `nvidia-smi -L`, and `nvidia-smi nvlink`, which puts each GPU's links under the same line.
class GpuListReader {
public:
    explicit GpuListReader(Scan& scan) : m_scan(scan) {}

    static const Pattern& heading() {
        static const Pattern pattern(R"(^GPU (\d{1,3}): (.+) \(UUID: )");
        return pattern;
    }

    Reading read() {
        for (;; m_scan.next()) {
            if (const auto found = heading().find(m_scan.line()))
                m_shown.emplace_back(*parseNumber((*found)[0]), Gpu{.model = std::string((*found)[1])});
            else if (takeLinkStatus(m_shown.back().second, m_scan.line()) ||
                     takeLinkPeer(m_shown.back().second, m_scan.line()))
                m_showsLinks = true;
            else if (m_scan.word(0) != "MIG")
                break;
        }
        const bool endsEarly = dropCutLinks();
        // Where grep or someone's dots took lines out, a count of links would be too low.
        const bool showsAllLinks = m_scan.showsAll("nvidia-smi", "Link 9: 26.5 GB/s");
        for (const auto& [number, shown] : m_shown) {
            Gpu& gpu = m_scan.draft.gpu(nvidiaVendor, number);
            gpu.model = shown.model;
            if (showsAllLinks) {
                learn(gpu.nvlinks, shown.nvlinks);
                learn(gpu.linksUp, shown.linksUp);
            }
            if (shown.linksDown > 0 || (showsAllLinks && shown.linksUp))
                gpu.linksDown = shown.linksDown;
        }
        const bool whole =
            m_scan.showsAll("nvidia-smi", "GPU 9: NVIDIA (UUID: ") && !chosenNvidiaGpus(m_scan) && !endsEarly;
        m_scan.draft.showGpus(whole);
        return {m_showsLinks ? "nvidia-smi nvlink" : "nvidia-smi -L", listed(m_shown.size(), "GPU", whole), true,
                endsEarly && showsAllLinks ? "it stops among the last GPU's links" : ""};
    }

private:
    static int linkLines(const Gpu& gpu) {
        int lines = gpu.linksUp.value_or(0) + gpu.linksDown.value_or(0);
        for (const auto& [peer, count] : gpu.nvlinks.value_or(std::map<std::string, int>()))
            lines += count;
        return lines;
    }

    // `nvlink -s` has a line for each link, up or not, so a last GPU with fewer was cut short.
    bool dropCutLinks() {
        Gpu& last = m_shown.back().second;
        const bool mayBeCut = !m_scan.block.closed || !last.nvlinks;
        if (!mayBeCut || (last.linksUp == 0 && !last.linksDown) || linkLines(last) >= linkLines(m_shown.front().second))
            return false;
        last = {.model = last.model, .linksDown = last.linksDown};
        return true;
    }

    Scan& m_scan;
    std::vector<std::pair<int, Gpu>> m_shown;
    bool m_showsLinks = false;
};

} // namespace

std::optional<Reading> readNvidiaList(Scan& scan) {
    return GpuListReader::heading().isIn(scan.line()) ? std::optional(GpuListReader(scan).read()) : std::nullopt;
}

std::optional<Reading> readNvidiaTable(Scan& scan) {
    static const Pattern banner(R"(^\| NVIDIA-SMI .*(?:Driver|KMD) Version: ([\d.]+))");
    static const Pattern row(R"(^\|\s+(\d{1,3})\s+(\S.*?)\s+(?:On|Off|N/A)\s*\|\s*([[:xdigit:]:.]+)\s)");
    static const Pattern date(R"(^\w{3} \w{3} +\d+ [\d:]{8} \d{4}$)");
    const std::size_t start = scan.position();
    if (scan.words().size() == 5 && date.isIn(scan.line()))
        scan.next();
    const auto driver = boxedBanner(scan, banner);
    if (!driver) {
        if (scan.position() != start)
            scan.moveTo(start);
        return std::nullopt;
    }
    scan.draft.node.gpuDriver = *driver;
    std::size_t count = 0;
    bool isClosed = false;
    for (; isBoxLine(scan.line()); scan.next()) {
        isClosed = scan.line().starts_with('+');
        if (const auto found = row.find(scan.line())) {
            Gpu& gpu = scan.draft.gpu(nvidiaVendor, *parseNumber((*found)[0]), pciAddressOf((*found)[2]));
            if (!gpu.model || !(*found)[1].ends_with("..."))
                gpu.model = (*found)[1];
            ++count;
        }
    }
    const Pipeline* command = scan.command("nvidia-smi");
    const bool whole = isClosed && !scan.block.elided && !chosenNvidiaGpus(scan) && !(command && command->isFiltered());
    if (count > 0)
        scan.draft.showGpus(whole);
    return Reading{"nvidia-smi", fmt::format("driver {}, {}", *driver, listed(count, "GPU", whole))};
}

// "GPU 0: NAME" in PyTorch's and vLLM's reports of an environment, and "GPU 0,1: NAME" in SGLang's.
std::optional<Reading> readReportedGpus(Scan& scan) {
    static const Pattern line(R"(^GPU (\d{1,2}(?:,\d{1,2})*): ((NVIDIA|Tesla|Quadro|AMD) [\w /-]+)$)");
    std::size_t count = 0;
    for (; const auto found = line.find(scan.line()); scan.next()) {
        for (const std::string_view number : split((*found)[0], ',')) {
            learn(scan.draft.gpu((*found)[2] == "AMD" ? amdGpuVendor : nvidiaVendor, *parseNumber(number)).model,
                  textIfAny((*found)[1]));
            ++count;
        }
    }
    if (count == 0)
        return std::nullopt;
    scan.draft.showGpus(false);
    return Reading{"a report of the environment", listed(count, "GPU", false)};
}

std::optional<Reading> readLostGpu(Scan& scan) {
    const auto address = lostGpuIn(scan.line());
    if (!address)
        return std::nullopt;
    Gpu& gpu = scan.draft.addressedGpus[*address];
    gpu.pci = address;
    gpu.vendor = nvidiaVendor;
    gpu.knownToDriver = false;
    scan.next();
    return Reading{"nvidia-smi", "the driver has lost the GPU at " + *address};
}

} // namespace weft::paste
