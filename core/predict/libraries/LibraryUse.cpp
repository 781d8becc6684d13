#include "predict/libraries/LibraryUse.h"

#include "predict/nccl/Doubts.h"
#include "predict/nccl/GidChoice.h"

namespace weft {
namespace {

// NVSHMEM searches as this release of NCCL does.
constexpr Version mirroredNccl{2, 26};

const Flow* flowOver(const LibrarySpec& spec, const View& view, const Traffic& traffic) {
    const Flow* flow = spec.carries ? traffic.of(*spec.carries) : traffic.over(spec.library);
    return flow && flow->library == spec.library && !(spec.isOnlyOnNvidia && view.isRccl) ? flow : nullptr;
}

std::shared_ptr<const Environment> mirroredEnvironment(const LibrarySpec& spec, const View& view) {
    auto environment = std::make_shared<Environment>();
    for (const auto& [name, mirror] : spec.mirrors) {
        for (const std::string& own : mirror.reads) {
            const auto* variable = view.variable(own);
            // Only NCCL reads nccl.conf.
            const bool isNcclsAlone =
                variable && own == name && variable->origin && variable->origin->layer == Layer::ConfigFile;
            if (variable && !isNcclsAlone && !(spec.library == Library::Ucx && variable->text == "auto"))
                environment->variables.try_emplace(name, *variable);
        }
        if (!mirror.defaultValue.empty())
            environment->variables.try_emplace(name, Environment::Variable{mirror.defaultValue});
    }
    return environment;
}

Choice<bool> hostHas(const std::string& thing, const Node& node, const std::vector<const Hca*>& rails) {
    const auto known = [](bool has) { return Choice<bool>{Outcome::Chosen, has}; };
    if (thing == "mlx5")
        return known(rails.empty() || std::ranges::any_of(rails, [](const Hca* hca) {
                         return !hca->driver || hca->driver->starts_with("mlx5");
                     }));
    if (thing == "peer-mapping")
        return node.peerMapping ? known(*node.peerMapping)
                                : Choice<bool>{.reason = "the GPU driver's options were not seen; a probe reads "
                                                         "`PeerMappingOverride` from /proc/driver/nvidia/params"};
    return node.modules ? known(contains(*node.modules, thing))
                        : Choice<bool>{.reason = "the kernel's modules were not seen; `lsmod` shows them"};
}

Choice<bool> hostLacksAll(const Names& things, const Node* node, const std::vector<const Hca*>& rails) {
    if (!node)
        return {.reason = "the nodes were not seen"};
    if (!items(node->gpus).empty() && isAmd(node->gpus->front()))
        return {Outcome::Chosen, false};
    Choice<bool> lacks{Outcome::Chosen, true};
    for (const std::string& thing : things) {
        const Choice<bool> has = hostHas(thing, *node, rails);
        if (has.chosen() && has.value)
            return {Outcome::Chosen, false};
        if (!has.chosen())
            lacks = has;
    }
    return lacks;
}

} // namespace

SignReader signsOfJob(const View& view) {
    std::vector<const Invocation*> invocations;
    for (const Invocation& invocation : view.job->invocations)
        invocations.push_back(&invocation);
    return {view, invocations};
}

LibraryUse::LibraryUse(const LibrarySpec& library, const View& view, const Traffic& traffic)
    : spec(library), signs(signsOfJob(view)), flow(flowOver(library, view, traffic)),
      isNamed(signs.has(library.namedBy)), defaultsCount(flow || signs.has(library.switchedOnBy)),
      isBypassed(signs.has(library.bypassedBy)), m_mirrored(mirroredEnvironment(library, view)) {}

View LibraryUse::mirrored(const View& view) const {
    View own = view;
    own.environment = m_mirrored;
    own.nccl = mirroredNccl;
    own.readsWordsAsZero = true;
    return own;
}

const Setting* LibraryUse::settingFor(std::string_view ofNccl) const {
    const auto found = m_mirrored->variables.find(ofNccl);
    return found == m_mirrored->variables.end() ? nullptr : found->second.origin;
}

bool LibraryUse::opensDevicesOn(Technology fabric) const {
    return !isBypassed && (spec.fabrics.empty() || fabric == Technology::Unknown || contains(spec.fabrics, fabric));
}

Choice<int> LibraryUse::gidIndexOn(const View& view, const Port& port) const {
    const View own = mirrored(view);
    if (own.isComputed(gidIndexOfNccl))
        return {.reason = quote(settingFor(gidIndexOfNccl)->name) + " is computed when the job runs"};
    if (const auto index = own.integer(gidIndexOfNccl); index >= 0 && (index < 256 || !spec.picksFirstRoutableGid))
        return {Outcome::Chosen, static_cast<int>(std::min<std::int64_t>(*index, INT32_MAX))};
    if (port.linkLayer != LinkLayer::Ethernet)
        return {Outcome::Chosen, 0};
    if (!spec.picksFirstRoutableGid)
        return chooseGid(own, port);
    if (!port.gids || port.gidsPartial || !view.seesNodeGids)
        return {.reason = gidTableNotSeen};
    const auto merit = [](const Gid& gid) {
        return std::tuple(gid.isRoutable(), gid.type == GidType::V2, gid.value.isV4());
    };
    const auto best = std::ranges::max_element(*port.gids, {}, merit);
    return {Outcome::Chosen, best == port.gids->end() ? 0 : best->index};
}

Choice<bool> fallsInto(const Pitfall& pitfall, const LibraryUse& use, Technology fabric, const Node* node,
                       const std::vector<const Hca*>& rails) {
    const auto cause = pitfall.when.empty() ? std::optional(SignReader::Found()) : use.signs.find(pitfall.when);
    const auto excuse = use.signs.find(pitfall.unless);
    const auto isSetting = [](const std::string& sign) { return hasText(sign, "="); };
    const bool isAsked = use.defaultsCount || std::ranges::any_of(pitfall.when, isSetting);
    const bool sawFabric = fabric != Technology::Unknown || (node && node->hcas);
    if (!isAsked || !cause || (excuse && excuse->isSure) ||
        (!pitfall.on.empty() && sawFabric && !contains(pitfall.on, fabric)))
        return {Outcome::Chosen, false};
    if (!pitfall.on.empty() && !sawFabric)
        return {.reason = "the RDMA devices were not seen; `ibv_devinfo` shows them"};
    Choice<bool> lacks =
        pitfall.lacks.empty() ? Choice<bool>{Outcome::Chosen, true} : hostLacksAll(pitfall.lacks, node, rails);
    if (lacks.chosen() && lacks.value && (excuse || !cause->isSure))
        return {.reason = (excuse ? excuse : cause)->reason + ", whose value is known only when the job runs"};
    return lacks;
}

} // namespace weft
