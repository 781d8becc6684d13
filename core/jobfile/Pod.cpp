#include "jobfile/Pod.h"

#include "jobfile/Programs.h"
#include "jobfile/ResourceNames.h"

#include <nlohmann/json.hpp>

namespace weft::jobfile {
namespace {

constexpr std::string_view hostNameLabel = "kubernetes.io/hostname";

std::map<std::string, std::string> resourcesOf(Yaml container) {
    std::map<std::string, std::string> resources;
    for (const std::string_view section : {"requests", "limits"})
        for (const auto& [name, amount] : container["resources"][section].entries())
            resources[name.text()] = amount.text().empty() ? "0" : amount.text(); // as a chart leaves a missing value
    return resources;
}

const std::string* gpuAmount(const std::map<std::string, std::string>& resources) {
    const auto found =
        std::ranges::find_if(resources, [](const auto& r) { return namesGpu(r.first) && r.second != "0"; });
    return found == resources.end() ? nullptr : &found->second;
}

int likelihoodOfRanks(Yaml container) {
    const auto isFabric = [](Yaml entry) { return isFabricName(entry["name"].text()); };
    const auto resources = resourcesOf(container);
    return (gpuAmount(resources) || container["resources"]["claims"] ? 4 : 0) +
           (std::ranges::any_of(container["env"].items(), isFabric) ? 2 : 0) +
           (isOneOf(container["name"].text(), "pytorch main node trainer worker") ? 1 : 0);
}

// "a,space/b@net2", or a JSON list of objects.
Names networksIn(const std::string& annotation) {
    Names names;
    const auto list = nlohmann::json::parse(annotation, nullptr, false);
    if (!list.is_array()) {
        for (const std::string_view entry : split(annotation, ','))
            if (!trim(entry).empty())
                names.emplace_back(trim(entry.substr(0, entry.find('@'))));
        return names;
    }
    for (const auto& entry : list)
        for (const char* key : {"name", "network"})
            if (entry.is_object() && entry.contains(key) && entry[key].is_string() && entry[key] != "default")
                names.push_back(entry[key].get<std::string>());
    return names;
}

bool keepsToOneClique(Yaml metadata, Yaml spec) {
    constexpr std::string_view clique = "nvidia.com/gpu.clique";
    const auto isByClique = [&](Yaml term) { return term["topologyKey"].text() == clique; };
    return spec["nodeSelector"][clique] ||
           metadata["annotations"]["kueue.x-k8s.io/podset-required-topology"].text() == clique ||
           std::ranges::any_of(
               spec["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"].items(), isByClique);
}

void takeNodes(Placement& placement, Yaml spec) {
    const auto& terms =
        spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"].items();
    // Several terms are alternatives, so no one of them settles anything.
    for (const std::string_view section : {"matchExpressions", "matchFields"}) {
        for (const Yaml test : (terms.size() == 1 ? terms.front() : Yaml())[section].items()) {
            const std::string& operation = test["operator"].text();
            if ((test["key"].text() != hostNameLabel && test["key"].text() != "metadata.name") ||
                !isOneOf(operation, "In NotIn"))
                continue;
            for (const Yaml name : test["values"].items())
                (operation == "In" ? placement.nodes : placement.excludedNodes).push_back(name.text());
        }
    }
    for (const Yaml name : {spec["nodeSelector"][hostNameLabel], spec["nodeName"]})
        if (!name.text().empty() && !hasAnyOf(name.text(), "$ < {"))
            placement.nodes = {name.text()};
}

} // namespace

bool asksForGpus(Yaml container) { return gpuAmount(resourcesOf(container)) != nullptr; }

Yaml likeliestToHoldRanks(Yaml spec) {
    const auto& containers = spec["containers"].items();
    return containers.empty() ? Yaml() : *std::ranges::max_element(containers, {}, likelihoodOfRanks);
}

Pod::Pod(Role role, const Objects& objects)
    : m_role(std::move(role)), m_metadata(m_role.pod["metadata"]), m_spec(m_role.pod["spec"]),
      m_container(m_role.container ? m_role.container : likeliestToHoldRanks(m_spec)), m_objects(&objects),
      m_claimed(claimedBy(m_container, m_spec, objects)) {}

bool Pod::usesGpus() const { return asksForGpus(m_container) || m_claimed.hasGpus || m_claimed.mayHaveGpus; }

void Pod::takeNetworks(Container& container) const {
    const Yaml annotations = m_metadata["annotations"];
    container.networks = networksIn(annotations["k8s.v1.cni.cncf.io/networks"].text());
    std::ranges::move(networksIn(annotations["networking.gke.io/interfaces"].text()),
                      std::back_inserter(container.networks));
    // Other network plugins have annotations of their own.
    for (const auto& [key, value] : annotations.entries())
        if (container.networks.empty() && hasText(key.text(), "network") && namesRdma(value.text()))
            container.networks.push_back(key.text());
    const auto definition = [&](const std::string& network) {
        return m_objects->find("NetworkAttachmentDefinition", baseName(network))["spec"]["config"].text();
    };
    const auto isVirtual = [&](const std::string& network) {
        const std::string config = definition(network);
        return config.empty() ? namesVirtualFunction(network) : hasAnyOf(config, "\"sriov\" \"ib-sriov\"");
    };
    const auto isVirtualResource = [](const auto& resource) {
        return namesVirtualFunction(resource.first) && resource.second != "0";
    };
    const auto isMovedIn = [&](const std::string& network) {
        const std::string config = definition(network);
        return hasAnyOf(config.empty() ? network : config, "host-device hostdev");
    };
    container.ownsItsPorts =
        annotations["networking.gke.io/interfaces"] || std::ranges::all_of(container.networks, isMovedIn);
    if (m_spec["hostNetwork"].isTrue())
        container.attachment = Attachment::Host;
    else if (m_claimed.isVirtualFunction || std::ranges::any_of(container.networks, isVirtual) ||
             std::ranges::any_of(container.resources, isVirtualResource))
        container.attachment = Attachment::Sriov;
    else if (!container.networks.empty() || m_claimed.hasInterface || !m_claimed.unread.empty())
        container.attachment = Attachment::Secondary;
    else
        container.attachment = Attachment::Private;
}

void Pod::takeDevices(Container& container) const {
    const Yaml security = m_container["securityContext"];
    const bool isPrivileged = security["privileged"].isTrue();
    bool hasDevices = isPrivileged || m_metadata["annotations"]["networking.gke.io/interfaces"];
    bool mayHaveDevices = contains(container.mounts, "/dev/infiniband") || contains(container.mounts, "/dev");
    for (const auto& [name, amount] : container.resources) {
        hasDevices = hasDevices || (amount != "0" && namesRdma(name));
        mayHaveDevices = mayHaveDevices || (amount != "0" && hasText(name, "/") && !namesGpu(name));
    }
    container.hasClaimedNics = m_claimed.hasInterface && !hasDevices;
    hasDevices = hasDevices || m_claimed.hasRdmaDevices;
    mayHaveDevices = mayHaveDevices || m_claimed.hasInterface || !m_claimed.unread.empty();
    if (hasDevices || !mayHaveDevices)
        container.hasRdmaDevices = hasDevices;

    const auto locks = [](Yaml capability) { return isOneOf(capability.text(), "IPC_LOCK CAP_IPC_LOCK ALL"); };
    const bool isCapable = isPrivileged || std::ranges::any_of(security["capabilities"]["add"].items(), locks);
    // Capabilities reach only root; for other users it is up to the runtime's limit.
    const Yaml user = security["runAsUser"] ? security["runAsUser"] : m_spec["securityContext"]["runAsUser"];
    if (!isCapable || !user || user.text() == "0")
        container.mayLockMemory = isCapable;
}

void Pod::takeSharedMemory(Container& container) const {
    container.hasDefaultShm = !m_spec["hostIPC"].isTrue();
    const auto& mounts = m_container["volumeMounts"].items();
    const auto mount =
        std::ranges::find_if(mounts, [](Yaml m) { return isOneOf(m["mountPath"].text(), "/dev/shm /dev/shm/"); });
    if (mount == mounts.end()) {
        if (m_role.shm) {
            container.hasDefaultShm = false;
            container.shmKib = kibibytesIn(m_role.shm.text(), false);
        }
        return;
    }
    container.hasDefaultShm = false;
    for (const Yaml volume : m_spec["volumes"].items())
        if (volume["name"].text() == (*mount)["name"].text() && volume["emptyDir"]["sizeLimit"].text() != "0")
            container.shmKib = kibibytesIn(volume["emptyDir"]["sizeLimit"].text(), false);
}

void Pod::takeImexChannel(Container& container) const {
    const auto isChannel = [](const std::string& mount) { return mount == "/dev" || hasText(mount, "imex"); };
    const bool mayHaveHosts =
        m_container["securityContext"]["privileged"].isTrue() || std::ranges::any_of(container.mounts, isChannel);
    if (m_claimed.hasImexChannel || m_role.hasImexChannel)
        container.hasImexChannel = true;
    else if (m_claimed.unread.empty() && !mayHaveHosts)
        container.hasImexChannel = false;
    for (const Field& claim : m_claimed.unread)
        container.unreadClaims.push_back(claim.chars());
}

std::vector<Input> Pod::unreadClaims(const Sources& sources) const {
    std::vector<Input> inputs;
    for (const Field& claim : m_claimed.unread)
        inputs.push_back({Input::Fate::NotGiven, sources.span(claim.place()), claim.chars(),
                          quote(claim.chars()) + " was not read, so it is unknown whether the claim brings GPUs, a NIC "
                                                 "with its interface, or only an IMEX channel"});
    return inputs;
}

void Pod::place(Placement& placement, const Sources& sources) const {
    const Yaml key = m_container.keyOf(m_container["image"] ? "image" : "name");
    Container container{
        .runtime = Runtime::Pod, .where = sources.span(key.place()), .resources = resourcesOf(m_container)};
    if (!m_container["image"].text().empty())
        container.images = {m_container["image"].text()};
    for (const Yaml mount : m_container["volumeMounts"].items())
        container.mounts.push_back(mount["mountPath"].text());
    takeNetworks(container);
    takeDevices(container);
    takeSharedMemory(container);
    takeImexChannel(container);
    const std::string* gpus = gpuAmount(container.resources);
    const std::optional<int> count = gpus ? parseNumber(*gpus) : m_claimed.gpus;
    placement.gpusPerNode = count > 0 ? count : std::nullopt;
    placement.scheduler = Scheduler::Kubernetes;
    placement.container = std::move(container);
    placement.staysInNvlinkDomain = keepsToOneClique(m_metadata, m_spec);
    takeNodes(placement, m_spec);
}

} // namespace weft::jobfile
