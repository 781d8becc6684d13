#include "catalog/Catalog.h"

#include "base/Embedded.h"
#include "catalog/UcxVariables.h"

namespace weft {
namespace {

constexpr std::array<std::string_view, 6> typeNames{"bool", "int", "enum", "list", "path", "string"};

// Names that people guess, too far from the real one for a spelling check to find it.
constexpr std::pair<std::string_view, std::string_view> commonGuesses[] = {
    {"NCCL_BUFFER_SIZE", "NCCL_BUFFSIZE"},
    {"NCCL_DEBUG_LEVEL", "NCCL_DEBUG"},
    {"NCCL_GDR_LEVEL", "NCCL_NET_GDR_LEVEL"},
    {"NCCL_GID_INDEX", "NCCL_IB_GID_INDEX"},
    {"NCCL_IB_DEVICES", "NCCL_IB_HCA"},
    {"NCCL_IB_GID", "NCCL_IB_GID_INDEX"},
    {"NCCL_IB_RETRY_COUNT", "NCCL_IB_RETRY_CNT"},
    {"NCCL_IB_TRAFFIC_CLASS", "NCCL_IB_TC"},
    {"NCCL_IFNAME", "NCCL_SOCKET_IFNAME"},
    {"NCCL_SOCKET_INTERFACE", "NCCL_SOCKET_IFNAME"},
    {"GLOO_IFNAME", "GLOO_SOCKET_IFNAME"},
    {"MC_IB_GID_INDEX", "MC_GID_INDEX"},
    {"MC_IB_HCA", "MC_TE_FILTERS"},
    {"MC_IB_TRAFFIC_CLASS", "MC_IB_TC"},
    {"NVSHMEM_ENABLE_IBGDA", "NVSHMEM_IB_ENABLE_IBGDA"},
    {"NVSHMEM_GID_INDEX", "NVSHMEM_IB_GID_INDEX"},
    {"NVSHMEM_IB_HCA", "NVSHMEM_HCA_LIST"},
    {"NVSHMEM_IB_TC", "NVSHMEM_IB_TRAFFIC_CLASS"},
    {"NVSHMEM_SOCKET_IFNAME", "NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME"},
};

void readAllowed(std::string_view allowed, Variable& variable) {
    for (const auto choice : split(allowed, '|')) {
        const auto dots = choice.find("..");
        if (dots != std::string_view::npos) {
            variable.least = parseNumber<std::int64_t>(choice.substr(0, dots));
            variable.most = parseNumber<std::int64_t>(choice.substr(dots + 2));
        } else if (!choice.empty()) {
            variable.words.emplace_back(choice);
        }
    }
}

std::vector<Variable> readCatalog() {
    std::vector<Variable> variables;
    for (const auto line : splitLines(embedded("resources/catalog/variables.tsv").value())) {
        const auto cells = split(line, '\t');
        if (cells.at(0) == "name")
            continue;
        Variable& variable = variables.emplace_back(Variable{
            .name = std::string(cells.at(0)),
            .library = std::string(cells.at(1)),
            .type = static_cast<Variable::Type>(std::ranges::find(typeNames, cells.at(2)) - typeNames.begin()),
            .defaultValue = std::string(cells.at(3)),
            .firstVersion = std::string(cells.at(5)),
            .lastVersion = std::string(cells.at(6)),
            .documented = cells.at(7) == "yes",
            .note = std::string(cells.at(8)),
        });
        readAllowed(cells.at(4), variable);
    }
    std::ranges::move(ucxCatalog(), std::back_inserter(variables));
    std::ranges::stable_sort(variables, {}, &Variable::name);
    return variables;
}

const Variable* findExactly(std::string_view name) {
    const auto all = catalog();
    const auto found =
        std::lower_bound(all.begin(), all.end(), name,
                         [](const Variable& variable, std::string_view key) { return variable.name < key; });
    return found != all.end() && found->name == name ? &*found : nullptr;
}

} // namespace

std::span<const Variable> catalog() {
    static const std::vector<Variable> variables = readCatalog();
    return variables;
}

const Variable* findVariable(std::string_view name) {
    if (const Variable* exact = findExactly(name))
        return exact;
    for (std::size_t length = std::min<std::size_t>(name.size(), 64); length > 0; --length)
        if (const Variable* family = findExactly(std::string(name.substr(0, length)) + "*"))
            return family;
    return nullptr;
}

bool isReadByRanks(std::string_view name) {
    const Variable* variable = findVariable(name);
    return name.starts_with("FI_") || (variable && variable->library != "images and build scripts");
}

bool isOfOtherLibrary(std::string_view name) {
    constexpr std::string_view readers[] = {"NVSHMEM", "Mooncake", "NIXL", "Gloo", "vLLM", "SGLang"};
    const Variable* variable = findExactly(name);
    return variable && contains(readers, variable->library);
}

std::optional<std::string> didYouMean(std::string_view name) {
    const std::string wanted = upper(name);
    for (const auto& [guess, real] : commonGuesses)
        if (guess == wanted)
            return std::string(real);
    if (const Variable* prefixed = findExactly("NCCL_" + wanted))
        return prefixed->name;
    const int farthest = wanted.size() < 14 ? 1 : 2;
    const Variable* best = nullptr;
    std::pair bestScore(farthest + 1, false);
    for (const Variable& variable : catalog()) {
        if (variable.name.ends_with('*') || std::abs(std::ssize(variable.name) - std::ssize(wanted)) > farthest)
            continue;
        const std::pair score(editDistance(wanted, variable.name), !variable.documented);
        if (score < bestScore) {
            best = &variable;
            bestScore = score;
        }
    }
    return best ? std::optional(best->name) : std::nullopt;
}

std::string_view nameOf(Variable::Type type) { return typeNames.at(static_cast<std::size_t>(type)); }

} // namespace weft
