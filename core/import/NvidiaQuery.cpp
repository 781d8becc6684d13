#include "catalog/Chips.h"
#include "import/Pattern.h"
#include "import/Readers.h"
#include "probe/NvidiaText.h"

#include <fmt/format.h>

// `nvidia-smi -q`, whole or as grep leaves its Fabric blocks.
namespace weft::paste {
namespace {

const Pattern& queryField() {
    static const Pattern field(R"(^(\S.*?)\s+:(?:\s+(.*))?$)");
    return field;
}

const Pattern& queriedGpu() {
    static const Pattern heading(R"(^GPU ([[:xdigit:]]{4,8}:[[:xdigit:]:.]+)$)");
    return heading;
}

bool isQueryBanner(std::string_view line) { return line.starts_with("==") && hasText(line, "NVSMI LOG"); }

class QueryReader {
public:
    explicit QueryReader(Scan& scan) : m_scan(scan), m_chosen(chosenNvidiaGpus(scan)) {}

    Reading read() {
        for (; !m_scan.done(); m_scan.next()) {
            if (m_fabricIndent && m_scan.indent() <= *m_fabricIndent && m_fieldsAreIndented)
                m_fabricIndent.reset();
            if (const auto heading = queriedGpu().find(m_scan.line()))
                enterGpu(pciAddressOf((*heading)[0]));
            else if (const auto field = queryField().find(m_scan.line()))
                takeField((*field)[0], (*field)[1]);
            else if (m_scan.line() == "Fabric")
                enterFabric();
            else if (m_scan.line() == "Link Width")
                m_isInLinkWidth = true;
            else if (m_scan.word(0) == "GPU0" || (m_scan.indent() == 0 && !isQueryBanner(m_scan.line())))
                break;
        }
        return conclude();
    }

private:
    void enterGpu(const std::optional<std::string>& address) {
        const std::size_t place = m_count++;
        m_keys.clear();
        m_hasHeadings = m_hasHeadings || address;
        std::optional<int> number = static_cast<int>(place);
        if (m_chosen)
            number = place < m_chosen->size() ? parseNumber<std::uint8_t>((*m_chosen)[place]) : std::nullopt;
        else if (m_scan.block.elided && place > 0)
            number.reset();
        if (!number && address) // any number that no other GPU has
            number = UINT8_MAX + 1 + static_cast<int>(m_scan.draft.numberedGpus.size());
        m_gpu = number && place <= UINT8_MAX ? &m_scan.draft.gpu(nvidiaVendor, *number, address) : nullptr;
    }

    void enterFabric() {
        noteKey("Fabric");
        m_fabricIndent = m_scan.indent();
        m_fieldsAreIndented = false;
    }

    // Without headings, a line that comes again belongs to the next GPU.
    void noteKey(std::string_view key) {
        if (m_count == 0 || (!m_hasHeadings && m_keys.contains(key)))
            enterGpu(std::nullopt);
        m_keys.emplace(key);
    }

    void takeField(std::string_view key, std::string_view value) {
        m_fieldsAreIndented = m_fabricIndent && m_scan.indent() > *m_fabricIndent;
        const bool isFabrics = key == "CliqueId" || key == "ClusterUUID" ||
                               ((key == "State" || key == "Status") && m_fabricIndent && !m_keys.contains(key));
        if (m_scan.lineMayBeCut() && value != "Success" && value != "Completed" && key != "ClusterUUID")
            return;
        if (key == "Driver Version" || key == "KMD Version") {
            learn(m_scan.draft.node.gpuDriver, textIfAny(value));
        } else if (m_isInLinkWidth) {
            takeLinkWidth(key, value);
        } else if (key == "Attached GPUs") {
            m_attached = parseNumber<std::size_t>(value);
        } else if (key == "Product Name" || isFabrics) {
            noteKey(key);
            if (m_gpu && isFabrics)
                m_sawFabric = takeFabricField(*m_gpu, key, value);
            else if (m_gpu)
                learn(m_gpu->model, textIfAny(value));
        }
    }

    // "Max : 16x", then "Current : 4x".
    void takeLinkWidth(std::string_view key, std::string_view value) {
        m_isInLinkWidth = key == "Max";
        const auto lanes = parseNumber(value.substr(0, value.find('x')));
        if (!m_gpu || !m_gpu->pci || !lanes || (key != "Max" && key != "Current"))
            return;
        PciDevice& device = m_scan.draft.pciDevice(*m_gpu->pci);
        (key == "Max" ? device.maxLinkWidth : device.linkWidth) = lanes;
    }

    Reading conclude() {
        if (m_count == 0)
            return {"nvidia-smi -q", "it shows no GPU", false};
        const Pipeline* command = m_scan.command("nvidia-smi");
        const bool whole = m_attached ? m_attached == m_count
                                      : command && !m_chosen && !m_scan.block.elided &&
                                            (command->keeps("    Fabric") || command->keeps("    CliqueId : 1"));
        m_scan.draft.showGpus(whole);
        Reading reading{"nvidia-smi -q", listed(m_count, "GPU", whole) + (m_sawFabric ? ", with NVLink fabric" : "")};
        if (m_attached > m_count && !m_chosen && m_scan.showsAll("nvidia-smi", "GPU 00000000:00:00.0"))
            reading.damage = fmt::format("it ends after {} of its {} GPUs", m_count, *m_attached);
        return reading;
    }

    Scan& m_scan;
    std::optional<Names> m_chosen;
    Gpu* m_gpu = nullptr; // null when nothing tells which GPU is meant
    std::size_t m_count = 0;
    std::optional<std::size_t> m_attached;
    std::set<std::string, std::less<>> m_keys; // seen for this GPU
    std::optional<std::size_t> m_fabricIndent;
    bool m_fieldsAreIndented = false;
    bool m_isInLinkWidth = false;
    bool m_hasHeadings = false;
    bool m_sawFabric = false;
};

} // namespace

std::optional<Reading> readNvidiaQuery(Scan& scan) {
    static const Pattern fabricField(R"(^(CliqueId|ClusterUUID|GPU Fabric GUID)\s+: )");
    const auto& lines = scan.block.lines;
    const bool startsFabric = scan.line() == "Fabric" && scan.position() + 1 < lines.size() &&
                              queryField().isIn(trim(lines[scan.position() + 1].text));
    if (startsFabric || isQueryBanner(scan.line()) || fabricField.isIn(scan.line()) || queriedGpu().isIn(scan.line()))
        return QueryReader(scan).read();
    return std::nullopt;
}

} // namespace weft::paste
