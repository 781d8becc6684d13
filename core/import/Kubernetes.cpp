#include "import/Kubernetes.h"
#include "catalog/Chips.h"

#include "import/JsonReaders.h"

namespace weft {
namespace {

using paste::elementsOf;
using paste::member;
using paste::textIfAny;
using paste::textOf;

std::map<std::string, std::string> textsOf(const Json& object) {
    std::map<std::string, std::string> texts;
    if (object.is_object())
        for (const auto& [key, value] : object.items())
            texts[key] = textOf(value);
    return texts;
}

// The label counts cards, where the resource may count time slices of them.
SeenList<Gpu> gpusOfNode(const Json& labels, const Json& capacity) {
    constexpr std::size_t mostGpus = 256;
    Gpu gpu;
    auto count = parseNumber<std::size_t>(textOf(member(labels, "nvidia.com/gpu.count")));
    if (!count)
        count = parseNumber<std::size_t>(textOf(member(capacity, "nvidia.com/gpu")));
    gpu.vendor = count ? nvidiaVendor : amdGpuVendor;
    if (!count)
        count = parseNumber<std::size_t>(textOf(member(capacity, "amd.com/gpu")));
    if (count.value_or(0) == 0 || *count > mostGpus)
        return std::nullopt;
    gpu.model = textIfAny(replaceAll(textOf(member(labels, "nvidia.com/gpu.product")), "-", " "));
    gpu.sm = parseNumber(textOf(member(labels, "nvidia.com/gpu.compute.major")) +
                         textOf(member(labels, "nvidia.com/gpu.compute.minor")));
    return std::vector<Gpu>(*count, gpu);
}

// A cordon and the Ready condition bring their taints only after a while, and some listings leave `taints` out.
SeenList<Taint> taintsOfNode(const Json& spec, const Json& status) {
    std::vector<Taint> taints;
    const auto lacks = [&taints](const char* key) { return std::ranges::count(taints, key, &Taint::key) == 0; };
    for (const Json& taint : elementsOf(member(spec, "taints"))) {
        const std::string key = textOf(member(taint, "key"));
        if (const std::string effect = textOf(member(taint, "effect"));
            !key.empty() && (effect == "NoSchedule" || effect == "NoExecute"))
            taints.push_back({key, textIfAny(textOf(member(taint, "value"))), effect});
    }
    if (member(spec, "unschedulable") == true && lacks(cordonTaint))
        taints.push_back({cordonTaint, std::nullopt, "NoSchedule"});
    for (const Json& condition : elementsOf(member(status, "conditions")))
        if (member(condition, "type") == "Ready" && member(condition, "status") != "True" && lacks(notReadyTaint) &&
            lacks(unreachableTaint))
            taints.push_back({notReadyTaint, std::nullopt, "NoSchedule"});
    return taints.empty() ? std::nullopt : SeenList<Taint>(std::move(taints));
}

Node kubernetesNode(const Json& object, const std::string& name) {
    const Json& labels = member(member(object, "metadata"), "labels");
    const Json& status = member(object, "status");
    Node node;
    node.name = name;
    node.schedulerName = name;
    node.labels = textsOf(labels);
    if (member(status, "allocatable").is_object())
        node.allocatable = textsOf(member(status, "allocatable"));
    node.taints = taintsOfNode(member(object, "spec"), status);
    for (const Json& address : elementsOf(member(status, "addresses")))
        if (member(address, "type") == "Hostname")
            node.hostname = textIfAny(textOf(member(address, "address")));
    node.kernel = textIfAny(textOf(member(member(status, "nodeInfo"), "kernelVersion")));
    node.cpuCount = parseNumber(textOf(member(member(status, "capacity"), "cpu")));
    node.gpus = gpusOfNode(labels, member(status, member(status, "capacity").is_object() ? "capacity" : "allocatable"));
    node.gpuDriver = textIfAny(textOf(member(labels, "nvidia.com/cuda.driver-version.full")));
    return node;
}

NetworkAttachment networkAttachment(const Json& object, const std::string& name) {
    const Json& metadata = member(object, "metadata");
    const Json config = paste::parseJson(textOf(member(member(object, "spec"), "config")), {}).value_or(Json());
    const auto chain = elementsOf(member(config, "plugins"));
    const Json& plugin = chain.empty() ? config : chain.front();
    return {name, textIfAny(textOf(member(metadata, "namespace"))), textIfAny(textOf(member(plugin, "type"))),
            textIfAny(textOf(member(plugin, plugin.contains("master") ? "master" : "device"))),
            textIfAny(textOf(member(member(metadata, "annotations"), "k8s.v1.cni.cncf.io/resourceName")))};
}

void addObject(const Json& object, const std::string& kind, KubernetesObjects& objects) {
    const std::string name = textOf(member(member(object, "metadata"), "name"));
    if (kind == "Node" && !name.empty())
        objects.nodes.push_back(kubernetesNode(object, name));
    else if (kind == "NetworkAttachmentDefinition" && !name.empty())
        objects.attachments.push_back(networkAttachment(object, name));
}

} // namespace

void paste::addKubernetesObjects(const Json& document, KubernetesObjects& objects) {
    const std::string kind = textOf(member(document, "kind"));
    if (!kind.ends_with("List"))
        addObject(document, kind, objects);
    // The API server's own lists name the kind only once, as in NodeList.
    for (const Json& item : elementsOf(member(document, "items")))
        addObject(item, textIfAny(textOf(member(item, "kind"))).value_or(replaceAll(kind, "List", "")), objects);
}

Result<KubernetesObjects> readKubernetesJson(std::string_view text, const std::string& file) {
    const auto document = paste::parseJson(text, file);
    if (!document)
        return fail(document.error());
    if (!member(*document, "kind").is_string())
        return fail("the JSON is not from kubectl: it has no `kind`", file);
    KubernetesObjects objects;
    paste::addKubernetesObjects(*document, objects);
    return objects;
}

void addKubernetesFacts(Node& node, const Node& described) {
    const auto fillGap = [](auto& fact, const auto& value) {
        if (!fact)
            fact = value;
    };
    node.schedulerName = described.schedulerName;
    for (const auto& [key, value] : described.labels)
        node.labels[key] = value;
    paste::learn(node.allocatable, described.allocatable);
    node.taints = described.taints;
    fillGap(node.hostname, described.hostname);
    fillGap(node.kernel, described.kernel);
    fillGap(node.cpuCount, described.cpuCount);
    fillGap(node.gpus, described.gpus);
    fillGap(node.gpuDriver, described.gpuDriver);
}

} // namespace weft
