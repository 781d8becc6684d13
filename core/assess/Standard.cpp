#include "assess/Standard.h"

#include "base/Files.h"
#include "base/Words.h"
#include "base/Write.h"
#include "base/YamlText.h"
#include "catalog/Recognise.h"
#include "fabric/GpuLinkCounts.h"
#include "rules/Engine.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft {
namespace {

std::string patternForText(std::string_view text) {
    std::string pattern;
    for (const char letter : text)
        pattern += hasText("*?[]\\|!<>", std::string_view(&letter, 1)) ? '?' : letter;
    return yamlQuoted(pattern);
}

std::string flowListOf(Names items) {
    std::ranges::transform(items, items.begin(), yamlScalar);
    return "[" + join(items, ", ") + "]";
}

// Nothing that a fault could change, such as a count, so that a broken peer is still held to the standard.
std::string standardSigns(const NodeNics& nics) {
    const Node& node = *nics.node;
    std::string text = "recognise:\n  gpu: " + patternForText(*gpuNameOf(node)) + "\n";
    const auto product = node.dmi.find("product_name");
    if (product != node.dmi.end() && isCarriable(product->second))
        return text + "  dmi.product_name: " + patternForText(product->second) + "\n";
    text += fmt::format("  baseboard: \"{}\"\n", gpuModelOf(node.gpus->front()).onBaseboard ? "yes" : "no");
    const CardModel* card = nics.rails().empty() ? nullptr : nics.rails().front()->model(node);
    return card ? text + "  card: " + patternForText(card->name) + "\n" : text;
}

std::string standardRails(const NodeNics& nics) {
    const auto rails = nics.rails();
    if (rails.empty())
        return "rails: {optional: true}\n";
    Names places;
    Names names;
    std::optional<double> slowest = rails.front()->rate();
    for (const Nic* rail : rails) {
        places.push_back(rail->pci().value_or(""));
        names.push_back(rail->name);
        slowest = std::min(slowest, rail->rate());
    }
    sortUnique(places);
    sortUnique(names);
    std::string text = fmt::format("rails:\n  count: {}\n", rails.size());
    if (slowest > 0)
        text += fmt::format("  rate: {}\n", *slowest);
    if (rails.front()->technology != Technology::Unknown)
        text += fmt::format("  fabric: {}\n", lower(nameOf(rails.front()->technology)));
    if (nics.family && nics.family->rails.perSocket > 1)
        text += fmt::format("  per-socket: {}\n", nics.family->rails.perSocket);
    if (std::ranges::all_of(places, [](const std::string& place) { return split(place, ':').size() == 3; }))
        return text + "  at: " + flowListOf(places) + "\n";
    return std::ranges::all_of(names, isPlainName) ? text + "  names: " + flowListOf(names) + "\n" : text;
}

std::string standardBoard(const NodeNics& nics) {
    const Node& node = *nics.node;
    std::string text = fmt::format("gpus: {}\n", node.gpus->size());
    if (const auto fewest = std::ranges::min(countGpuLinks(nics).ofGpu); fewest > 0)
        text += fmt::format("gpu-links: {}\n", *fewest);
    if (const auto switches = std::ranges::count_if(items(node.pci), isNvSwitch); switches > 0)
        text += fmt::format("nvswitches: {}\n", switches);
    Names running;
    for (const auto& [name, runs] : node.services)
        if (runs && name != "kubelet" && isPlainName(name))
            running.push_back(name);
    return nics.family || running.empty() ? text : text + "services: " + flowListOf(running) + "\n";
}

Result<void> checkIsGood(const Cluster& cluster, const NodeNics& nics) {
    const Node& node = *nics.node;
    const auto refuse = [&node](const std::string& why) {
        return fail(fmt::format("{} cannot be the standard: {}", quote(node.name), why));
    };
    if (items(node.gpus).empty() || !gpuNameOf(node) || node.gpusPartial)
        return refuse("its GPUs or their model were not seen, or not all; `nvidia-smi -L` or `amd-smi` shows them");
    if (!node.hcas || node.hcasPartial)
        return refuse("its RDMA devices were not seen, or not all; `ibstat` shows them");
    if (std::ranges::any_of(nics.nics, &Nic::isGuess))
        return refuse("it does not show which ports are its rails; giving them roles (`weft role`) settles that");
    for (const Finding& finding : judge(nullptr, &cluster).findings)
        if (finding.severity == Severity::Error && contains(finding.nodes, node.name))
            return refuse(finding.message);
    return {};
}

} // namespace

Result<std::string> standardText(const Cluster& cluster, const Node& node, const std::string& id) {
    if (!isPlainName(id) || hasText(id, "."))
        return fail(quote(id) + " will not do as a name: use letters, digits and hyphens");
    const Fabric fabric = surveyFabric(cluster);
    const NodeNics& nics = fabric.of(node);
    return checkIsGood(cluster, nics).map([&] {
        const std::string seen = node.seen.at ? ", as seen on " + node.seen.at->substr(0, node.seen.at->find('T')) : "";
        return fmt::format("title: {}\nsummary: The standard of this site for such nodes.\nsource: {}\n{}{}{}{}",
                           yamlScalar(id), yamlQuoted(printable("the node " + node.jobName() + seen)),
                           nics.family ? "extends: " + yamlScalar(nics.family->id) + "\n" : "", standardSigns(nics),
                           standardBoard(nics), standardRails(nics));
    });
}

Result<std::string> saveStandard(const Cluster& cluster, const Node& node, const std::string& id) {
    const std::string folder = siteFamilyFolder();
    if (folder.empty())
        return fail("there is no home folder to save it in");
    if (const Family* taken = findFamily(id))
        return fail(taken->file.empty() ? quote(id) + " is a built-in family; choose another name"
                                        : quote(taken->file) + " is there already; remove it, or choose another name");
    const std::string path = fmt::format("{}/{}.yaml", folder, id);
    if (std::error_code ignored; std::filesystem::exists(path, ignored))
        return fail(quote(path) + " is there already; remove it, or choose another name");
    return standardText(cluster, node, id)
        .and_then([&](const std::string& text) {
            std::error_code reportedByWriting;
            std::filesystem::create_directories(folder, reportedByWriting);
            return writeRecord(path, sealed(text, Product::Family));
        })
        .and_then(loadSiteFamilies)
        .map([&path] { return std::string(path); });
}

} // namespace weft
