#include "jobfile/Claims.h"

#include "jobfile/ResourceNames.h"

namespace weft::jobfile {
namespace {

enum class DeviceSort : std::uint8_t { Unknown, Gpu, ImexChannel, Nic };

std::string selectorsIn(Yaml owner) {
    std::string text;
    for (const Yaml selector : owner["selectors"].items())
        text += " " + selector["cel"]["expression"].text();
    return text;
}

// By the driver that `words`, a class's name and its selectors, stand for.
DeviceSort sortNamedBy(const std::string& words) {
    if (hasAnyOf(words, "compute-domain imex"))
        return DeviceSort::ImexChannel;
    if (hasAnyOf(words, "gpu.nvidia.com mig.nvidia.com gpu.amd.com gpu.intel.com"))
        return DeviceSort::Gpu;
    return hasAnyOf(words, "dra.net networking.") || namesRdma(words) ? DeviceSort::Nic : DeviceSort::Unknown;
}

class ClaimReader {
public:
    ClaimReader(Yaml container, const Objects& objects) : m_container(container), m_objects(objects) {}

    Claimed claimed;

    void readClaim(Yaml claim) {
        m_claim = claim["name"].text();
        const Yaml source = claim["source"] ? claim["source"] : claim;
        const Yaml templateName = source["resourceClaimTemplateName"];
        const Yaml name = templateName ? templateName : source["resourceClaimName"];
        const auto makesIt = [&](Yaml domain) {
            return domain["spec"]["channel"]["resourceClaimTemplate"]["name"].text() == name.text();
        };
        if (templateName && m_objects.findIf("ComputeDomain", makesIt)) {
            claimed.hasImexChannel = claimed.hasImexChannel || isTaken({});
            return;
        }
        const std::string kind = templateName ? "ResourceClaimTemplate" : "ResourceClaim";
        const Yaml object = m_objects.find(kind, name.text());
        const Yaml spec = templateName ? object["spec"]["spec"] : object["spec"];
        if (spec["resourceClassName"]) // up to Kubernetes 1.30
            return readDevices(spec["resourceClassName"], {}, isTaken({}));
        if (spec["devices"]["requests"].items().empty())
            return noteUnread(kind, name ? name : claim["name"], isTaken({}));
        for (const Yaml request : spec["devices"]["requests"].items()) {
            // Of alternatives, the first is what the job is meant to get.
            const auto& alternatives = request["firstAvailable"].items();
            const Yaml asked = request["exactly"]     ? request["exactly"]
                               : alternatives.empty() ? request
                                                      : alternatives[0];
            readDevices(asked["deviceClassName"], asked, isTaken(request["name"].text()));
        }
    }

    // A class may serve an ordinary limit.
    void readLimit(Yaml resource, Yaml amount) {
        const auto servesIt = [&](Yaml one) { return one["spec"]["extendedResourceName"].text() == resource.text(); };
        if (amount.text() == "0" || namesGpu(resource.text()))
            return;
        if (const Yaml deviceClass = m_objects.findIf("DeviceClass", servesIt))
            readDevices(deviceClass["metadata"]["name"], m_objects.store().mapping({{countKey(), amount}}), true);
    }

private:
    Yaml countKey() const { return m_objects.store().scalar(Traced("count")); }

    // Whether the container itself names the claim, or that request of it.
    bool isTaken(const std::string& request) const {
        return std::ranges::any_of(m_container["resources"]["claims"].items(), [&](Yaml own) {
            return own["name"].text() == m_claim &&
                   (request.empty() || !own["request"] || own["request"].text() == request);
        });
    }

    void noteUnread(const std::string& kind, Yaml name, bool isOwn) {
        claimed.unread.push_back({Traced(kind + " " + name.text()), name.place()});
        claimed.mayHaveGpus = claimed.mayHaveGpus || isOwn;
    }

    void readDevices(Yaml className, Yaml asked, bool isOwn) {
        const std::string selectors =
            selectorsIn(m_objects.find("DeviceClass", className.text())["spec"]) + selectorsIn(asked);
        const std::string words = className.text() + selectors;
        const DeviceSort sort = sortNamedBy(words);
        if (sort == DeviceSort::Unknown) {
            noteUnread("the driver of DeviceClass", className, isOwn);
        } else if (sort == DeviceSort::Nic) { // its driver serves every container of the Pod
            claimed.hasInterface = true;
            claimed.isVirtualFunction = claimed.isVirtualFunction || namesVirtualFunction(className.text());
            claimed.hasRdmaDevices = claimed.hasRdmaDevices ||
                                     (namesRdma(replaceAll(words, "dranet", "")) && !hasText(words, "rdma == false"));
        } else if (isOwn && sort == DeviceSort::ImexChannel) {
            claimed.hasImexChannel = true;
        } else if (isOwn) {
            constexpr int mostGpus = 1024;
            const auto count = asked["count"] ? parseNumber(asked["count"].text()) : 1;
            const bool isCounted = claimed.gpus && count > 0 && count < mostGpus && claimed.gpus < mostGpus &&
                                   asked["allocationMode"].text() != "All";
            claimed.hasGpus = true;
            claimed.gpus = isCounted ? std::optional(*claimed.gpus + *count) : std::nullopt;
        }
    }

    Yaml m_container;
    const Objects& m_objects;
    std::string m_claim;
};

} // namespace

Claimed claimedBy(Yaml container, Yaml spec, const Objects& objects) {
    ClaimReader reader(container, objects);
    const auto& claims = spec["resourceClaims"].items();
    for (const Yaml claim : claims)
        reader.readClaim(claim);
    // An operator or a patch may declare it.
    for (const Yaml own : container["resources"]["claims"].items())
        if (std::ranges::none_of(claims, [&](Yaml claim) { return claim["name"].text() == own["name"].text(); }))
            reader.readClaim(own);
    for (const auto& [resource, amount] : container["resources"]["limits"].entries())
        reader.readLimit(resource, amount);
    return std::move(reader.claimed);
}

} // namespace weft::jobfile
