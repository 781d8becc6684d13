#include "export/Claims.h"

#include "base/YamlText.h"
#include "export/PodTemplate.h"

namespace weft {
namespace {

bool claimsRails(const ResolvedPlan& resolved) { return resolved.answer("attachment") == "dra"; }
bool hasComputeDomain(const ResolvedPlan& resolved) { return resolved.answer("compute-domain") == "yes"; }

PodClaim railsClaim(const ResolvedPlan& resolved) { return {"rails", resolved.answer("name") + "-rails"}; }
PodClaim channelClaim(const ResolvedPlan& resolved) { return {"imex-channel", resolved.answer("name") + "-imex"}; }

Lines railsTemplate(const ResolvedPlan& resolved) {
    Lines request{"deviceClassName: " + yamlScalar(resolved.answer("device-class")),
                  "count: " + resolved.answer("device-count")};
    if (const std::string selector = resolved.answer("device-selector"); !selector.empty())
        request.add("selectors:").add("  - cel:").add("      expression: " + yamlQuoted(selector));
    Lines object = objectHead(resolved, "resource.k8s.io/v1", "ResourceClaimTemplate", false, "-rails");
    object.add({"spec:", "  spec:", "    devices:", "      requests:", "        - name: rails", "          exactly:"});
    return object.add(request, 12);
}

Lines computeDomain(const ResolvedPlan& resolved) {
    return objectHead(resolved, "resource.nvidia.com/v1beta1", "ComputeDomain", false)
        .add({"spec:", "  # The domain follows the Pods, so it needs no count.", "  numNodes: 0",
              "  channel:", "    # The driver makes this template.",
              "    resourceClaimTemplate:", "      name: " + channelClaim(resolved).templateName});
}

} // namespace

std::vector<PodClaim> podClaims(const ResolvedPlan& resolved) {
    std::vector<PodClaim> claims;
    if (claimsRails(resolved))
        claims.push_back(railsClaim(resolved));
    if (hasComputeDomain(resolved))
        claims.push_back(channelClaim(resolved));
    if (const std::string own = resolved.answer("claim-template"); !own.empty())
        claims.push_back({"fabric", own});
    return claims;
}

Lines claimObjects(const ResolvedPlan& resolved) {
    Lines objects;
    if (claimsRails(resolved))
        objects.add(railsTemplate(resolved)).add("---");
    if (hasComputeDomain(resolved))
        objects.add(computeDomain(resolved)).add("---");
    return objects;
}

} // namespace weft
