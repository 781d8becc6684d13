#include "catalog/Chips.h"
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
        static const Pattern ownLine(R"(^(=+$|GPU|Device\s|\(DID|\d+\s))");
        for (; !m_scan.done(); m_scan.next()) {
            if (const auto found = title.find(m_scan.line()))
                m_section = (*found)[0];
            else if (ownLine.isIn(m_scan.line()))
                takeLine();
            else if (m_section.starts_with("End of") || m_scan.block.command->pipelines.size() != 1)
                break;
        }
        if (m_gpus.empty())
            return {"rocm-smi", "only its own table, --showtopo, --showhw, --showbus and --showproductname are read",
                    false};
        const Pipeline* command = m_scan.command("rocm-smi");
        const bool whole = m_scan.showsAll("rocm-smi", "GPU9 GPU[9]") && !(command && command->has("-d"));
        m_scan.draft.showGpus(whole);
        return {"rocm-smi", listed(m_gpus.size(), "GPU", whole)};
    }

private:
    Gpu& gpu(int number) {
        m_gpus.insert(number);
        return m_scan.draft.gpu(amdGpuVendor, number);
    }

    void takeLine() {
        static const Pattern fact(R"(^GPU[\[ ](\d{1,3})\]?\s*: (?:\(Topology\) )?([\w ]+):\s*(.+)$)");
        static const Pattern linkRow(R"(^GPU(\d{1,3})\s+(0|XGMI|PCIE|N/A)\b)");
        static const Pattern conciseRow(R"(^(\d{1,3})\s+\d+\s+(0x[[:xdigit:]]{4}),)");
        if (const auto found = fact.find(m_scan.line()))
            takeFact(*parseNumber((*found)[0]), lower((*found)[1]), (*found)[2]);
        else if (m_section.starts_with("Weight"))
            takeWeights();
        else if (const auto id = conciseRow.find(m_scan.line()); id && m_section == "Concise Info")
            learn(gpu(*parseNumber((*id)[0])).device, hexId((*id)[1]));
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

    // A hop weighs 15, and every GPU of a hive shows as XGMI however far it is.
    void takeWeights() {
        constexpr int oneHop = 15;
        for (std::size_t i = 1; i < m_scan.words().size(); ++i)
            if (parseNumber(m_scan.word(i)) > oneHop)
                m_indirect.emplace(m_scan.word(0), i);
    }

    void takeLinks(Gpu& row) {
        row.nvlinks.emplace();
        for (std::size_t i = 1; i < m_scan.words().size(); ++i)
            if (m_scan.word(i) == "XGMI" && !m_indirect.contains({m_scan.word(0), i}))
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
    std::set<std::pair<std::string_view, std::size_t>> m_indirect; // by row and column
};

} // namespace

std::optional<Reading> readRocmSmi(Scan& scan) {
    static const Pattern opening("^=+ (ROCm System Management Interface|(Weight|Hops|Link Type) between two GPUs|"
                                 "Concise Hardware Info) =+$");
    return opening.isIn(scan.line()) ? std::optional(RocmReader(scan).read()) : std::nullopt;
}

} // namespace weft::paste
