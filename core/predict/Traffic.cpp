#include "predict/Traffic.h"

#include "catalog/Libraries.h"
#include "predict/Groups.h"

#include <set>

namespace weft {
namespace {

using Invocations = std::vector<const Invocation*>;

// MPI carries one of the first three.
int kindOfRow(const FlowRow& row) {
    const bool isMessage = row.payload == Payload::Messages || row.payload == Payload::GpuMessages ||
                           (row.payload == Payload::StartUp && row.library == Library::Mpi);
    return isMessage ? -1 : static_cast<int>(row.payload);
}

std::optional<Flow> flowOfRow(const FlowRow& row, const SignReader& signs, const std::string& otherwise) {
    Flow flow{.library = row.library, .payload = row.payload, .isAssumed = row.isAssumed, .reason = otherwise};
    for (const Signs* wanted : {&row.andWhen, &row.when}) {
        const auto found = wanted->empty() ? SignReader::Found{flow.reason} : signs.find(*wanted);
        if (!found)
            return std::nullopt;
        flow.reason = found->reason;
        flow.where = found->where;
        flow.isAssumed = flow.isAssumed || !found->isSure;
    }
    if (signs.has(row.unless))
        return std::nullopt;
    if (flow.library == Library::Mpi && !signs.has(signsOfMpiWithoutUcx()))
        flow.library = Library::Ucx;
    return flow;
}

// A row that surely fits beats an earlier one that only may.
std::vector<Flow> flowsOf(const Program& program, const SignReader& signs, const std::string& reason) {
    std::map<int, Flow> byKind;
    for (const FlowRow& row : program.flows) {
        auto flow = flowOfRow(row, signs, reason);
        const auto known = byKind.find(kindOfRow(row));
        // Nothing speaks for libfabric where the option that would name it is not known.
        if (!flow || (flow->isAssumed && flow->library == Library::Libfabric))
            continue;
        if (known == byKind.end() || (known->second.isAssumed && !flow->isAssumed))
            byKind.insert_or_assign(kindOfRow(row), std::move(*flow));
    }
    std::vector<Flow> flows;
    for (auto& [kind, flow] : byKind)
        flows.push_back(std::move(flow));
    return flows;
}

// The address that the job sets for a cache's peers alone.
const auto* sideChannelOf(const View& view) {
    const auto isSet = [&view](const OwnAddress& address) {
        return !contains(address.flows, Library::Nccl) && view.variable(address.variable);
    };
    const auto address = std::ranges::find_if(ownAddresses(), isSet);
    return address == ownAddresses().end() ? nullptr : view.variable(address->variable);
}

// A cache goes to another server. That is another Pod, or another node, unless the job holds both ends.
std::optional<bool> cacheCrossesNodes(const View& view, const Group& group, std::size_t servers) {
    const Job& job = *view.job;
    const auto* channel = sideChannelOf(view);
    const bool isOnLoopback = channel && channel->text && meansOwnHost(*channel->text);
    if (job.container && job.container->runtime == Runtime::Pod)
        return servers < 2 || group.spansNodes == true;
    if (job.nodeCount > 1 || group.spansNodes == true || (group.fillsNode && servers == 1))
        return true;
    if (servers > 1 || isOnLoopback || (job.nodeCount == 1 && !channel))
        return false;
    return channel ? std::optional(true) : std::nullopt;
}

// The user's word on UCX replaces what the job shows.
void takeStatedLoad(const View& view, Traffic& traffic) {
    const Job& job = *view.job;
    const Flow* shown = traffic.over(Library::Ucx);
    const bool isPod = job.container && job.container->runtime == Runtime::Pod;
    const bool isCache = job.ucxLoad == UcxLoad::GpuMemory && (isPod || (shown && shown->payload == Payload::Cache));
    const auto count = nodeCountOf(job);
    Flow stated{.library = Library::Ucx,
                .payload = isCache                             ? Payload::Cache
                           : job.ucxLoad == UcxLoad::GpuMemory ? Payload::GpuMessages
                           : job.ucxLoad == UcxLoad::MpiData   ? Payload::Messages
                                                               : Payload::StartUp,
                .crossesNodes = count ? std::optional(*count > 1) : std::nullopt,
                .reason = "you said so"};
    if (isCache)
        stated.crossesNodes = shown && shown->payload == Payload::Cache ? shown->crossesNodes : true;
    for (Flow& flow : traffic.flows) // MPI's data goes somewhere all the same
        if (flow.library == Library::Ucx && flow.payload != Payload::StartUp && !flow.isAssumed &&
            job.ucxLoad < UcxLoad::MpiData)
            flow.library = Library::Mpi;
    std::erase_if(traffic.flows, [](const Flow& flow) { return flow.library == Library::Ucx; });
    if (job.ucxLoad != UcxLoad::Nothing)
        traffic.flows.push_back(std::move(stated));
}

class TrafficReader {
public:
    explicit TrafficReader(const View& view) : m_view(view) {
        for (const Invocation& invocation : view.job->invocations) {
            const Program* program = programOf(invocation);
            (invocation.isLauncher ? m_launchers : program ? m_known : m_unknown).push_back(&invocation);
            m_servers += program && program->size && !program->isCluster ? 1 : 0;
        }
    }

