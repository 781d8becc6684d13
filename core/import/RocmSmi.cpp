#include "import/Pattern.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

// Each partition of a card is listed as a GPU of its own, and a rank can use each.
class RocmReader {
public:
    explicit RocmReader(Scan& scan) : m_scan(scan) {}

    Reading read() {
        static const Pattern title(R"(^=+ (.+) =+$)");
        static const Pattern ownLine(R"(^(=+$|GPU|\d+\s))");
        for (; !m_scan.done(); m_scan.next()) {
            if (const auto found = title.find(m_scan.line()))
                m_section = (*found)[0];
            else if (ownLine.isIn(m_scan.line()))
                takeLine();
            else if (m_section.starts_with("End of") || m_scan.block.command->pipelines.size() != 1)
                break;
        }
        if (m_gpus.empty())
            return {"rocm-smi", "only --showtopo, --showhw, --showbus and --showproductname are read", false};
        return {"rocm-smi", counted(m_gpus.size(), "GPU")};
    }

private:
    Gpu& gpu(int number) {
        m_gpus.insert(number);
        Gpu& found = m_scan.draft.numberedGpus[number];
        found.vendor = "1002";
        return found;
    }

    void takeLine() {
        static const Pattern fact(R"(^GPU[\[ ](\d{1,3})\]?\s*: (?:\(Topology\) )?([\w ]+):\s*(.+)$)");
        static const Pattern linkRow(R"(^GPU(\d{1,3})\s+(0|XGMI|PCIE|N/A)\b)");
        if (const auto found = fact.find(m_scan.line()))
            takeFact(*parseNumber((*found)[0]), lower((*found)[1]), (*found)[2]);
        else if (const auto row = linkRow.find(m_scan.line()); row && m_section.starts_with("Link Type"))
            takeLinks(gpu(*parseNumber((*row)[0])));
        else if (const auto number = parseNumber<std::uint8_t>(m_scan.word(0));
                 number && m_section == "Concise Hardware Info")
            takeHardware(gpu(*number));
    }

    void takeFact(int number, const std::string& key, std::string_view value) {
        if (key == "numa node")
            learn(gpu(number).numaNode, parseNumber(value));
        else if (key == "pci bus")
            learn(gpu(number).pci, pciAddressOf(value));
        else if (key == "card series" && value != "N/A")
            gpu(number).model = value;
    }

    void takeLinks(Gpu& row) {
        row.nvlinks.emplace();
        for (std::size_t i = 1; i < m_scan.words().size(); ++i)
            if (m_scan.word(i) == "XGMI")
                (*row.nvlinks)["GPU" + std::to_string(i - 1)] = 1;
    }

    // Newer releases put a NODE column before the device id.
    void takeHardware(Gpu& row) {
        learn(row.device, hexId(m_scan.word(m_scan.word(2).starts_with("0x") ? 2 : 1)));
        for (const std::string_view word : m_scan.words())
            learn(row.pci, pciAddressOf(word));
    }

    Scan& m_scan;
    std::string_view m_section;
    std::set<int> m_gpus;
};

} // namespace

std::optional<Reading> readRocmSmi(Scan& scan) {
    static const Pattern opening("^=+ (ROCm System Management Interface|(Weight|Hops|Link Type) between two GPUs|"
                                 "Concise Hardware Info) =+$");
    return opening.isIn(scan.line()) ? std::optional(RocmReader(scan).read()) : std::nullopt;
}

} // namespace weft::paste