    Traffic read() && {
        for (const Invocation* invocation : m_known) {
            const Program& program = *programOf(*invocation);
            if (!program.isCluster || m_servers == 0)
                add(program, {invocation}, "it runs " + quote(invocation->program));
        }
        if (m_known.empty() || !m_unknown.empty())
            add(unknownProgram(), m_unknown, "Weft does not know its program");
        if (m_servers == 0 && std::ranges::any_of(m_view.job->invocations, holdsCluster)) // Ray starts no MPI
            std::erase_if(m_traffic.flows, [](const Flow& flow) { return flow.payload == Payload::Messages; });
        if (const auto plugin = SignReader(m_view, {}).find(signsOfNcclOverUcx()); plugin && plugin->isSure)
            if (const Flow* collectives = m_traffic.over(Library::Nccl))
                m_traffic.flows.push_back({.library = Library::Ucx,
                                           .payload = Payload::Collectives,
                                           .crossesNodes = collectives->crossesNodes,
                                           .reason = plugin->reason});
        if (m_view.job->ucxLoad)
            takeStatedLoad(m_view, m_traffic);
        m_traffic.job = titleOf(*m_view.job);
        m_traffic.program = join({m_names.begin(), m_names.end()}, " and ");
        return std::move(m_traffic);
    }

private:
    void add(const Program& program, Invocations own, const std::string& reason) {
        static const Invocation none;
        const Invocation& first = own.empty() ? none : *own.front();
        own.insert(own.end(), m_launchers.begin(), m_launchers.end());
        const SignReader signs(m_view, own);
        const Group group = groupOf(m_view, program, first, signs);
        for (Flow& flow : flowsOf(program, signs, reason)) {
            const bool isCache = flow.payload == Payload::Cache;
            flow.crossesNodes = isCache ? cacheCrossesNodes(m_view, group, m_servers) : group.spansNodes;
            if (flow.library == Library::Unknown)
                addUnknown(std::move(flow));
            else if (isCache || flow.library == Library::Gloo || !group.hasOneRank)
                addKnown(std::move(flow));
        }
        if (!program.name.empty())
            m_names.insert(program.name);
        if (m_groups++ == 0 || (m_traffic.nodeCount && !(group.nodeCount && group.nodeCount < m_traffic.nodeCount)))
            m_traffic.nodeCount = group.nodeCount;
    }

    // Two servers of a job that send the same way share one flow.
    void addKnown(Flow flow) {
        flow.where = {};
        if (!contains(m_traffic.flows, flow))
            m_traffic.flows.push_back(std::move(flow));
    }

    // Nothing shows where an unknown library sends a lone server's cache.
    void addUnknown(Flow flow) {
        if (flow.crossesNodes == false && flow.payload == Payload::Cache && m_servers < 2)
            flow.crossesNodes.reset();
        if (flow.crossesNodes != false)
            m_traffic.unknownFlows.push_back(std::move(flow));
    }

    const View& m_view;
    Invocations m_launchers;
    Invocations m_known;
    Invocations m_unknown;
    std::size_t m_servers = 0;
    std::size_t m_groups = 0;
    std::set<std::string> m_names;
    Traffic m_traffic;
};

} // namespace

std::string titleOf(const Job& job) {
    return job.format == JobFormat::Kubernetes ? job.name : job.file + (job.name.empty() ? "" : ", " + job.name);
}

Traffic trafficOf(const View& view) { return TrafficReader(view).read(); }

} // namespace weft
